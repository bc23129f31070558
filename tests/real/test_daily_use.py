"""Remembered fixes, consent, a team's settings and CI."""

from tests.real.conftest import on
from tests.real.projects import (
    ATOMIC,
    MONOLITHIC,
    NEEDS_CXX17,
    NEEDS_LIBGCC,
    NOTE,
    RAISABLE_STANDARD,
    SPLIT,
    SPLIT_FRAMEWORK,
    cross,
    program,
)
from tests.user import BAZEL, wait_until

NEEDS_LIBM = "#include <math.h>\nint main(int n, char **v) { return lround(atan2(n, 1)) != 1; }\n"


@on("0.24.1", "8.7.0")
def test_a_failure_is_paid_for_once(real):
    real.write(NEEDS_LIBGCC).fixes("build", "//:app")
    real.calls()
    commands = [
        ["build", "//:app"],
        ["cquery", "//:app"],
        ["run", "//:app"],
        ["build", "//:app"],
    ]
    for result in (real.bazel(*command) for command in commands):
        assert (result.returncode, result.stderr.count("bazelw:")) == (0, 1)
        assert "discarding analysis cache" not in result.stderr
    assert len(real.calls()) == len(commands)


def test_remembered_fixes_and_a_missing_target_work_together(real):
    real.write(SPLIT_FRAMEWORK | {".bazelrc": SPLIT + MONOLITHIC, "README.md": "    bazel build -c opt //:app\n"})
    real.write({"lib/BUILD": NEEDS_LIBGCC["BUILD"], "lib/app.c": NEEDS_LIBGCC["app.c"]})
    real.fixes("build", "-c", "opt", "//lib:app")  # Its -lgcc is not for //:app.
    first, second = (real.fixes("build", "-c", "opt") for _ in range(2))
    assert (len(first.attempts), len(second.attempts)) == (3, 2)
    assert second.added == ["//:app", "--config=monolithic"]


def test_cross_fix_leaves_the_host_alone_and_saves_under_its_config(real):
    real.write(cross("aarch64-linux-gnu") | program(NEEDS_LIBM))
    assert real.fixes("build", "--config=board", "//:app").added == ["--linkopt=-lm"]
    assert real.is_silent("build", "//:app", exit_code=0).added == []
    assert "+build:board --linkopt=-lm" in real.bazelw("fixes", "save").stdout
    assert real.plain("build", "--config=board", "//:app").returncode == 0
    real.is_silent("build", "--config=board", "//:app", exit_code=0)


def test_remembered_fix_that_breaks_the_build_is_dropped(real):
    real.write(program(NEEDS_CXX17 + "int main() {}\n", "app.cc") | RAISABLE_STANDARD).fixes("build", "//:app")
    result = real.write({"app.cc": "void f() throw(int);\nint main() {}\n"}).fixes("build", "//:app")
    assert (result.added, "forgot the remembered" in result.said) == ([], True)


def test_prompt(real):
    terminal = real.write(NEEDS_LIBGCC).terminal(BAZEL, "build", "//:app", env={"BAZELW_MODE": "ask"})
    terminal.expect("apply it")
    terminal.sendline("y")
    assert terminal.finish() == 0
    assert "\nbazelw: built with --linkopt=-lgcc\n" in terminal.screen()


@on("9.0.0")
def test_a_teams_own_remedy(real):
    remedy = (
        "[[remedy]]\nid = 'vpn'\ntitle = '{host} is internal'\nadvice = ['Get on the VPN.']\n"
        "match.any = ['reach (?P<host>\\S+)']\n"
    )
    real.write(
        {".bazelw.toml": remedy, "BUILD": NOTE["BUILD"].replace("touch $@", "echo cannot reach keys.corp >&2; false")}
    )
    assert real.explains("build", "//:note").said == "keys.corp is internal [vpn] help Get on the VPN."


def test_strict_stays_red_and_starts_no_program(real):
    real.write(program("#include <stdio.h>\n" + ATOMIC.replace("return", 'puts("started"); return'))).fixes(
        "build", "//:app"
    )
    result = real.reported("run", "//:app", env={"BAZELW_MODE": "strict", "GITHUB_ACTIONS": "true"})
    assert (result.returncode, result.stdout, [attempt["exit_code"] for attempt in result.attempts]) == (1, "", [1, 0])
    assert "\n::error file=BUILD,line=1,title=bazelw" in result.stderr


@on("0.24.1", "9.0.0")
def test_holder_of_the_lock_is_named_while_waiting(real):
    waits = f'"touch {real.root}/started; until test -e {real.root}/go; do sleep .1; done; touch $@", local = 1'
    real.write({"BUILD": NOTE["BUILD"].replace('"touch $@"', waits)})
    holder = real.start(real.launcher, "build", "--action_env=KEY=sesame", "//:note")
    wait_until((real.root / "started").exists)
    terminal = real.terminal(BAZEL, "build", "--action_env=KEY=sesame", "//:note")
    terminal.expect(r"\(process \d+\)")
    real.write({"go": ""})
    holder.communicate()
    assert (terminal.finish(), holder.returncode) == (0, 0)
    screen = " ".join(terminal.screen().split())
    assert f"command bazel build '--action_env=KEY=***' //:note folder {real.root} age" in screen
