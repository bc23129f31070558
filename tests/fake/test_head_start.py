"""The launcher starts only what Python would have started. `either_start` holds it to the other suites too."""

import json
import os
import signal
import sys
from pathlib import Path

import pytest

from bazelw.head_start import build
from tests.fake.plays import NEEDS_VPN, SUCCEEDS, VPN_ERROR, VPN_REMEDY, fails
from tests.fake.test_finding import INSTALLER_SCRIPT, chosen, install, stand_in
from tests.tools.lab import write_files
from tests.user import BAZEL, CLONE, is_gone, wait_until

pytestmark = pytest.mark.usefixtures("launcher")


def plans(user):
    return list(Path(user.env["HOME"]).glob(".cache/bazelw/plans-1/*"))


def python_that_first(launcher, code):
    """The command line of a bazelw that runs `code` before anything else."""
    folders = [str(CLONE), *sys.path]
    start = f"import os, sys, time; sys.path += {folders}\n{code}\nfrom bazelw.cli.main import drop_in; drop_in()"
    return launcher, sys.executable, "-c", start


def test_only_the_very_same_command_has_one(user, fake):
    user.write({"sub/BUILD": ""})
    for args, variables in [(["//:a"], {}), (["//:a"], {}), (["//:b"], {}), (["//:b"], {"X": "1"})]:
        user.bazel("build", *args, env=variables)
    user.cwd = user.root / "sub"
    user.bazel("build", "//:b", env={"X": "1"})
    assert fake.noted("head starts") == [False, True, False, False, False]


def test_a_quick_success_needs_no_python(user, launcher):
    user.install({"bazel": "#!/bin/sh\necho out; echo err >&2\n"})
    argv = [*python_that_first(launcher, "print('Python', flush=True)"), "build", "//:a"]
    assert user.run(*argv).stdout == "Python\nout\n"
    # On a busy machine a build is not always quick.
    result = wait_until(lambda: "Python" not in (result := user.run(*argv)).stdout and result)
    assert (result.returncode, result.stdout, result.stderr) == (0, "out\n", "err\n")


def test_but_one_that_built_nothing_does(user, fake):
    usage = "WARNING: Usage: bazel build <options> <targets>.\nYour request is correct, but requested an empty set of "
    fake.plays([("err", usage + "targets. Nothing will be built.\n")])
    first, second = (user.bazel("build") for _ in range(2))
    assert (second.returncode, second.stderr, fake.noted("head starts")[-1]) == (2, first.stderr, True)


@pytest.mark.parametrize("variables", [{}, {"BAZELW_MODE": "strict"}])
def test_and_one_with_a_typo_in_the_settings(user, fake, variables):
    fake.plays(SUCCEEDS)
    user.bazel("build", "//:a", env=variables)
    user.write({".bazelw.toml": "max_atempts = 2"})
    first, second = (user.bazel("build", "//:a", env=variables).stderr for _ in range(2))
    assert (first[:16], second, fake.noted("head starts")) == ("bazelw: warning:", first, [False, False, True])


@pytest.mark.parametrize("size", [0, 4080, 4096, 4097, 200_000])
def test_no_byte_is_lost_or_repeated_as_python_takes_over(user, fake, size):
    user.write({".bazelw.toml": VPN_REMEDY % "advice"})
    text = ("".join(f"{number}\n" for number in range(size))[:size] + "\n" + VPN_ERROR).removeprefix("\n")
    fake.plays(fails(text))
    first, second = (user.bazel("build", "//:a").stderr for _ in range(2))
    assert first.startswith(text + "bazelw: the mirror")
    assert (second, fake.noted("head starts")) == (first, [False, True])


def test_a_change_to_bazelw_itself_counts(user, fake):
    clone = user.copy_of_clone()
    (clone / ".venv").symlink_to(CLONE / ".venv")
    for is_edited in (False, False, True):
        if is_edited:
            (clone / "bazelw/bazel/locate.py").touch()
        user.run(clone / "bin/bazel", "build", "//:a")
    assert fake.noted("head starts") == [False, True, False]


CHANGES = {
    "a pin": ({".bazelversion": "6.5.0"}, "bazel-6.5.0"),
    "the pin of a nested workspace": ({"sub/MODULE.bazel": "", "sub/.bazelversion": "6.5.0"}, "bazel-6.5.0"),
    "a pin at home": ({"../home/.bazeliskrc": "USE_BAZEL_VERSION=6.5.0"}, "bazel-6.5.0"),
    "a higher version": ({"../installed/bazel-7.2.0": stand_in("higher")}, "higher"),
    "a plain bazel": ({"../installed/bazel": stand_in("plain")}, "plain"),
    "a Bazelisk": ({"../installed/bazelisk": stand_in("Bazelisk")}, "Bazelisk"),
    "a download": ({"../home/.cache/bazelisk/bin/bazelbuild/bazel-7.3.0": stand_in("cached")}, "cached"),
}


@pytest.mark.parametrize(("texts", "wanted"), CHANGES.values(), ids=CHANGES)
def test_a_change_counts_at_once(user, texts, wanted):
    install(user, "bazel-6.5.0", "bazel-7.1.0")
    user.write({"sub/BUILD": ""}).cwd = user.root / "sub"
    assert (chosen(user), len(plans(user))) == ("bazel-7.1.0", 1)
    user.write(texts)
    assert [chosen(user), chosen(user)] == [wanted] * 2


def test_so_does_an_edit_of_the_same_size_and_date_or_a_lost_run_bit(user):
    install(user, "bazel-6.5.0", "bazel-7.1.0")
    for version in ("7.1.0", "6.5.0"):
        user.write({".bazelversion": version})
        os.utime(user.root / ".bazelversion", (0, 0))
        assert chosen(user) == f"bazel-{version}"
    (user.installed / "bazel-6.5.0").chmod(0o644)
    assert chosen(user) == "bazel-7.1.0"


def test_and_turning_it_off(user, fake):
    user.bazel("build", "//:a")
    user.configure('mode = "off"')
    process = user.start(BAZEL, "build", "//:a")
    process.communicate()
    assert fake.builds[1]["pid"] == process.pid


SPY = """
def spy(look):
    return lambda path, **options: (seen.append(path), look(path, **options))[1]
import bazelw.cli.wrap, bazelw.repair.recall, bazelw.repair.session, bazelw.settings_file
seen, os.stat, os.listdir = [], spy(os.stat), spy(os.listdir)
sys.addaudithook(lambda event, args: event == "open" and seen.append(args[0]))
def keep(plan, *_):
    names = {os.path.realpath(path) for path in seen[:] if isinstance(path, str)}
    sys.exit("\\n".join(["missed:", *names - {os.path.realpath(path) for path in plan._looks}]))
bazelw.cli.wrap.Plan.keep = keep
"""


@pytest.mark.parametrize("pin", ["", "6.x", "5.0.0"])
def test_a_plan_rests_on_every_file_that_the_decision_read(user, fake, launcher, pin):
    install(user, "bazel-6.5.0", "bazel-real")
    user.write({".bazelw.toml": VPN_REMEDY % "auto", "tools/bazel": stand_in("tools")})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    assert "it is remembered" in user.bazel("build", "//:a").stderr
    user.write({".bazelversion": pin}).bazel("build", "//:a")
    missed = user.run(*python_that_first(launcher, SPY), "build", "//:a").stderr.split("missed:")[1].split("\n")
    assert [path for path in missed if path.startswith(str(user.scratch))] == []


def test_mending_remembering_and_forgetting(user, fake):
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(SUCCEEDS, NEEDS_VPN, SUCCEEDS)
    results = [user.bazel("build", "//:a", "--", "-//:b") for _ in range(4)]
    user.bazelw("fixes", "forget")
    results.append(user.bazel("build", "//:a", "--", "-//:b"))
    plain, mended = ["build", "//:a", "--", "-//:b"], ["build", "//:a", "--config=offline", "--", "-//:b"]
    assert fake.argvs == [plain, plain, mended, mended, mended, plain]
    assert fake.noted("head starts") == [False, True, False, False, True, False]
    assert [result.returncode for result in results] == [0] * 5
    assert results[3].stderr == results[2].stderr
    assert results[3].stderr.startswith("bazelw: adding the remembered")


def test_behind_tools_bazel_only_the_outer_layer_retries(user, fake):
    fake.path.rename(user.installed / "bazel-6.5.0")
    user.install({"bazel": INSTALLER_SCRIPT})
    user.write({".bazelversion": "6.5.0\r\n", "tools/bazel": '#!/bin/sh\nexec bazel "$@"\n'})
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(SUCCEEDS, SUCCEEDS, NEEDS_VPN, SUCCEEDS)
    results = [user.bazel("build", "//:a") for _ in range(3)]
    assert fake.noted("head starts")[2:] == [True, False]
    assert (results[2].returncode, results[2].stderr.count("bazelw: built with")) == (0, 1)


def test_a_plan_holds_no_secret_and_is_private(user, fake):
    user.bazel("build", "--remote_header=x-key=hunter2", "//:a", env={"TOKEN": "hunter3"})
    (plan,) = plans(user)
    assert (b"hunter" in plan.read_bytes(), plan.stat().st_mode & 0o077) == (False, 0)


DAMAGE = {
    "others may write it": lambda plan: plan.chmod(0o666),
    "empty": lambda plan: plan.write_bytes(b""),
    "no end": lambda plan: plan.write_bytes(plan.read_bytes()[:-2]),
    "cut in a field": lambda plan: plan.write_bytes(plan.read_bytes()[:40]),
    "a word out of range": lambda plan: plan.write_bytes(plan.read_bytes().replace(b"\0a1\0", b"\0a99\0")),
    "a pipe": lambda plan: (plan.unlink(), os.mkfifo(plan)),
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_a_doubtful_plan_is_not_followed(user, fake, damage):
    user.bazel("build", "//:a")
    damage(*plans(user))
    assert user.bazel("build", "//:a").stderr == ""
    assert (fake.argvs, fake.noted("head starts")) == ([["build", "//:a"]] * 2, [False, False])


@pytest.mark.parametrize(("content", "exit_code"), [("#!/no/shell\n", 127), ("exit 5\n", 5)])
def test_a_program_that_the_launcher_cannot_start_is_left_to_python(user, content, exit_code):
    user.install({"bazel": content})
    (user.installed / "bazel").chmod(0o755)
    first, second = (user.bazel("build", "//:a") for _ in range(2))
    assert (len(plans(user)), second.returncode, second.stderr) == (1, exit_code, first.stderr)


SIGNAL_STATES = {
    "SIGCHLD ignored": lambda: signal.signal(signal.SIGCHLD, signal.SIG_IGN),
    "SIGHUP blocked": lambda: signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGHUP]),
}


@pytest.mark.parametrize("setting", SIGNAL_STATES.values(), ids=SIGNAL_STATES)
def test_so_is_an_unusual_signal_state(user, fake, launcher, setting):
    fake.plays([("exit", 5)])
    argv = [*python_that_first(launcher, ""), "build", "//:a"]
    assert [user.run(*argv, preexec_fn=setting).returncode for _ in range(2)] == [5, 5]
    assert (len(plans(user)), fake.noted("head starts")) == (1, [False, False])


@pytest.fixture
def held(user, fake, launcher):
    """Starts a build whose Python waits, with Bazel running, for the file `hold` to go."""
    argv = [*python_that_first(launcher, "while os.path.exists('hold'): time.sleep(0.01)"), "build", "//:a"]

    def start(steps):
        fake.rehearse(user, *argv)
        fake.plays(steps)
        user.write({"hold": ""})
        process = user.start(*argv)
        fake.awaits("builds")
        return process

    return start


def go_on(user, process):
    (user.root / "hold").unlink()
    return process.communicate()[1], process.returncode


@pytest.mark.parametrize(("signum", "status"), [(signal.SIGINT, -2), (signal.SIGTERM, -15), (signal.SIGHUP, -1)])
def test_a_signal_before_python_is_up_is_not_lost(user, fake, held, signum, status):
    process = held([("wait", "release")])
    process.send_signal(signum)
    assert go_on(user, process) == ("", status)
    assert [is_gone(call["pid"]) for call in fake.builds] == [True]


def test_nor_is_a_bazel_that_has_ended_by_then(user, fake, held):
    process = held([("err", "early\n"), ("daemon",), ("exit", 5)])
    wait_until(lambda: is_gone(fake.builds[0]["pid"]))
    (user.root / "hold").unlink()
    assert (process.wait(60), process.stderr.readline()) == (5, "early\n")
    fake.release()
    process.communicate()


@pytest.mark.parametrize("change", [{".bazelw.toml": 'mode = "off"'}, {".bazelversion": "/no/bazel"}])
def test_a_change_by_then_starts_no_second_bazel(user, fake, held, change):
    process = held([("err", "words\n"), ("exit", 5)])
    user.write(change)
    assert (go_on(user, process), len(fake.builds), plans(user)) == (("words\n", 5), 1, [])


def test_the_report_is_the_same(user, fake):
    for _ in range(2):
        (user.root / "report.json").unlink(missing_ok=True)
        user.bazel("build", "//:a", env={"BAZELW_REPORT": "report.json"})
    attempts = json.loads((user.root / "report.json").read_text())["attempts"]
    assert (fake.noted("head starts"), [one["argv"] for one in attempts]) == ([False, True], [["build", "//:a"]])


@pytest.mark.parametrize("has_compiler", [True, False])
def test_shim(user, fake, has_compiler):
    user.install({} if has_compiler else {"cc": "#!/bin/sh\nexit 1\n"})
    assert user.bazelw("shim", user.scratch / "s").returncode == 0
    for program in (fake.path, user.scratch / "s/bazel", user.scratch / "s/bazel"):
        user.run(program, "build", "", "a b", env={"LANG": "C", "a.b": "1"})
    bare, *wrapped = [call | {"pid": 0} for call in fake.builds]
    assert (wrapped, fake.noted("head starts")) == ([bare, bare], [False, False, has_compiler])
    assert len(os.listdir(user.scratch / "s")) == 1 + has_compiler


def test_a_launcher_that_does_not_run_is_not_installed(tmp_path, monkeypatch):
    write_files(tmp_path, {"cc": '#!/bin/sh\nfor last; do :; done; echo "for another machine" >"$last"\n'})
    monkeypatch.setenv("PATH", str(tmp_path))
    assert (build.build(str(tmp_path / "launcher")), sorted(os.listdir(tmp_path))) == (False, ["cc", "home"])


def test_it_compiles_without_a_warning(user):
    result = user.run("cc", "-O2", "-Wall", "-Wextra", "-Wshadow", "-c", *build.SOURCES)
    assert (result.returncode, result.stderr) == (0, "")
