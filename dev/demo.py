"""Builds a broken workspace through bazelw, with a Bazel that it installs."""

import argparse
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile

from bazelw.bazel.locate import NoBazelError, Search
from dev import lab
from tests.user import CLONE

VERSION = "8.7.0"
COMMANDS = {"link": ["build", "-c", "opt"], "portable": ["build", "--connect_timeout_secs=60", "-c", "opt"]}


def choose(own_bazel):
    """A Bazel, and the workspace for it. The C++ rules of one that is not the lab's may need the network."""
    if not own_bazel and (sys.platform, platform.machine()) == ("linux", "x86_64"):
        return str(lab.install_bazel(VERSION)), "link" if shutil.which("g++") else "portable"
    try:
        return Search(None, []).choose().path, "portable"
    except NoBazelError:
        sys.exit("No Bazel was found. The demonstration can install one only on Linux on x86-64.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--own-bazel", action="store_true", help="use the Bazel on PATH, and install nothing")
    bazel, name = choose(parser.parse_args().own_bazel)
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
