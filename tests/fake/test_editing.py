"""Consent to edits, their proof, and that nothing is lost. tests/real has each kind of edit."""

import os
import signal

import pytest

from tests.fake.plays import SUCCEEDS, fails
from tests.user import BAZEL, BAZELW

OLD_RC = "# Ours.\nbuild --distinct_host_configuration=false\n"
OLD_FLAG = fails(
    "ERROR: --distinct_host_configuration=false :: Unrecognized option: --distinct_host_configuration\n", 2
)
GLOB = 'filegroup(name = "docs", srcs = glob(["*.md"]))\n'
UNSAFE = ["--fix", "--unsafe-fixes"]
WORSE = "ERROR: Error computing the main repository mapping: the edit broke it\n"


@pytest.fixture
def old_flag(user, fake):
    user.write({".bazelrc": OLD_RC})
    fake.plays(OLD_FLAG, SUCCEEDS)


@pytest.fixture
def globs(user):
    """Makes packages with an empty glob, whose cure is an unsafe edit. Returns their errors."""

    def globs(*packages):
        user.write({f"{package}/BUILD": GLOB for package in packages if not (user.root / package).exists()})
        return "".join(
            "ERROR: Traceback (most recent call last):\n"
            f'\tFile "{user.root}/{package}/BUILD", line 1, column 37, in <toplevel>\n'
            "Error in glob: glob pattern '*.md' didn't match anything, but allow_empty is set to False\n"
            for package in packages
        )

    return globs


def edited(user):
    return sorted(path.parent.name for path in user.root.glob("*/BUILD") if path.read_text() != GLOB)


def said(result):
    return " ".join(result.stderr.split())


@pytest.mark.parametrize(
    ("program", "options", "variables", "files", "is_edited"),
    [
        (BAZELW, [], {}, {}, False),
        (BAZELW, ["--unsafe-fixes"], {}, {}, False),
        (BAZELW, ["--fix"], {}, {}, True),
        (BAZELW, ["--nobatch", "--fix"], {"BAZELW_MODE": "off"}, {}, True),
        (BAZEL, [], {"BAZELW_MODE": "fix"}, {}, True),
        (BAZEL, [], {}, {"../home/.config/bazelw/config.toml": 'mode = "fix"'}, True),
        (BAZEL, [], {}, {".bazelw.toml": 'mode = "fix"'}, False),
        (BAZEL, [], {}, {".bazelw.toml": 'remedies.flag-removed = "auto"'}, False),
        (BAZELW, ["--fix"], {}, {".bazelw.toml": 'remedies.flag-removed = "advice"'}, False),
    ],
)
def test_who_can_consent(user, fake, old_flag, program, options, variables, files, is_edited):
    result = user.write(files).run(program, *options, "build", "//:a", env=variables)
    assert (user.root / ".bazelrc").read_text() == ("# Ours.\n" if is_edited else OLD_RC), result.stderr
    assert (result.returncode, len(fake.builds)) == ((0, 2) if is_edited else (2, 1))
    assert not {"--fix", "--unsafe-fixes"} & set(fake.argvs[0])


def test_an_option_needs_a_command(user, fake):
    result = user.bazelw("--fix")
    assert (result.returncode, fake.builds, "bazelw --fix build //..." in result.stderr) == (2, [], True)


def test_an_unsafe_edit_is_only_offered_under_fix(user, fake, globs):
    fake.plays(fails(globs("a")))
    result = user.bazelw("--fix", "build", "--copt=a b", "//a")
    assert (edited(user), len(fake.builds)) == ([], 1)
    assert "bazelw --fix --unsafe-fixes build '--copt=a b' //a" in result.stderr


@pytest.mark.parametrize(("typed", "exit_code", "packages"), [("y", 0, ["a"]), ("", 1, [])])
def test_at_a_terminal_it_shows_the_diff_and_asks(user, fake, globs, typed, exit_code, packages):
    fake.plays(fails(globs("a")), SUCCEEDS)
    terminal = user.terminal(BAZEL, "build", "//a")
    for answer in ("always", typed):
        terminal.expect("make the edit")
        assert edited(user) == []
        terminal.sendline(answer)
    assert (terminal.finish(), edited(user)) == (exit_code, packages)
    assert "+++ b/a/BUILD" in terminal.screen()


def test_diff_prints_nothing_but_a_patch_that_git_takes(user, fake, globs):
    fake.plays([("out", "a summary of tests\n"), *fails(globs("a", "b"))])
    assert user.bazelw("--diff", "build", "//...").stdout == ""
    result = user.bazelw("--diff", "--fix", "--unsafe-fixes", "build", "//...")
    assert (result.returncode, edited(user), len(fake.builds)) == (1, [], 2)
    assert result.stdout.startswith("--- a/a/BUILD\n")
    assert user.run("git", "apply", input=result.stdout).returncode == 0
    assert edited(user) == ["a", "b"]


def test_many_edits_share_one_build_and_few_messages(user, fake, globs):
    fake.plays(fails(globs(*"abcdefghij")), SUCCEEDS)
    result = user.bazelw(*UNSAFE, "build", "-k", "//...")
    assert (result.returncode, edited(user), len(fake.builds)) == (0, list("abcdefghij"), 2)
    assert (result.stderr.count("a glob matches no file"), "and 7 more" in result.stderr) == (3, True)


def test_edits_go_on_past_max_attempts_and_stay_when_another_problem_shows(user, fake, globs):
    user.configure("max_attempts = 2")
    fake.plays(*(fails(globs(package)) for package in "abc"), fails("ERROR: /w/BUILD:1:1: Compiling a.c failed: x\n"))
    result = user.bazelw(*UNSAFE, "build", "//...")
    assert (result.returncode, edited(user)) == (1, ["a", "b", "c"])
    assert "edited a/BUILD, b/BUILD and c/BUILD" in said(result)
    assert (user.bazelw("undo").returncode, edited(user)) == (0, [])
    assert "no edit to undo" in user.bazelw("undo").stdout


@pytest.mark.parametrize(("then", "reason"), [(None, "the same failure came back"), (WORSE, "the edit broke it")])
def test_an_edit_that_does_not_help_is_taken_back_with_the_reason(user, fake, globs, then, reason):
    fake.plays(fails(globs("a")), fails(then or globs("a"), 48))
    result = user.bazelw(*UNSAFE, "build", "//a")
    assert (result.returncode, edited(user), len(fake.builds)) == (1, [], 2)
    assert reason in said(result).partition("taken back")[2]


def test_of_two_edits_the_one_that_helps_stays(user, fake, globs):
    fake.plays(fails(globs("a", "b")), fails(globs("b")))
    assert (user.bazelw(*UNSAFE, "build", "-k", "//...").returncode, edited(user)) == (1, ["a"])


@pytest.mark.parametrize("when", ["analysis", "build"])
def test_an_edit_is_taken_back_if_the_build_never_starts(user, fake, globs, when):
    never = fails("ERROR: the launcher's licence has run out\n")
    fake.plays(fails(globs("a")), never, analysis=never if when == "analysis" else ())
    result = user.bazelw(*UNSAFE, "build", "//a")
    assert (result.returncode, edited(user), len(fake.builds)) == (1, [], 1 if when == "analysis" else 2)
    assert "is not proved, so that is taken back" in said(result)


def test_where_it_is_not_known_which_tests_passed_an_edit_is_proved_by_a_build(user, fake, globs):
    fake.plays(fails("FAIL: //:t (see /o/test.log)\n" + globs("a")), SUCCEEDS)
    result = user.bazelw(*UNSAFE, "test", "--copt=-O1", "//...")
    assert (result.returncode, edited(user)) == (1, ["a"])
    assert (fake.argvs[1][0], fake.argvs[1][-1], "--copt=-O1" in fake.argvs[1]) == ("build", "//...", True)
    assert "Run the command again" in said(result)


@pytest.fixture
def proving(user, fake, globs):
    """A command whose first edit is proved, and whose second is being built."""
    fake.plays(fails(globs("a")), fails(globs("b")), [("wait", "release"), *SUCCEEDS], fails(globs("c")))
    command = user.start(BAZELW, *UNSAFE, "build", "//...")
    fake.awaits("builds", 3)
    assert edited(user) == ["a", "b"]
    return command


@pytest.mark.parametrize(("signum", "packages"), [(signal.SIGINT, ["a"]), (signal.SIGKILL, ["a", "b"])])
def test_undo_after_a_signal(user, proving, signum, packages):
    (user.root / "MODULE.bazel.lock").write_text("{}")
    os.killpg(proving.pid, signum)
    proving.communicate()
    assert edited(user) == packages
    assert (user.bazelw("undo").returncode, edited(user)) == (0, [])
    assert not (user.root / "MODULE.bazel.lock").exists()


@pytest.mark.parametrize(
    ("saved", "left", "says"),
    [
        ("{}\n\n# Mine.\n", GLOB + "\n\n# Mine.\n", "is taken back in b/BUILD"),
        ("# Mine.\n", "# Mine.\n", "could not be taken back left b/BUILD"),
    ],
    ids=["in other lines", "in the same line"],
)
def test_a_stop_loses_nothing_that_was_saved_meanwhile(user, proving, saved, left, says):
    path = user.root / "b/BUILD"
    path.write_text(saved.format(with_the_edit := path.read_text()))
    os.killpg(proving.pid, signal.SIGINT)
    stderr = " ".join(proving.communicate()[1].split())
    assert (path.read_text(), says in stderr, "is taken back" in stderr) == (left, True, left != saved), stderr
    if left == saved:
        path.write_text(with_the_edit)
        assert (user.bazelw("undo").returncode, edited(user)) == (0, [])


def test_two_commands_do_not_edit_at_once(user, fake, proving):
    for second in (user.bazelw(*UNSAFE, "build", "//c"), user.bazelw("undo")):
        assert "another bazelw command is editing" in said(second)
    fake.release()
    proving.communicate()
    assert (proving.returncode, edited(user)) == (0, ["a", "b"])


def test_undo_leaves_and_names_a_file_that_somebody_changed(user, fake, globs):
    fake.plays(fails(globs("a", "b")), SUCCEEDS)
    user.bazelw(*UNSAFE, "build", "//...")
    user.write({"b/BUILD": "# Mine now.\n"})
    result = user.bazelw("undo")
    assert (result.returncode, edited(user), "b/BUILD: changed since" in result.stdout) == (1, ["b"], True)
    assert [user.bazelw("undo", *more).returncode for more in ([], ["--forget"], [])] == [1, 0, 0]


def test_with_no_room_for_the_journal_no_file_is_edited(user, fake, globs):
    fake.plays(fails(globs("a")), SUCCEEDS)
    result = user.bazelw(*UNSAFE, "build", "//a", env={"XDG_STATE_HOME": "/dev/full"})
    assert (result.returncode, edited(user), len(fake.builds)) == (1, [], 1)
    assert "the edit is not made" in result.stderr
