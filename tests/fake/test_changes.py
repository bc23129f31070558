"""What has changed since the last good build."""

import os
import time
from pathlib import Path

import pytest

from tests.fake.plays import NEEDS_VPN, SUCCEEDS, VPN_REMEDY, fails

ACTION_FAILS = "ERROR: /w/BUILD:1:8: Executing genrule //:a failed: (Exit 1): bash failed: error executing command\n"
MODULE = 'bazel_dep(name = "ink", version = "%s")\n'
BEFORE = {".bazelrc": "build --define=season=summer\n", "MODULE.bazel": MODULE % "1.0", "BUILD": "", "a.txt": ""}
WINTER = {".bazelrc": "build --define=season=winter\n"}


def records(user):
    return list(Path(user.env["HOME"]).glob(".cache/bazelw/last-good/*"))


@pytest.fixture
def built(user, fake):
    user.write(BEFORE)
    for name in (*BEFORE, "WORKSPACE"):
        os.utime(user.root / name, (time.time() - 60,) * 2)
    fake.plays(SUCCEEDS)
    assert user.bazel("build", "//:a").stderr == SUCCEEDS[0][1]
    fake.plays(fails(ACTION_FAILS))


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize(
    ("change", "said"),
    [
        (WINTER, ".bazelrc:1 changes --define"),
        ({".bazelrc": ""}, ".bazelrc no longer has --define"),
        ({"MODULE.bazel": MODULE % "2.0"}, "ink 1.0 -> 2.0"),
    ],
)
def test_a_change_is_named(user, change, said):
    result = user.write(change).reported("build", "//:a")
    assert (result.ids, result.said.partition("since the last good build: ")[2]) == (["setup-changed"], said)


@pytest.mark.usefixtures("built")
@pytest.mark.parametrize(
    ("change", "arguments"),
    [
        ({".bazelrc": BEFORE[".bazelrc"] + "build --color=no # Plain.\nbuild:other --copt=-O3\n"}, ["//:a"]),
        (WINTER | {"a.txt": "edited"}, ["//:a"]),
        (WINTER, ["-c", "opt", "//:a"]),
    ],
    ids=["cannot matter", "a source was edited", "never built so"],
)
def test_silence(user, change, arguments):
    assert user.write(change).bazel("build", *arguments).stderr == ACTION_FAILS


@pytest.mark.usefixtures("built")
def test_a_later_good_build_does_not_vouch_for_an_edit(user, fake):
    user.write({"a.txt": "edited"})
    fake.plays(SUCCEEDS, fails(ACTION_FAILS))
    user.bazel("build", "//:b")
    assert user.write(WINTER).bazel("build", "//:a").stderr == ACTION_FAILS


@pytest.mark.usefixtures("built")
def test_another_bazel_joins_the_diagnosis(user, fake):
    user.configure(VPN_REMEDY % "advice")
    user.install({"bazel-9.1.0": fake.path.read_text()})
    fake.plays(NEEDS_VPN)
    result = user.write({".bazelversion": "9.1.0\n"}).reported("build", "//:a")
    assert result.ids == ["vpn"]
    assert "since the last good build: Bazel 7.0.0 -> 9.1.0 (.bazelversion)" in result.said


@pytest.mark.usefixtures("built")
def test_a_damaged_record_is_no_record(user):
    (record,) = records(user)
    record.write_bytes(record.read_bytes()[:-20])
    assert user.write(WINTER).bazel("build", "//:a").stderr == ACTION_FAILS


def test_no_secret_is_kept_and_nothing_in_ci(user, fake):
    user.write({".bazelrc": "build --remote_header=key=hunter2 -phunter2\nHunter2=hunter2 --x\n"})
    user.bazel("build", "//:a", env={"CI": "true"})
    assert records(user) == []
    user.bazel("run", "--action_env=PASS=hunter2", "//:a", "--", "hunter2")
    (record,) = records(user)
    assert b"remote_header" in record.read_bytes()
    assert b"unter2" not in record.read_bytes()
