"""Compiles the launcher. `python -m bazelw.head_start.build FILE` does it for a clone."""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from bazelw import process

SOURCES = sorted(map(str, Path(__file__).parent.glob("launcher/*.c")))
_SECONDS = 60


def build(target: str) -> bool:
    """Whether a launcher that works is now at `target`. bazelw does as well without, only slower."""
    # Not $CC, which may compile for another machine.
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if sys.platform != "linux" or not compiler:
        return False
    with tempfile.TemporaryDirectory(dir=os.path.dirname(target), prefix=".") as scratch:
        trial = os.path.join(scratch, "launcher")
        # A static one starts sooner, and still runs when the folder is mounted in a container.
        for linking in (["-static"], []):
            is_built = process.run([compiler, "-O2", "-s", *linking, *SOURCES, "-o", trial], _SECONDS).ok
            if is_built and process.run([trial, sys.executable, "-c", ""], _SECONDS).ok:
                os.replace(trial, target)
                return True
    return False


if __name__ == "__main__":
    build(sys.argv[1])
