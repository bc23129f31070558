"""What was set up with the last release keeps working after `git pull` or `pip install -U`, with no new set-up."""

import os
import shutil
import subprocess
import sys

import pytest

from tests.conftest import require
from tests.fake.plays import NEEDS_VPN, SUCCEEDS, VPN_REMEDY
from tests.user import CLONE, OFFLINE

RELEASE = "2bf600a"
WITH_STORE_VERSION_1 = "b6f5c6c"


def output(*argv, **options):
    return subprocess.run(argv, check=True, stdout=subprocess.PIPE, **options).stdout


def tracked(*listing):
    return [os.fsdecode(name) for name in output("git", "-C", CLONE, *listing, "-z").split(b"\0") if name]


def checkout(user, commit):
    has_history = subprocess.run(["git", "-C", CLONE, "cat-file", "-e", commit], capture_output=True).returncode == 0
    require(has_history, f"commit {commit}")
    folder = user.scratch / "clone"
    folder.mkdir()
    output("tar", "-x", "-C", folder, input=output("git", "-C", CLONE, "archive", commit))
    return folder


@pytest.fixture
def clone(user):
    """A checkout of the release."""
    folder = checkout(user, RELEASE)
    (user.installed / "python3").symlink_to(os.path.realpath(sys.executable))
    user.env["PATH"] = f"{user.installed}:/usr/bin:/bin"
    return folder


def pull(clone):
    """As git does it: what is not tracked stays, such as .venv and the compiled modules."""
    for name in tracked("ls-tree", "-r", "--name-only", RELEASE):
        (clone / name).unlink()
    for name in tracked("ls-files", "--cached", "--others", "--exclude-standard"):
        if os.path.lexists(CLONE / name):
            (clone / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(CLONE / name, clone / name, follow_symlinks=False)


def use_with_shim(user, bazelw):
    shim = user.scratch / "shim/bazel"
    assert user.run(bazelw, "shim", shim.parent).returncode == 0
    assert user.run(shim, "build", "//:quiet").returncode == 0
    return shim


def is_quiet(user, fake, program):
    fake.plays(SUCCEEDS)
    result = user.run(program, "build", "//:quiet")
    return (result.returncode, result.stderr, fake.argvs) == (0, SUCCEEDS[0][1], [["build", "//:quiet"]])


def assert_fixes(user, fake, program):
    (user.root / ".bazelw.toml").write_text("remember = false\n" + VPN_REMEDY % "auto")
    fake.plays(NEEDS_VPN, SUCCEEDS)
    result = user.run(program, "build", "//:a")
    (user.root / ".bazelw.toml").unlink()
    assert (result.returncode, fake.argvs[1:]) == (0, [["build", "//:a", "--config=offline"]]), result.stderr
    assert "warning" not in result.stderr


def test_a_fix_in_version_1_of_the_store_still_applies(user, fake):
    clone = checkout(user, WITH_STORE_VERSION_1)
    user.write({".bazelw.toml": VPN_REMEDY % "auto"})
    fake.plays(NEEDS_VPN, SUCCEEDS)
    learned = user.run(sys.executable, "-m", "bazelw", "build", "--cpu=arm", "//:a", env={"PYTHONPATH": str(clone)})
    assert "remembered for this workspace" in learned.stderr
    fake.plays(NEEDS_VPN, SUCCEEDS)
    user.bazel("build", "//:b")  # This rewrites the file as version 2.
    fake.plays(SUCCEEDS)
    user.bazel("build", "--cpu=arm", "//:a")
    assert fake.argvs == [["build", "--cpu=arm", "//:a", "--config=offline"]]


def test_clone_and_its_shim(user, fake, clone):
    shim = use_with_shim(user, clone / "bin/bazelw")
    assert is_quiet(user, fake, clone / "bin/bazel")
    pull(clone)

    for program in (shim, clone / "bin/bazel"):
        fake.plays([("exit", 3)])
        result = user.run(program, "build", "//:quiet", env=OFFLINE)
        assert (result.returncode, len(fake.builds)) == (3, 1)
        assert [line[:34] for line in result.stderr.splitlines()] == ["bazelw: warning: could not create "]

    os.utime(clone / ".venv-failed", (0, 0))  # Time passes, and the network is back.
    for program in (shim, clone / "bin/bazel"):
        assert_fixes(user, fake, program)
        assert is_quiet(user, fake, program)

    # After an upgrade of Python, the packages lie in the folder of another version.
    next(clone.glob(".venv/lib/python3.*")).rename(clone / ".venv/lib/python3.9")
    assert_fixes(user, fake, clone / "bin/bazel")
    assert is_quiet(user, fake, shim)


@pytest.mark.parametrize("is_editable", [False, True], ids=["pip install -U", "editable, git pull"])
def test_pip_install_and_its_shim(user, fake, clone, is_editable):
    venv = user.scratch / "venv"
    output(sys.executable, "-m", "venv", venv)
    output(venv / "bin/pip", "install", "--no-compile", *(["--editable"] if is_editable else []), clone)
    shim = use_with_shim(user, venv / "bin/bazelw")
    pull(clone)
    if not is_editable:
        output(venv / "bin/pip", "install", "--no-compile", "--upgrade", clone)
        shutil.rmtree(clone)

    for program in (venv / "bin/bazelw", shim):
        assert_fixes(user, fake, program)
        assert is_quiet(user, fake, program)
    assert bool(list(venv.glob("lib/*/site-packages/webencodings"))) != is_editable  # The user's environment is theirs.

    assert user.run(venv / "bin/bazelw", "shim", shim.parent).returncode == 0
    assert_fixes(user, fake, shim)
    shutil.rmtree(venv)
    fake.plays([("exit", 3)])
    assert user.run(shim, "build", "//:a").returncode == 3
