"""Modes, consent, settings, reports and secrets."""

import json
import os

import pytest

from tests.fake.plays import COMPILER_KILLED, DOWNLOAD_FAILS, NEEDS_VPN, SUCCEEDS, VPN_ERROR, VPN_REMEDY, fails
from tests.user import BAZEL

NOTHING_BUILT = [("err", "WARNING: Usage: bazel build <options> <targets>.\nrequested an empty set of targets.\n")]


@pytest.fixture
def vpn(user, fake):
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN, SUCCEEDS)


@pytest.mark.parametrize(
    ("mode", "exit_code", "builds", "speaks"),
    [("auto", 0, 2, True), ("strict", 1, 2, True), ("explain", 1, 1, True), ("ask", 1, 1, True), ("off", 1, 1, False)],
)
@pytest.mark.parametrize("is_in_file", [False, True])
def test_modes(user, fake, vpn, mode, exit_code, builds, speaks, is_in_file):
    user.configure(f'mode = "{mode if is_in_file else "explain"}"')
    result = user.bazel("build", "//:a", env={} if is_in_file else {"BAZELW_MODE": mode})
    assert (result.returncode, len(fake.builds), "bazelw:" in result.stderr, result.stdout) == (
        exit_code,
        builds,
        speaks,
        "",
    )


def test_mistyped_mode_changes_nothing(user, fake, vpn):
    result = user.bazel("build", "//:a", env={"BAZELW_MODE": "strcit"})
    assert "did you mean 'strict'" in result.stderr
    assert (result.returncode, len(fake.builds)) == (1, 1)


@pytest.mark.parametrize("fault", [DOWNLOAD_FAILS, COMPILER_KILLED])
def test_strict_forgives_transient_faults(user, fake, fault):
    fake.plays(fault, SUCCEEDS)
    user.write({".bazelrc": "build --jobs=8\n"})
    assert user.bazel("build", "//:a", env={"BAZELW_MODE": "strict"}).returncode == 0


@pytest.mark.parametrize(("mode", "exit_code"), [("auto", 2), ("strict", 2), ("explain", 0), ("off", 0)])
def test_building_nothing_is_no_success(user, fake, mode, exit_code):
    fake.plays(NOTHING_BUILT)
    assert user.bazel("build", env={"BAZELW_MODE": mode}).returncode == exit_code


def test_a_fix_is_tried_once_and_the_last_exit_code_counts(user, fake, vpn):
    fake.plays(NEEDS_VPN, fails(VPN_ERROR, 48))
    result = user.reported("build", "//:a", "--", "-//:b")
    assert fake.argvs[1:] == [["build", "//:a", "--config=offline", "--", "-//:b"]]
    assert result.returncode == 48
    assert "no untried fix is left" in result.said
    assert "nothing is remembered" in user.bazelw("fixes").stdout


def test_jobs_halve_again_until_one(user, fake):
    fake.plays(COMPILER_KILLED)
    user.configure("max_attempts = 20")
    result = user.write({".bazelrc": "build --jobs=4\n"}).reported("build", "//:a")
    assert [argv[-1] for argv in fake.argvs][-1] == "--jobs=1"
    assert "fewer cannot help" in result.said


def test_a_typed_number_of_jobs_is_not_overridden_unasked(user, fake):
    fake.plays(COMPILER_KILLED, SUCCEEDS)
    result = user.reported("build", "--jobs=4", "//:a")
    assert (result.returncode, len(fake.builds)) == (1, 1)
    assert "would override the --jobs=4 that you typed" in result.said


def test_attempt_limit(user, fake):
    fake.plays(DOWNLOAD_FAILS)
    user.configure("max_attempts = 2")
    result = user.reported("build", "//:a")
    assert (result.returncode, len(fake.builds)) == (1, 2)
    assert "max_attempts is reached" in result.said


@pytest.mark.parametrize("cause", ["GET returned 503", "PKIX path building failed", "Unknown host: mirror"])
def test_a_mirrors_warning_is_not_blamed_for_another_error(user, fake, cause):
    fake.plays(fails(f"WARNING: Download from https://mirror/x failed: {cause}\nERROR: /w/BUILD:1:1: syntax error\n"))
    assert (user.reported("build", "//:a").ids, len(fake.builds)) == ([], 1)


def test_no_retry_after_a_failed_test(user, fake, vpn):
    fake.plays(fails("FAIL: //:t (see /o/test.log)\n" + VPN_ERROR), SUCCEEDS)
    result = user.reported("test", "-k", "//...")
    assert (result.returncode, len(fake.builds)) == (1, 1)
    assert "a test has run" in result.said


def test_a_build_of_nothing_is_noticed_when_a_flag_hides_the_warning(user, fake):
    fake.plays([])
    assert user.bazel("--quiet", "build").returncode == 2


def test_a_retry_has_an_invocation_id_of_its_own(user, fake, vpn):
    user.bazel("build", "--invocation_id=0a1b2c3d-0000-4000-8000-000000000000", "//:a")
    first, second = ([word for word in argv if word.startswith("--invocation_id=")][-1] for argv in fake.argvs)
    assert first != second


@pytest.mark.parametrize("exit_code", [0, 3])
def test_a_teams_remedy_for_a_build_that_worked(user, fake, exit_code):
    user.write({".bazelw.toml": (VPN_REMEDY % "advice") + f"match.exit_codes = [{exit_code}]\n"})
    fake.plays(fails("corp-mirror is slow\n", exit_code))
    assert user.reported("test", "//:a").ids == ["vpn"]


def test_debug_says_why_a_remedy_did_or_did_not_fire(user, fake, vpn):
    said = user.bazel("build", "//:a", env={"BAZELW_DEBUG": "1"}).stderr
    assert "vpn: fires on: ERROR: corp-mirror" in said
    assert "vpn: the verdict is fixed" in said
    user.write({".bazelw.toml": '[remedies]\nvpn = "off"\n' + VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN)
    assert "vpn: skipped, since the settings" in user.bazel("build", "//:a", env={"BAZELW_DEBUG": "1"}).stderr


def test_no_retry_when_an_input_reads_once(user, fake, vpn):
    result = user.run("bash", "-c", "bazel --bazelrc=<(echo build -k) build //:a")
    assert (result.returncode, len(fake.builds)) == (1, 1)
    assert "read only once" in " ".join(result.stderr.split())


def test_no_retry_once_a_program_has_started(user, fake, vpn):
    fake.plays(fails(VPN_ERROR + "INFO: Running command line: p\n"), SUCCEEDS)
    assert (user.bazel("run", "//:p").returncode, len(fake.builds)) == (1, 1)


@pytest.mark.parametrize(("level", "builds", "ids"), [("auto", 2, ["vpn"]), ("advice", 1, ["vpn"]), ("off", 1, [])])
def test_levels(user, fake, level, builds, ids):
    user.write({".bazelw.toml": f'[remedies]\nvpn = "{level}"\n' + VPN_REMEDY % "ask"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    assert (user.reported("build", "//:a").ids, len(fake.builds)) == (ids, builds)


@pytest.mark.parametrize(
    ("typed", "exit_code", "asks_again", "next_exit_code"),
    [("y", 0, True, 1), ("", 1, True, 1), ("no", 1, True, 1), ("a", 0, False, 0), ("never", 1, False, 1)],
)
def test_prompt(user, fake, typed, exit_code, asks_again, next_exit_code):
    user.write({".bazelw.toml": "remember = false\n" + VPN_REMEDY % "ask"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    terminal = user.terminal(BAZEL, "build", "//:a")
    for answer in ("what?", typed):
        terminal.expect("apply it")
        terminal.sendline(answer)
    assert terminal.finish() == exit_code

    fake.plays(NEEDS_VPN, SUCCEEDS)
    terminal = user.terminal(BAZEL, "build", "//:a")
    if asks_again:
        terminal.expect("apply it")
        terminal.sendeof()
    assert terminal.finish() == next_exit_code
    assert (b"apply it" in terminal.raw) == asks_again


def test_what_was_typed_during_the_build_is_no_consent(user, fake):
    user.write({".bazelw.toml": VPN_REMEDY % "ask"})
    fake.plays([("wait", "release"), *NEEDS_VPN], SUCCEEDS)
    terminal = user.terminal(BAZEL, "build", "//:a")
    terminal.sendline("y")
    terminal.expect("y")
    fake.release()
    terminal.expect("apply it")
    terminal.sendline("n")
    assert (terminal.finish(), len(fake.builds)) == (1, 1)


@pytest.mark.parametrize("line", ["CI=1 bazel build //:a; echo yes", "echo yes | { bazel build //:a; cat; }"])
def test_no_prompt_in_ci_and_no_byte_from_a_pipe(user, fake, line):
    user.write({".bazelw.toml": VPN_REMEDY % "ask"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    terminal = user.terminal("sh", "-c", line)
    terminal.finish()
    assert "apply it" not in terminal.screen()
    assert (terminal.screen().splitlines()[-1], len(fake.builds)) == ("yes", 1)


@pytest.mark.parametrize("variables", [{}, {"NO_COLOR": "1"}])
def test_messages_at_a_terminal(user, fake, variables):
    user.write(
        {".bazelw.toml": (VPN_REMEDY % "advice").replace("the mirror", "[bold]x[/bold] [/oops] " + "word " * 30)}
    )
    fake.plays(NEEDS_VPN)
    terminal = user.terminal(BAZEL, "build", "//:a", env=variables)
    assert terminal.finish() == 1
    assert (b"\x1b[" in terminal.raw) == (not variables)
    assert "bazelw: [bold]x[/bold] [/oops] word" in terminal.screen()
    assert max(map(len, terminal.screen().splitlines())) <= 80


def test_broken_settings_are_reported_and_the_build_runs(user, fake):
    user.write({".bazelw.toml": "mode = auto\n"})
    result = user.bazel("build", "//:a")
    assert result.returncode == 0
    assert ".bazelw.toml is ignored" in result.stderr
    assert "line 1" in result.stderr


def test_report(user, fake, vpn):
    user.bazel("build", "//:a", env={"BAZELW_REPORT": "out/report.json"})
    report = json.loads((user.root / "out/report.json").read_text())
    assert (report["version"], report["exit_code"]) == (1, 0)
    assert [(one["argv"], one["exit_code"]) for one in report["attempts"]] == [
        (["build", "//:a"], 1),
        (["build", "//:a", "--config=offline"], 0),
    ]
    diagnosis = report["attempts"][0]["diagnoses"][0]
    assert (diagnosis["id"], diagnosis["evidence"], diagnosis["fixes"][0]["applied"]) == (
        "vpn",
        VPN_ERROR.strip(),
        True,
    )


def test_github_actions(user, fake):
    remedy = (
        (VPN_REMEDY % "advice").replace("the mirror", "{what}").replace("'corp-mirror'", "'corp-mirror (?P<what>.*)'")
    )
    user.write({".bazelw.toml": remedy, "a,b/BUILD": ""})
    fake.plays(fails(f"ERROR: {user.root}/a,b/BUILD:7:1: corp-mirror %0A::stop-commands::x <img> [a](b)\n"))
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": str(user.scratch), "GITHUB_STEP_SUMMARY": "summary.md"}
    result = user.bazel("build", "//:a", env=variables)
    assert [line for line in result.stderr.splitlines() if line.lstrip().startswith("::")] == [
        "::error file=workspace/a%2Cb/BUILD,line=7,title=bazelw%3A %250A%3A%3Astop-commands%3A%3Ax <img> [a](b) "
        "cannot be reached [vpn]::Get on the VPN."
    ]
    assert r"&lt;img&gt; \[a\](b)" in (user.root / "summary.md").read_text()


def test_secrets_stay_out_of_messages_reports_and_the_store(user, fake):
    remedy = (VPN_REMEDY % "auto").replace("the mirror", "{line}").replace("'corp-mirror'", "'corp-mirror(?P<line>.*)'")
    user.write({".bazelw.toml": remedy})
    fake.plays(fails("ERROR: corp-mirror https://me:hunter2@host/x rejected sesame-one\n"), SUCCEEDS)
    flags = ["--remote_header=Authorization=Bearer sesame-one", "--bes_header", "key=sesame2", "--action_env=A=sesame3"]
    variables = {"GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": str(user.scratch / "summary.md")}
    result = user.reported("build", *flags, "--define=url=https://u:sesame4@host", "//:a", env=variables)
    stored = [os.path.join(folder, name) for folder, _, names in os.walk(user.env["HOME"]) for name in names]
    written = "".join((user.scratch / path).read_text() for path in ("report.json", "summary.md", *stored))
    assert "--config=offline" in "".join((user.scratch / path).read_text() for path in stored)
    assert "sesame" not in written + result.said
    assert "hunter2" not in written + result.said
    assert fake.argvs[1][1:5] == flags
