"""Times commands in a scratch workspace, and prints the table."""

import random
import shutil
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from dev import lab
from tests.user import CLONE

BAZELW = str(CLONE / "bin/bazelw")
PYTHON = str(CLONE / ".venv/bin/python")
MEGABYTE = 10**6


def paired(compare, turns, base):
    """Turns are compared within their round, since a server and a shared machine drift from one to the next."""
    return statistics.median(map(compare, turns, base))


class Bench:
    def __init__(self, scratch, rounds):
        self.scratch, self.rounds, self.root = scratch, rounds, scratch / "workspace"
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(scratch), "LANG": "C.UTF-8"}
        self.misses = 0

    def lay_out(self, texts):
        shutil.rmtree(self.root, ignore_errors=True)
        lab.write_files(self.root, {"MODULE.bazel": ""} | texts)

    def with_bazel(self, path):
        """Variables with which that Bazel is found on PATH, as a user's would be."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        (folder / "bazel").symlink_to(path)
        return {"PATH": f"{CLONE}/bin:{folder}:{self.env['PATH']}"}

    def time(self, argv, variables=None, exit_code=0):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        started = time.perf_counter()
        result = subprocess.run(argv, cwd=self.root, env=self.env | (variables or {}), check=False, **quiet)
        seconds = time.perf_counter() - started
        if result.returncode != exit_code:
            raise SystemExit(f"{argv[:4]} exited with {result.returncode}, not {exit_code}")
        return seconds

    def time_and_peak(self, argv, variables=None, exit_code=0):
        """Also the megabytes of the largest process. A child starts with its parent's peak, and GNU time is small."""
        path = self.scratch / "peak"
        seconds = self.time(["/usr/bin/time", "-qf%M", f"-o{path}", *argv], variables, exit_code)
        return seconds, int(path.read_text()) * 1024 / MEGABYTE

    def interleaved(self, contenders, rounds):
        """The median of each turn. Its first run is discarded: a changed environment costs Bazel time."""
        turns, order = {name: [] for name in contenders}, random.Random(0)
        for _ in range(rounds):
            for name, (argv, variables) in order.sample(list(contenders.items()), len(contenders)):
                turns[name].append(statistics.median([self.time(argv, variables) for _ in range(4)][1:]))
        return turns

    def row(self, what, figure, target="", is_met=True):
        if not is_met:
            self.misses += 1
            target += " (MISSED)"
        print(f"| {what} | {figure} | {target} |", flush=True)
