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


@pytest.mark.parametrize("before", [None, b"{}\r\n"])
def test_a_question_leaves_the_lock_file_and_a_step_may_change_it(client_with, tmp_path, before):
    client, lock = client_with("echo new >MODULE.bazel.lock"), tmp_path / "MODULE.bazel.lock"
    if before:
        lock.write_bytes(before)
    assert client.ask("mod", "graph").ok
    assert (lock.read_bytes() if lock.exists() else None) == before
    client.run("mod", "tidy", seconds=20)
    assert lock.read_text() == "new\n"


def test_the_log_comes_back_after_a_question_that_takes_too_long(client_with, tmp_path):
    write_files(tmp_path, {"base/lock": "", "base/command.log": "the build"})
    assert client_with("echo asked >base/command.log; exec sleep 60").ask("query", seconds=0.2).exit_code is None
    assert (tmp_path / "base/command.log").read_text() == "the build"


def test_the_table_answers_when_help_fails(client_with):
    client = client_with("exit 2", version="6.5.0")
    assert [client.knows_flag(name) for name in ("lockfile_mode", "vendor_dir", "batch")] == [True, False, True]
