"""Commands whose result is on stdout."""

import subprocess

import pytest

from tests.fake.plays import NEEDS_VPN, VPN_REMEDY
from tests.user import BAZEL

ANSWER = ("out", "//a:b\udcff\r\n")


@pytest.fixture(autouse=True)
def _remedy(user):
    user.configure(VPN_REMEDY % "auto")


def calls(fake):
    return [*fake.builds, *fake.noted("asked")]


@pytest.mark.parametrize("command", ["query", "cquery", "aquery", "mod", "info"])
def test_explained_but_not_retried_into_a_pipe(user, fake, command):
    fake.plays([ANSWER, *NEEDS_VPN], side=[ANSWER, *NEEDS_VPN])
    result = user.bazel(command, "//a", text=False)
    assert (result.returncode, result.stdout) == (1, b"//a:b\xff\r\n")
    assert b"[vpn]" in result.stderr
    assert [call["argv"] for call in calls(fake) if "//a" in call["argv"]] == [[command, "//a"]]


@pytest.mark.parametrize("command", ["cquery", "vendor"])
@pytest.mark.parametrize(("first", "attempts"), [(NEEDS_VPN, 2), ([ANSWER, *NEEDS_VPN], 1)], ids=["silent", "wrote"])
def test_retried_into_a_file_that_is_untouched(user, fake, command, first, attempts):
    fake.plays(first, [ANSWER])
    with open(user.scratch / "answer", "ab") as file:
        user.bazel(command, "//a", stdout=file)
    assert (len(fake.builds), (user.scratch / "answer").read_bytes()) == (attempts, b"//a:b\xff\r\n")


def test_a_partial_answer_is_explained(user, fake):
    fake.plays(side=[NEEDS_VPN[0], ("exit", 3)])
    result = user.bazel("query", "--keep_going", "//...")
    assert (result.returncode, "[vpn]" in result.stderr) == (3, True)


def test_a_good_query_keeps_the_report_of_the_build(user, fake):
    fake.plays(side=[ANSWER])
    report = user.scratch / "report.json"
    report.write_text("of the build")
    assert user.bazel("info", env={"BAZELW_REPORT": str(report)}).stderr == ""
    assert report.read_text() == "of the build"


def test_with_nobody_to_tell_it_keeps_the_process(user, fake):
    process = user.start(BAZEL, "query", "//...", stderr=subprocess.DEVNULL)
    process.communicate()
    assert [call["pid"] for call in calls(fake)] == [process.pid]
