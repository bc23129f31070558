"""`bazelw shim`: writes a `bazel` that starts this bazelw."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from pathlib import Path

import platformdirs

import bazelw
from bazelw.bazel import launchers
from bazelw.bazel.pin import numbers
from bazelw.cli.commands import UsageError
from bazelw.system import files

_SHIM = """\
{start}
# bazelw-launcher: written by `bazelw shim`. Delete this file to get plain Bazel back.
import sys

sys.path += {folders!r}
try:
    from bazelw.cli.main import drop_in
except ImportError:
    sys.exit(f"bazelw: it is no longer installed where it was; delete {{sys.argv[0]}}, or run: bazelw shim")
drop_in()
"""


def run(options: argparse.Namespace) -> int:
    folder = os.path.abspath(options.folder or os.path.join(platformdirs.user_data_dir("bazelw"), "bin"))
    path = os.path.join(folder, "bazel")
    if os.path.lexists(path) and not launchers.is_bazelw(path):
        raise UsageError(f"{path} is another bazel, and stays as it is; choose another folder")
    if os.path.exists(folder) and not os.path.isdir(folder):
        raise UsageError(f"{folder} is not a folder")
    if not os.path.islink(path):  # A link to a clone's launcher works already, and is not ours to write through.
        os.makedirs(folder, exist_ok=True)
        files.write_atomically(path, os.fsencode(_script()), mode=0o777)
    print(f"# {path} is ready. Put this line in your shell's start-up file:", file=sys.stderr)
    print(f'export PATH={shlex.quote(folder)}:"$PATH"')
    return 0


def _script() -> str:
    folders = [str(Path(bazelw.__file__).resolve().parent.parent)]
    folders += [entry for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    return _SHIM.format(start=_start(), folders=list(dict.fromkeys(folders)))


def _start() -> str:
    """It names its interpreter and skips `site`, since a look-up through PATH or pyenv costs more than the rest."""
    python = os.path.join(os.path.realpath(os.path.dirname(sys.executable)), os.path.basename(sys.executable))
    if _is_shebang(line := f"#!{python} -IS"):
        return line
    return f"#!/bin/sh\n'''exec' {shlex.quote(python)} -IS \"$0\" \"$@\" #'''"


def _is_shebang(line: str) -> bool:
    """Whether the kernel reads it whole, and as a program with one argument."""
    is_roomy = sys.platform == "linux" and numbers(os.uname().release) >= (5, 1)
    return len(os.fsencode(line)) <= (250 if is_roomy else 120) and len(line.split()) == 2
