"""Whatever goes wrong in bazelw, the build's output and exit code survive."""

import os
import random
import subprocess
import sys

import pytest

from tests.fake.plays import COMPILER_KILLED, NEEDS_VPN, SUCCEEDS, VPN_ERROR, VPN_REMEDY, fails
from tests.user import CLONE

LINK_HEADER = "ERROR: /w/BUILD:1:1: Linking app failed: (Exit 1): gcc failed: error executing command\n"


def sabotaged(user, patch, *args):
    start = f"def boom(*_, **__): raise RuntimeError('boom')\n{patch}\nfrom bazelw.cli.main import drop_in; drop_in()"
    return user.run(sys.executable, "-c", start, *args, env={"PYTHONPATH": str(CLONE)})


@pytest.mark.parametrize(
    "patch",
    [
        "from bazelw.checks.machine import resources as r; r.compiler_out_of_memory = boom",
        "from bazelw.parse import parser; parser.parse = boom",
        "from bazelw.report import blocks; blocks.show = boom",
        "import time; from bazelw.checks.machine import resources as r\n"
        "r.compiler_out_of_memory = lambda *_: time.sleep(100)\n"
        "from bazelw.diagnose import engine; engine._CHECK_SECONDS = 0.1",
        "import os; os.pipe = lambda: os.close(-1)",
        "import sys; sys.modules['psutil'] = None",
        "import sys; sys.modules['bazelw.start.hints'] = None",
    ],
    ids=["check", "parser", "renderer", "hanging check", "no pipe", "lost dependency", "lost module"],
)
def test_bug_costs_one_line(user, fake, patch):
    fake.plays([("out", "result\n"), *COMPILER_KILLED])
    result = sabotaged(user, patch, "build", "--jobs=4", "//:a")
    assert (result.returncode, result.stdout, len(fake.builds)) == (1, "result\n", 1)
    warnings = result.stderr.replace(COMPILER_KILLED[0][1], "", 1).splitlines()
    assert [line[:16] for line in warnings] == ["bazelw: warning:"]


@pytest.mark.parametrize("variables", [{}, {"BAZELW_DEBUG": "1"}])
def test_the_line_names_a_log_with_the_traceback(user, fake, variables):
    fake.plays(COMPILER_KILLED)
    user.env |= variables
    result = sabotaged(user, "from bazelw.parse import parser; parser.parse = boom", "build", "//:a")
    path = result.stderr.split("the traceback is in ")[1].splitlines()[0]
    with open(path) as log:
        assert "in boom\nRuntimeError: boom" in log.read()
    assert ("Traceback" in result.stderr) == bool(variables)


def test_no_pty_to_be_had(user, fake):
    start = "import os; os.openpty = lambda: os.close(-1); from bazelw.cli.main import drop_in; drop_in()"
    fake.plays(fails("its own words\n", 7))
    terminal = user.terminal(sys.executable, "-c", start, "run", "//:a", env={"PYTHONPATH": str(CLONE)})
    assert terminal.finish() == 7
    assert "its own words" in terminal.screen()
    assert (fake.argvs, fake.builds[0]["ttys"]) == ([["run", "//:a"]], [0, 1, 2])


@pytest.mark.parametrize("folder", ["/proc/nowhere", "/dev/null", ""])
def test_no_place_for_state(user, fake, folder):
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    user.env.pop("HOME")
    # With no HOME the password file would give the real one.
    result = user.bazel("build", "//:a", env={"HOME": folder} if folder else {"XDG_STATE_HOME": "/dev/null/state"})
    assert (result.returncode, result.stderr.count("warning")) == (0, 1)
    assert "it is remembered" not in result.stderr


def test_full_state_folder(user, fake):
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    result = sabotaged(user, "import os\ndef full(_): raise OSError(28, 'No space')\nos.fsync = full", "build", "//:a")
    assert (result.returncode, result.stderr.count("No space")) == (0, 1)
    assert os.listdir(f"{user.env['HOME']}/.local/state/bazelw/workspaces") == ["lock"]


def test_unwritable_report(user, fake):
    result = user.bazel("build", "//:a", env={"BAZELW_REPORT": "/dev/null/report.json"})
    assert (result.returncode, result.stderr.count("cannot write BAZELW_REPORT")) == (0, 1)


def test_deleted_working_folder(user, fake):
    user.install({"bazel": "#!/bin/sh\necho 'ERROR: Config value x is not defined in any .rc file' >&2; exit 2\n"})
    result = user.run("bash", "-c", "mkdir gone; cd gone; rmdir ../gone; bazel build //:a")
    assert result.returncode == 2
    assert "ERROR: Config value" in result.stderr
    assert "Traceback" not in result.stderr


def test_a_teams_slow_pattern_cannot_hang_a_build(user, fake):
    user.write({".bazelw.toml": (VPN_REMEDY % "auto").replace("'corp-mirror'", "'(a+)+b'")})
    fake.plays(fails(f"ERROR: b {'a' * 80}\n" * 3 + COMPILER_KILLED[0][1]), SUCCEEDS)
    result = user.write({".bazelrc": "build --jobs=2\n"}).bazel("build", "//:a")
    assert (result.returncode, result.stderr.count("the remedy vpn failed")) == (0, 1)


FLOODS = {
    "a 100 MB line": [("err", "ERROR: "), ("err", "x" * 10_000, 10_000)],
    "binary noise": [("err", os.fsdecode(b"ERROR: " + random.Random(1).randbytes(200_000)), 100)],
    "100,000 symbols": [("err", LINK_HEADER + "".join(f"undefined symbol: s{n}\n" for n in range(100_000)))],
    "10,000 failures": [("err", "".join(f"{LINK_HEADER}undefined symbol: s{n}\n" for n in range(10_000)))],
}


@pytest.mark.parametrize("flood", FLOODS)
def test_flood_is_relayed_whole_and_what_follows_is_heard(user, fake, flood):
    user.write({".bazelw.toml": VPN_REMEDY % "advice"})
    fake.plays([*FLOODS[flood], *fails("\n" + VPN_ERROR)])
    result = user.bazel("build", "-k", "//:a", text=False, stdout=subprocess.DEVNULL)
    sent = b"".join(os.fsencode(text) * (times or [1])[0] for _, text, *times in FLOODS[flood])
    is_whole, said = result.stderr.startswith(sent), result.stderr[len(sent) :]
    assert (result.returncode, is_whole) == (1, True)
    assert said.startswith(f"\n{VPN_ERROR}bazelw: the mirror cannot be reached".encode())


def test_debug_output_and_the_crash_log_hold_no_secret(user, fake, home):
    token = "S3CR3Tv4lu3xyz"
    script = (
        "from bazelw.cli import main; from bazelw.diagnose import engine; from bazelw.system import process\n"
        f"def diagnose(*_): process.run(['true', 'a b {token}'], 9); raise ValueError('x' * 185 + '{token}')\n"
        "engine.diagnose = diagnose; main.drop_in()"
    )
    fake.plays(fails("ERROR: no\n"))
    argv = [sys.executable, "-c", script, "build", "//:a", f"--remote_header=x-key={token}"]
    said = user.run(*argv, env={"BAZELW_DEBUG": "1", "PYTHONPATH": str(CLONE)}).stderr
    said += (home / ".local/state/bazelw/crash.log").read_text()
    assert ("true 'a b ***'" in said, said.count("ValueError") > 2, token[:5] in said) == (True, True, False), said
