"""With its Python, its packages or its own files gone, the drop-in runs Bazel after one line of warning."""

import os
import re
import shutil
import signal
import sys

import pytest
import tomli

from bazelw.start.installation import DEPENDENCIES
from dev.lab import write_files
from tests.user import CLONE, OFFLINE

PYTHONS = ["python3", *(f"python3.{minor}" for minor in range(10, 15))]


def stand_in(name):
    return f'#!/bin/sh\necho {name} "$@"\nexit 3\n'


@pytest.fixture
def clone(user):
    """It shares this clone's .venv through a link, and has made a shim, which is first on PATH."""
    clone = user.copy_of_clone()
    (clone / ".venv").mkdir()
    for name in ("bin", "lib", "ready"):
        (clone / ".venv" / name).symlink_to(CLONE / ".venv" / name)
    assert user.run(clone / "bin/bazelw", "shim", user.scratch / "shim").returncode == 0
    user.env |= OFFLINE | {"PATH": f"{user.scratch}/shim:{clone}/bin:{user.installed}:/usr/bin:/bin"}
    user.install(dict.fromkeys(PYTHONS, f'#!/bin/sh\nexec {os.path.realpath(sys.executable)} "$@"\n'))
    return clone


def block_venv(user, clone):
    shutil.rmtree(clone / ".venv")
    (clone / ".venv").write_text("a file in the way")


def lose_python(user, clone):
    shutil.rmtree(clone / ".venv")
    user.install(dict.fromkeys(PYTHONS, "#!/bin/sh\nexit 1\n"))


def lose_clone(user, clone):
    shutil.rmtree(clone)


def spoil_entry_point(user, clone):
    (clone / "bazelw/cli/main.py").write_text("<<<<<<< HEAD\n")


def lose_module(user, clone):
    (clone / "bazelw/bazel/locate.py").unlink()


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (block_venv, "could not create .* make -C"),
        (lose_python, "needs Python 3.10"),
        (lose_clone, "no longer in"),
        (spoil_entry_point, "damaged .SyntaxError"),
        (lose_module, "damaged .ModuleNotFoundError"),
    ],
)
def test_bazel_runs_after_one_warning(user, clone, damage, cause):
    user.install({"bazel": stand_in("bazel")})
    assert user.run("bazel", "build", "a b").stderr == ""
    damage(user, clone)
    for _ in range(2):
        result = user.run("bazel", "build", "a b")
        assert (result.returncode, result.stdout) == (3, "bazel build a b\n")
        assert re.fullmatch(f"bazelw: warning: .*{cause}.*\n", result.stderr)


@pytest.mark.parametrize(
    ("names", "variables", "wanted"),
    [
        (["bazel", "bazel-6.5.0", "bazel-7.7.1"], {}, "bazel-7.7.1"),
        (["bazel", "bazel-6.5.0", "bazel-7.7.1"], {"USE_BAZEL_VERSION": "6.5.0"}, "bazel-6.5.0"),
        (["bazel", "other"], {"BAZELW_BAZEL": "other"}, "other"),
        (["bazelisk", "bazel-6.5.0"], {}, "bazelisk"),
        (["bazel-6.0.0-installer-linux-x86_64.sh", "bazel-6.5.0"], {}, "bazel-6.5.0"),
    ],
)
def test_the_launcher_alone_finds_bazel(user, clone, names, variables, wanted):
    user.install({name: stand_in(name) for name in names})
    user.write({".bazelversion": "7.7.1\r\n", "deep/BUILD": ""}).cwd = user.root / "deep"
    lose_clone(user, clone)
    assert user.run("bazel", "info", env=variables).stdout == f"{wanted} info\n"


def test_the_launcher_alone_does_not_loop(user, clone):
    write_files(user.scratch, {"sneaky/bazel": '#!/bin/sh\nexec bazel "$@"\n'})
    user.env["PATH"] = user.env["PATH"].replace(f"{clone}/bin", f"{user.scratch}/sneaky")
    lose_clone(user, clone)
    assert user.run("bazel", "info").returncode == 127
    user.install({"bazel": stand_in("bazel")})
    result = user.run("bazel", "info")
    assert (result.stdout, result.stderr.count("\n")) == ("bazel info\n", 1)


def test_own_commands_say_what_is_wrong(user, clone):
    block_venv(user, clone)
    result = user.run(clone / "bin/bazelw", "doctor")
    assert (result.returncode, result.stderr.count("\n"), "setup" in result.stderr) == (1, 1, True)


def test_nothing_is_set_up_when_bazelw_is_off(user, clone):
    user.install({"bazel": stand_in("bazel")})
    shutil.rmtree(clone / ".venv")
    result = user.run("bazel", "build", env={"BAZELW_MODE": "off"})
    assert (result.stdout, result.stderr, (clone / ".venv").exists()) == ("bazel build\n", "", False)


def test_ctrl_c_while_bazelw_is_being_imported(user, clone):
    (clone / "bazelw/__init__.py").write_text("import os, time; os.kill(os.getpid(), 2); time.sleep(60)")
    result = user.run("bazel", "build")
    assert (result.returncode, result.stderr) == (-signal.SIGINT, "")


def test_every_dependency_is_looked_for():
    declared = tomli.loads((CLONE / "pyproject.toml").read_text())["project"]["dependencies"]
    folders = [re.match(r"[\w-]+", requirement)[0].replace("-", "_") for requirement in declared]
    assert sorted(DEPENDENCIES) == sorted(folders)
