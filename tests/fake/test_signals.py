import json
import os
import signal
import termios

import psutil
import pytest

from tests.fake.plays import DOWNLOAD_FAILS, NEEDS_VPN, VPN_REMEDY, fails
from tests.user import BAZEL, is_gone, wait_until

STOPPING = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]
WAITS = [("catch", "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"), ("err", "ready\n"), ("wait", "release")]


def as_bazel_ends(signum):
    return -signum if signum == signal.SIGHUP else 8


def witness_is_ready(wrapper):
    """It traps SIGTERM last."""
    for child in psutil.Process(wrapper).children():
        if child.name() == "sh":
            with open(f"/proc/{child.pid}/status") as status:
                return int(status.read().split("SigCgt:")[1].split()[0], 16) >> (signal.SIGTERM - 1) & 1
    return False


@pytest.mark.parametrize("signum", STOPPING)
@pytest.mark.parametrize("to_group", [False, True])
def test_during_a_build_it_arrives_once_and_ends_the_loop(user, fake, signum, to_group):
    fake.plays([*WAITS, DOWNLOAD_FAILS[0], ("exit", 8)])
    process = user.start(BAZEL, "build", "//:a", env={"BAZELW_REPORT": "report.json"})
    process.stderr.readline()
    wait_until(lambda: witness_is_ready(process.pid))
    children = psutil.Process(process.pid).children()
    (os.killpg if to_group else os.kill)(process.pid, signum)
    fake.awaits("signals")
    assert process.poll() is None, "it must outlive Bazel"
    fake.release()
    process.communicate()
    assert fake.noted("signals") == [signum.name if to_group else "SIGTERM"]
    assert (process.returncode, len(fake.builds)) == (as_bazel_ends(signum), 1)
    assert json.loads((user.root / "report.json").read_text())["attempts"][0]["exit_code"] == 8
    assert all(is_gone(child.pid) for child in children)


def test_no_retry_even_if_bazel_fails_as_usual(user, fake):
    fake.plays([*WAITS, *DOWNLOAD_FAILS])
    process = user.start(BAZEL, "build", "//:a")
    process.stderr.readline()
    process.terminate()
    fake.awaits("signals")
    fake.release()
    assert "bazelw" not in process.communicate()[1]
    assert (process.returncode, len(fake.builds)) == (1, 1)


@pytest.mark.parametrize(("key", "name", "times"), [("c", "SIGINT", 1), ("c", "SIGINT", 3), ("\\", "SIGQUIT", 1)])
def test_keys_arrive_once_each(user, fake, key, name, times):
    fake.plays([*WAITS, ("exit", 8)])
    terminal = user.terminal(BAZEL, "build", "//:a")
    terminal.expect("ready")
    wait_until(lambda: witness_is_ready(terminal.pid))
    for count in range(1, times + 1):
        terminal.sendcontrol(key)
        fake.awaits("signals", count)
    fake.release()
    assert (terminal.finish(), fake.noted("signals")) == (8, [name] * times)


def test_suspend_and_resume(user, fake):
    fake.plays([*WAITS, ("err", "finished\n"), ("exit", 5)])
    shell = user.terminal("bash", "-mc", "bazel build //:a; read -p suspended; fg")
    shell.expect("ready")
    shell.sendcontrol("z")
    shell.expect("suspended")
    wait_until(lambda: psutil.Process(fake.builds[0]["pid"]).status() == psutil.STATUS_STOPPED)
    fake.release()
    shell.sendline()
    shell.expect("finished")
    assert shell.finish() == 5


def test_nohup_still_holds(user, fake):
    fake.plays([("err", "ready\n"), ("wait", "release")])
    process = user.start("nohup", BAZEL, "build", "//:a")
    process.stderr.readline()
    os.killpg(process.pid, signal.SIGHUP)
    fake.release()
    process.communicate()
    assert (process.returncode, fake.builds[0]["ignores_hup"]) == (0, True)


@pytest.mark.parametrize("to_group", [False, True])
def test_sigint_counts_even_where_it_is_ignored(user, fake, to_group):
    """As in a script's background job. Bazel catches it all the same."""
    fake.plays([*WAITS, ("exit", 8)])
    process = user.start("sh", "-c", "trap '' INT QUIT; exec bazel build //:a")
    process.stderr.readline()
    wait_until(lambda: witness_is_ready(process.pid))
    (os.killpg if to_group else os.kill)(process.pid, signal.SIGINT)
    fake.awaits("signals")
    fake.release()
    process.communicate()
    assert (process.returncode, fake.noted("signals")) == (8, ["SIGINT" if to_group else "SIGTERM"])


def test_being_killed_cancels_the_build(user, fake):
    fake.plays(WAITS)
    process = user.start(BAZEL, "build", "//:a")
    process.stderr.readline()
    process.kill()
    assert fake.awaits("signals") == ["SIGTERM"]
    fake.release()
    process.communicate()


@pytest.mark.parametrize("signum", STOPPING)
def test_during_a_pause(user, fake, signum):
    fake.plays(DOWNLOAD_FAILS)
    process = user.start(BAZEL, "build", "//:a", env={"BAZELW_REPORT": "report.json"})
    next(line for line in process.stderr if "after 8 s" in line)
    process.send_signal(signum)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, len(fake.builds)) == (as_bazel_ends(signum), 2)
    assert len(json.loads((user.root / "report.json").read_text())["attempts"]) == 2


@pytest.mark.parametrize("signum", STOPPING)
def test_during_a_probe(user, fake, signum):
    user.write({"BUILD": ""})
    fake.plays(fails("ERROR: no such target '//:ap': not declared\n"), side=[("wait", "release")])
    process = user.start(BAZEL, "build", "//:ap")
    probe = fake.awaits("asked")[0]["pid"]
    process.send_signal(signum)
    assert "Traceback" not in process.communicate()[1]
    assert (process.returncode, len(fake.builds), is_gone(probe)) == (as_bazel_ends(signum), 1, True)


@pytest.mark.parametrize("signum", STOPPING)
def test_during_a_prompt(user, fake, signum):
    user.write({".bazelw.toml": VPN_REMEDY % "ask"})
    fake.plays(NEEDS_VPN)
    terminal = user.terminal(BAZEL, "build", "//:a")
    mode = termios.tcgetattr(terminal.child_fd)
    terminal.expect("apply it")
    terminal.kill(signum)
    wait_until(lambda: not terminal.isalive())
    assert termios.tcgetattr(terminal.child_fd) == mode
    assert (terminal.finish(), len(fake.builds)) == (as_bazel_ends(signum), 1)
