"""`bazelw shim`: writes a `bazel` that starts this bazelw."""

from __future__ import annotations

import argparse
import os
import shlex
import sys
from pathlib import Path

import platformdirs

from bazelw.bazel import launchers
from bazelw.cli.usage import UsageError
from bazelw.start import installation
from bazelw.system import files, notice

_BLANKS = "bazelw_root= bazelw_python= bazelw_packages= bazelw_entry=main"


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
    notice.write(f"# {path} is ready. Put this line in your shell's start-up file:\n")
    notice.write_document(f'export PATH={shlex.quote(folder)}:"$PATH"\n')
    return 0


def _script() -> str:
    """It names its interpreter and its packages, since a look-up through PATH or pyenv costs more than the rest."""
    root = os.path.realpath(installation.ROOT)
    packages = [os.path.realpath(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]
    python = os.path.join(os.path.realpath(os.path.dirname(sys.executable)), os.path.basename(sys.executable))
    own_venv = os.path.realpath(f"{root}/.venv/lib") + "/"
    if os.path.exists(f"{root}/.venv/ready") and any(folder.startswith(own_venv) for folder in packages):
        python, packages = "", []  # The launcher finds these itself, also after they are set up again.
    values = {"root": root, "python": python, "packages": ":".join(dict.fromkeys(packages)), "entry": "drop_in"}
    filled = " ".join(f"bazelw_{name}={shlex.quote(value)}" for name, value in values.items())
    return Path(installation.launcher()).read_text(encoding="utf-8").replace(_BLANKS, filled, 1)
