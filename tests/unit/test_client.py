import pytest

from bazelw.bazel.client import Client
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.locate import Bazel, Search
from dev.lab import write_files


@pytest.fixture
def client_with(tmp_path):
    """A client whose Bazel is a shell script."""

    def make(script, rc="", version="8.7.0"):
        write_files(tmp_path, {f"bazel-{version}": f"#!/bin/sh\ncd {tmp_path}\n{script}\n", ".bazelrc": rc})
        bazel = Bazel(str(tmp_path / f"bazel-{version}"), "a test", Search(str(tmp_path), []))
        return Client(bazel, Invocation.parse([f"--output_base={tmp_path}/base", "build", "//:a"]))

    return make


def flag_names(reply):
    return [word.partition("=")[0] for word in reply.stdout.split() if word.startswith("--")][1:]


@pytest.mark.parametrize(
    ("version", "command", "diverted"),
    [
        ("6.5.0", "help", []),
        ("6.5.0", "query", ["--profile"]),
        ("6.5.0", "info", ["--bes_backend", "--execution_log_json_file"]),
        ("8.7.0", "aquery", ["--bes_backend", "--profile", "--execution_log_json_file"]),
    ],
)
def test_only_flags_that_reach_the_command_are_diverted(client_with, version, command, diverted):
    client = client_with('echo "$@"', "common --execution_log_json_file=log\nbuild --bes_backend=x\n", version)
    assert flag_names(client.ask(command)) == diverted


LOCKED, MORE = '{"a": {"b": 1}}\r\n', '{"a": {"b": 1, "c": 2}}'
STARTS = "touch base/lock; sleep 0.05;"


@pytest.mark.parametrize(
    ("before", "script", "after"),
    [
        (None, f"{STARTS} echo '{MORE}' >$LOCK", None),
        (LOCKED, f"{STARTS} echo '{MORE}' >$LOCK", LOCKED),
        (LOCKED, f"{STARTS} echo '{MORE}' >new; rm $LOCK; mv new $LOCK", MORE + "\n"),
        (LOCKED, f"{STARTS} echo '{{}}' >$LOCK", "{}\n"),
        (LOCKED, f"echo '{MORE}' >$LOCK; sleep 0.05; {STARTS}", MORE + "\n"),
    ],
    ids=["made by Bazel", "added to by Bazel", "replaced", "rewritten", "written before Bazel starts"],
)
def test_a_question_takes_back_only_what_bazel_added_to_the_lock_file(client_with, tmp_path, before, script, after):
    write_files(tmp_path, {"base/lock": ""} | ({"MODULE.bazel.lock": before} if before else {}))
    lock = tmp_path / "MODULE.bazel.lock"
    assert client_with(f"LOCK={lock}; {script}").ask("mod", "graph").ok
    assert (lock.read_bytes().decode() if lock.exists() else None) == after


@pytest.mark.parametrize("version", ["6.5.0", "8.7.0"])
@pytest.mark.parametrize("command", ["query", "cquery", "aquery", "build"])
def test_no_call_drops_a_limit(client_with, version, command):
    downloader = "--downloader_config=x" if version > "8" else "--experimental_downloader_config=x"
    limits = ["--nofetch", downloader, "--lockfile_mode=error", "--registry=file:///r"]
    client = client_with("", f"build:offline {' '.join(limits)}", version)
    client.invocation = client.invocation.adding(["--config=offline"])
    assert client.flags_for(command) == limits


def test_more_output_than_the_limit_is_refused(client_with):
    reply = client_with("yes").ask("query")
    assert (reply.exit_code, reply.stderr) == (None, "more than 32 MB of output")


def test_the_log_comes_back_after_a_question_that_takes_too_long(client_with, tmp_path):
    write_files(tmp_path, {"base/lock": "", "base/command.log": "the build"})
    assert client_with("echo asked >base/command.log; exec sleep 60").ask("query", seconds=0.2).exit_code is None
    assert (tmp_path / "base/command.log").read_text() == "the build"


def test_the_table_answers_when_help_fails(client_with):
    client = client_with("exit 2", version="6.5.0")
    assert [client.knows_flag(name) for name in ("lockfile_mode", "vendor_dir", "batch")] == [True, False, True]
