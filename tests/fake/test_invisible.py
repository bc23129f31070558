"""The same command with and without bazelw."""

import os
import signal
import subprocess

import pytest

from tests.fake.plays import DOWNLOAD_FAILS
from tests.user import BAZEL, BAZELW, wait_until

ODD_WORDS = ["", "two words", os.fsdecode(b"\xff\xfe"), "é", "*", "$HOME", "a\nb", "--", "--help"]
ODD_ENVIRONMENTS = {
    "no locale": {},
    "C locale": {"LANG": "C"},
    "own LC_CTYPE": {"LC_CTYPE": "C"},
    "odd names": {"a.b-c": "1", "BASH_FUNC_f%%": "() { :; }", "X": os.fsdecode(b"\xff\n"), "PWD": "/no", "IFS": "x"},
    "Python's own": {"PYTHONHOME": "/nowhere", "PYTHONPATH": "/nowhere", "PYTHONINSPECT": "1"},
}


@pytest.mark.parametrize("command", ["build", "query"])
@pytest.mark.parametrize("variables", ODD_ENVIRONMENTS.values(), ids=ODD_ENVIRONMENTS)
def test_arguments_environment_and_descriptors(user, fake, command, variables):
    user.env = {"PATH": user.env["PATH"], "HOME": user.env["HOME"]} | variables
    with open(os.devnull) as extra:
        for program in (fake.path, BAZEL, BAZELW):
            user.run(program, "--batch", command, *ODD_WORDS, pass_fds=[extra.fileno()])
    bare, *wrapped = [call | {"pid": 0} for call in fake.noted("builds" if command == "build" else "asked")]
    assert bare["argv"] == ["--batch", command, *ODD_WORDS]
    assert wrapped == [bare] * 2


@pytest.mark.parametrize("stderr", [subprocess.PIPE, subprocess.STDOUT], ids=["apart", "merged"])
def test_stdin_bytes_and_order(user, fake, stderr):
    mixed = [(stream, f"{stream} {number}\udcff\r\n") for number in range(300) for stream in ("out", "err")]
    fake.plays([("cat",), *mixed, ("err", "ERROR: no newline"), ("exit", 1)])
    bare, wrapped = (user.run(one, "build", input=b"\0in\xff", text=False, stderr=stderr) for one in (fake.path, BAZEL))
    assert bare.stdout.startswith(b"\0in\xffout 0\xff\r\n")
    assert (wrapped.stdout, wrapped.stderr, wrapped.returncode) == (bare.stdout, bare.stderr, 1)


@pytest.mark.parametrize("exit_code", [0, 1, 2, 3, 4, 8, 9, 37, 255])
def test_exit_code(user, fake, exit_code):
    fake.plays([("exit", exit_code)])
    result = user.bazel("test", "//:t")
    assert (result.returncode, result.stderr) == (exit_code, "")


@pytest.mark.parametrize("name", ["SIGKILL", "SIGSEGV", "SIGTERM", "SIGHUP", "SIGPIPE"])
def test_death_by_signal(user, fake, name):
    fake.plays([DOWNLOAD_FAILS[0], ("kill", name)])
    assert user.bazel("build", "//:a").returncode == -signal.Signals[name]
    assert len(fake.builds) == 1


@pytest.mark.parametrize("args", [["clean"], ["version"], ["lint"], ["--migrate", "build"], [], ["--help"]])
def test_commands_that_it_cannot_help_keep_the_process(user, fake, args):
    process = user.start(BAZEL, *args)
    process.communicate()
    assert [call["pid"] for call in (*fake.builds, *fake.noted("asked"))] == [process.pid]


def test_many_inherited_descriptors(user, fake):
    fake.plays([("err", "text\n"), ("exit", 3)])
    opening = (
        "ulimit -n 2048; for _ in {1..1100}; do exec {fd}</dev/null; done; exec 3<&0 4<&0 5<&0 6<&0 7<&0 8<&0 9<&0"
    )
    result = user.run("bash", "-c", f"{opening}; exec bazel build //:a")
    assert (result.returncode, result.stderr) == (3, "text\n")


def test_the_drop_in_has_no_words_of_its_own(user, fake):
    user.bazel("doctor")
    assert fake.argvs == [["doctor"]]


def test_success_loads_nothing_slow(user, fake):
    start = (
        "import os, sys; sys.path.insert(0, sys.argv.pop(1)); from bazelw.cli.main import drop_in\n"
        "os._exit = lambda _: sys.exit(' '.join(sys.modules))\ndrop_in()"
    )
    clone = BAZEL.parent.parent
    user.bazel("build", "//:b")  # The first good build records the setup.
    loaded = user.run(clone / ".venv/bin/python", "-IS", "-c", start, clone, "build", "//:a").stderr.split()
    assert "bazelw.start.child" in loaded
    assert not {"re", "enum", "typing", "subprocess", "json", "collections", "threading"} & set(loaded)


def test_reader_that_goes_away(user, fake):
    fake.plays([DOWNLOAD_FAILS[0], ("err", "more\n" * 1000, 10_000), ("exit", 1)])
    result = user.run("bash", "-c", "bazel build //:a 2>&1 | head -1; exit ${PIPESTATUS[0]}")
    assert (result.returncode, result.stdout, len(fake.builds)) == (141, DOWNLOAD_FAILS[0][1], 1)


@pytest.mark.parametrize("redirection", ["2>&-", ">&-", "<&-", "2>/dev/full"])
def test_closed_or_full_stream(user, fake, redirection):
    fake.plays([*[("err", "text\n")] * redirection.endswith("full"), ("exit", 7)])
    assert user.run("sh", "-c", f"bazel build //:a {redirection}").returncode == 7


def test_slow_reader_that_does_not_block(user, fake):
    fake.plays([("err", "0123456789" * 1000, 100)])
    reader, writer = os.pipe()
    os.set_blocking(writer, False)
    process = user.start(BAZEL, "build", "//:a", stderr=writer, stdout=subprocess.DEVNULL)
    os.close(writer)
    received = b"".join(iter(lambda: os.read(reader, 97), b""))
    os.close(reader)
    assert (received, process.wait()) == (b"0123456789" * 100_000, 0)


def test_daemon_neither_holds_us_nor_dies(user, fake):
    fake.plays([("daemon",), ("exit", 5)])
    process = user.start(BAZEL, "build", "//:a")
    assert process.wait(60) == 5
    fake.release()
    assert process.communicate()[1] == "the daemon lives\n"


@pytest.mark.parametrize(("redirection", "ttys"), [("", [0, 1, 2]), (">/dev/null", [0, 2]), ("2>/dev/null", [0, 1])])
def test_terminals_stay_terminals(user, fake, redirection, ttys):
    fake.plays([("out", "one\n"), ("err", "\x1b[31mtwo\n")])
    bare = user.terminal("sh", "-c", f"{fake.path} build //:a {redirection}")
    assert bare.finish() == 0
    wrapped = user.terminal("sh", "-c", f"{BAZEL} build //:a {redirection}")
    assert wrapped.finish() == 0
    assert wrapped.raw == bare.raw != b""
    assert [(call["ttys"], call["fds"]) for call in fake.builds] == [(ttys, [0, 1, 2])] * 2


def test_resize(user, fake):
    fake.plays([("size",), ("wait", "release"), ("size",)])
    terminal = user.terminal(BAZEL, "build", "//:a", size=(30, 91))
    terminal.expect("columns=91")
    terminal.setwinsize(30, 143)
    pid = fake.builds[0]["pid"]
    with open(f"/proc/{pid}/fd/2", "wb", opener=lambda path, flags: os.open(path, os.O_WRONLY | os.O_NOCTTY)) as pty:
        wait_until(lambda: os.get_terminal_size(pty.fileno()).columns == 143)
    fake.release()
    terminal.expect("columns=143")
    assert terminal.finish() == 0
