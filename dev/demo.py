"""Builds a broken workspace through bazelw, with your Bazel or with one that it installs."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile

from bazelw.bazel.locate import NoBazelError, Search
from dev import lab
from tests.user import CLONE

COMMANDS = {"link": ["build", "-c", "opt"], "portable": ["build", "--connect_timeout_secs=60", "-c", "opt"]}


def find_bazel():
    try:
        return Search(None, []).choose().path
    except NoBazelError:
        return str(lab.install_bazel("6.5.0"))


def has_native_cxx(bazel):
    """From 8 on the C++ rules come from the network, and only Linux has a libgcc."""
    said = subprocess.run([bazel, "--version"], capture_output=True, text=True, check=False).stdout
    return sys.platform == "linux" and shutil.which("g++") and not re.match(r"bazel (?:[89]|\d\d)", said)


def main():
    bazel = find_bazel()
    name = "link" if has_native_cxx(bazel) else "portable"
    with tempfile.TemporaryDirectory(prefix="bazelw-demo-") as scratch:
        workspace = shutil.copytree(CLONE / "docs/demo" / name, f"{scratch}/{name}")
        env = {key: value for key, value in os.environ.items() if key not in ("CI", "BAZELW_MODE")}
        env |= {"BAZELW_BAZEL": bazel, "XDG_STATE_HOME": f"{scratch}/state"}
        print(f"A copy of docs/demo/{name}, with {bazel}. Watch it fail twice.\n", flush=True)
        print(f"$ bazel {shlex.join(COMMANDS[name])}", flush=True)
        try:
            return subprocess.run(
                [CLONE / "bin/bazel", *COMMANDS[name]], cwd=workspace, env=env, check=False
            ).returncode
        finally:
            subprocess.run([bazel, "clean", "--expunge"], cwd=workspace, capture_output=True, check=False)


if __name__ == "__main__":
    sys.exit(main())
