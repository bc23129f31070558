"""Builds broken workspaces through bazelw, with a Bazel that it installs: one needs a flag, and the others an edit."""

import argparse
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from bazelw.bazel.locate import NoBazelError, Search
from dev import lab
from tests.user import CLONE

VERSION = "8.7.0"
COMMANDS = {"link": ["build", "-c", "opt"], "portable": ["build", "--connect_timeout_secs=60", "-c", "opt"]}
# The workspace that follows each, and the consent that its edit needs.
EDITS = {"link": ("missing-dep", ["--fix"]), "portable": ("hidden", ["--fix", "--unsafe-fixes"])}
EDIT_COMMAND = ["build", "//:till"]


def choose(own_bazel):
    """A Bazel, and the workspace for it. The C++ rules of one that is not the lab's may need the network."""
    if not own_bazel and (sys.platform, platform.machine()) == ("linux", "x86_64"):
        return str(lab.install_bazel(VERSION)), "link" if shutil.which("g++") else "portable"
    try:
        return Search(None, []).choose().path, "portable"
    except NoBazelError:
        sys.exit("No Bazel was found. The demonstration can install one only on Linux on x86-64.")


class Demonstration:
    """Its workspaces take turns in one folder, so that one server serves both."""

    def __init__(self, bazel, scratch):
        self.workspace = Path(scratch, "workspace")
        self.workspace.mkdir()
        self.env = {key: value for key, value in os.environ.items() if key not in ("CI", "BAZELW_MODE")}
        self.env |= {"BAZELW_BAZEL": bazel, "XDG_STATE_HOME": f"{scratch}/state"}

    def enter(self, name, what_to_watch):
        for path in self.workspace.iterdir():
            if path.is_dir() and not path.is_symlink():
                shutil.rmtree(path)
            else:
                path.unlink()
        shutil.copytree(CLONE / "docs/demo" / name, self.workspace, dirs_exist_ok=True)
        print(f"\nA copy of docs/demo/{name}. {what_to_watch}", flush=True)

    def run(self, program, *arguments, exit_code=0):
        print(f"\n$ {shlex.join([program, *arguments])}", flush=True)
        argv = [CLONE / "bin" / program, *arguments]
        # With no input, nothing stops to ask.
        result = subprocess.run(argv, cwd=self.workspace, env=self.env, stdin=subprocess.DEVNULL, check=False)
        if result.returncode != exit_code:
            sys.exit(f"That should have exited with {exit_code}, not {result.returncode}.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--own-bazel", action="store_true", help="use the Bazel on PATH, and install nothing")
    bazel, name = choose(parser.parse_args().own_bazel)
    edit_name, consent = EDITS[name]
    print(f"With {bazel}.", flush=True)
    with tempfile.TemporaryDirectory(prefix="bazelw-demo-") as scratch:
        demo = Demonstration(bazel, scratch)
        try:
            demo.enter(name, "Watch it fail twice.")
            demo.run("bazel", *COMMANDS[name])
            demo.enter(edit_name, "Watch an edit being offered, proved and undone.")
            demo.run("bazel", *EDIT_COMMAND, exit_code=1)
            demo.run("bazelw", *consent, *EDIT_COMMAND)
            demo.run("bazelw", "undo")
            if name == "link":
                demo.enter("missing-import", "Watch a library get the dep for its new import, and its test pass.")
                demo.run("bazelw", "--fix", "test", "//...")
        finally:
            subprocess.run([bazel, "clean", "--expunge"], cwd=demo.workspace, capture_output=True, check=False)


if __name__ == "__main__":
    main()
