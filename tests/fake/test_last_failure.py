import json
import stat
from pathlib import Path

import pytest

from bazelw.system import environ
from tests.documents import printed, validated
from tests.fake.plays import NEEDS_VPN, SUCCEEDS, VPN_REMEDY, fails

GENRULE = """ERROR: {root}/app/BUILD:1:8: Executing genrule //app:g failed: (Exit 1): error executing command
  (cd /sandbox && \\
  exec env - \\
    UNSEEN=sesame-in-the-command \\
  /bin/bash -c 'deploy sesame-in-the-command')
+ deploy sesame-typed sesame-in-rc sesame-passed-on sesame-of-the-job
error: refused
"""


def record_of(user):
    return Path(environ.last_failure_file(str(user.root)))


def test_it_is_explained_until_a_build_works(user, fake):
    user.write({"app/BUILD": "", "app/main.c": "", "lib/BUILD": ""})
    header = f"ERROR: {user.root}/app/BUILD:1:1: Compiling app/main.c failed: (Exit 1): gcc failed\n"
    fake.plays(fails(f"{header}app/main.c:2:3: error: no y\n"), SUCCEEDS, side=[("exit", 0)])
    assert "bazelw" not in user.bazel("build", "//app").stderr
    assert stat.S_IMODE(record_of(user).stat().st_mode) == 0o600
    user.bazel("info")
    user.cwd = user.root / "lib"
    assert user.bazelw("explain", "--format=lines").stdout == "../app/main.c:2:3: error: no y\n"
    assert len(fake.builds) == 1
    user.bazel("build", "//app")
    result = user.bazelw("explain", "--json")
    assert (printed(result)["failures"], "there is no failure" in result.stderr) == ([], True)


def test_a_change_of_setup_does_not_make_it_known(user, fake):
    fake.plays(SUCCEEDS, fails("ERROR: something odd\n"))
    user.bazel("build", "//:a")
    result = user.write({".bazelrc": "build --copt=-O3\n"}).bazel("build", "//:a", env={"GITHUB_ACTIONS": "true"})
    assert ("[setup-changed]" in result.stderr, result.stderr.endswith("::something odd\n")) == (True, True)
    assert "match.any = ['something odd']" in user.bazelw("explain", "--draft").stdout


def test_after_a_fix_that_made_it_worse_the_first_failure_stands(user, fake):
    user.write({".bazelw.toml": (VPN_REMEDY % "auto").replace(" }", ", backfires = ['no such config'] }")})
    fake.plays(NEEDS_VPN, fails("ERROR: no such config\n", 2))
    user.bazel("build", "//:a")
    explanation = printed(user.bazelw("explain", "--json"))
    (fix,) = explanation["diagnoses"][0]["fixes"]
    assert [failure["diagnoses"] for failure in explanation["failures"]] == [["vpn"]]
    assert (explanation["command"]["argv"], fix["applied"], fix["kept"]) == (["build", "//:a"], True, False)


@pytest.mark.parametrize(
    ("said", "message"),
    [
        ("", "Bazel ended with exit code 7, and printed no error"),
        ("trying\ncould not start\n", "could not start"),
        ("FAIL: //:t (see /o/test.log)\n", "//:t failed"),
    ],
)
def test_a_failed_command_is_never_without_a_failure(user, fake, said, message):
    fake.plays(fails(said, 7))
    (attempt,) = user.reported("build", "//:a").attempts
    assert [failure["message"] for failure in attempt["failures"]] == [message]


def test_no_file_holds_a_secret(user, fake):
    user.write({".bazelrc": "build --action_env=B=sesame-in-rc --action_env=LOGIN\n"})
    fake.plays(fails(GENRULE.format(root=user.root)))
    outputs = {"BAZELW_REPORT": "report.json", "GITHUB_ACTIONS": "true", "GITHUB_STEP_SUMMARY": "summary.md"}
    variables = {"LOGIN": "sesame-passed-on", "JOB_TOKEN": "sesame-of-the-job"}
    result = user.bazel("build", "--define=a=sesame-typed", "//app:g", env=outputs | variables)
    texts = [path.read_text() for path in (user.root / "report.json", user.root / "summary.md", record_of(user))]
    texts.append(result.stderr[result.stderr.index("::error") :])
    assert [("refused" in text, "sesame" in text) for text in texts] == [(True, False)] * 4
    assert "+ deploy *** *** *** ***" in validated(texts[0])["attempts"][0]["failures"][0]["output"]


@pytest.mark.parametrize(("text", "cause"), [('{"vers', "is damaged"), (json.dumps({"version": 9}), "another release")])
def test_a_record_that_cannot_be_read(user, text, cause):
    record_of(user).parent.mkdir(parents=True)
    record_of(user).write_text(text)
    result = user.bazelw("explain")
    assert (result.returncode, result.stdout, cause in result.stderr) == (2, "", True)
