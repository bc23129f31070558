"""`bazel run`, split into a build and Bazel's script."""

import os
import shlex
from types import SimpleNamespace

import pytest

from bazelw.start import run_script
from tests.user import BAZEL


def script(program, *args, value="1"):
    """As Bazel lays it out."""
    command = " ".join("'" + str(word).replace("'", "'\\''") + "'" for word in (program, *args))
    return f'#!/bin/bash\ncd / && \\\n  exec env \\\n    -u A \\\n    B={shlex.quote(value)} \\\n  {command} "$@"'


def files_left(user, home):
    return [path for folder in (home / ".cache/bazelw/run", user.scratch / "tmp") for path in folder.rglob("*")]


@pytest.fixture(autouse=True)
def own_temporary_folder(user):
    (user.scratch / "tmp").mkdir()
    user.env["TMPDIR"] = str(user.scratch / "tmp")


@pytest.mark.parametrize("is_in_rc", [False, True])
@pytest.mark.parametrize(
    ("flag", "version", "is_split"),
    [
        ("--script_path=mine", "7.0.0", False),
        ("--norun", "7.0.0", False),
        ("--run_env=A=b", "8.0.1", False),
        ("--run_env=A=b", "8.1.0", True),
        ("--build_event_json_file=events", "7.0.0", False),
        ("--build_event_json_file=events", "6.5.0", True),
        ("--bes_backend=", "9.0.0", True),
    ],
)
def test_not_split_where_that_would_differ(user, fake, flag, version, is_split, is_in_rc):
    user.env["BAZELW_BAZEL"] = str(fake.path.rename(fake.path.with_name(f"bazel-{version}")))
    if is_in_rc:
        user.write({".bazelrc": f"run {flag}\n"})
    args = ["run", "//:p"] if is_in_rc else ["run", flag, "//:p"]
    user.bazel(*args)
    assert (fake.argvs != [args]) == is_split


@pytest.mark.parametrize("argument", ["x=1", "x" * 125_000], ids=["short", "too long for sh -c"])
def test_program_with_an_equals_sign_in_its_path(user, fake, home, argument):
    user.write({"a=b/p": '#!/bin/sh\nprintf "%s|" "$B" "$@"\nexit 7\n'})
    value = "like a program \\\n  "
    fake.plays([("script", script(user.root / "a=b/p", "echo", argument, value=value))])
    result = user.bazel("run", "//a=b:p")
    assert (result.returncode, result.stdout, result.stderr) == (7, f"{value}|echo|{argument}|", "")
    assert not files_left(user, home)


def test_killed_run_leaves_nothing(user, fake, home):
    fake.plays([("err", "building\n"), ("wait", "release")])
    process = user.start(BAZEL, "run", "//:p")
    process.stderr.readline()
    os.killpg(process.pid, 9)
    process.communicate()
    assert not files_left(user, home)


def test_script_written_after_a_kill_is_removed_later(user, fake, home):
    user.bazel("run", "//:p")
    old, recent = home / ".cache/bazelw/run/old", home / ".cache/bazelw/run/recent"
    old.touch()
    recent.touch()
    os.utime(old, (0, 0))
    user.bazel("run", "//:p")
    assert files_left(user, home) == [recent]


def test_without_a_home_to_write_to(user, fake):
    fake.plays([("script", script("/bin/echo", "hello"))])
    result = user.bazel("run", "//:p", env={"HOME": "/dev/null"})
    assert (result.stdout, result.stderr) == ("hello\n", "")


def test_a_full_disk_is_not_written_to(monkeypatch, tmp_path):
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    room = os.statvfs(tmp_path)
    full = SimpleNamespace(f_bavail=0, f_frsize=4096)
    monkeypatch.setattr(os, "statvfs", lambda folder: full if "/home/" in folder else room)
    assert run_script.private_folder().startswith(f"{tmp_path}/tmp/")
    monkeypatch.setattr(os, "statvfs", lambda _: full)
    assert run_script.private_folder() is None
