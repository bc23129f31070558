"""Measures bazelw beside bare Bazel and Bazelisk. docs/performance.md gives the method and the figures."""

import argparse
import operator
import os
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from dev import lab
from tests.real.projects import NEEDS_LIBGCC, NOTE, cross
from tests.user import CLONE

BAZELW = str(CLONE / "bin/bazelw")
WARNING = (
    "shop/cart.cc:120:7: warning: unused variable 'total' [-Wunused-variable]\n  120 |   int total = 0;\n"
    "      |       ^~~~~\n"
)
MEGABYTE = 10**6
PYTHON = str(CLONE / ".venv/bin/python")
SMALLEST_RELAY = """
import posix, sys
reader, writer = posix.pipe()
pid = posix.posix_spawn(sys.argv[1], sys.argv[1:], posix.environ, file_actions=[(posix.POSIX_SPAWN_DUP2, writer, 2)])
posix.close(writer)
while data := posix.read(reader, 65536):
    posix.write(2, data)
posix._exit(posix.waitpid(pid, 0)[1])
"""


def paired(compare, turns, base):
    """Turns are compared within their round, since a server and a shared machine drift from one to the next."""
    return statistics.median(map(compare, turns, base))


class Bench:
    def __init__(self, scratch, rounds):
        self.scratch, self.rounds, self.root = scratch, rounds, scratch / "workspace"
        self.env = {"PATH": "/usr/bin:/bin", "HOME": str(scratch), "LANG": "C.UTF-8"}

    def lay_out(self, texts):
        shutil.rmtree(self.root, ignore_errors=True)
        lab.write_files(self.root, {"WORKSPACE": "", "MODULE.bazel": ""} | texts)

    def time(self, argv, exit_code=0, **variables):
        """With peak=True, peak() then gives the memory of the largest process involved."""
        started = time.perf_counter()
        # GNU time is small, and a child starts with its parent's peak.
        argv = ["/usr/bin/time", "-qf%M", f"-o{self.scratch}/peak", *argv] if variables.pop("peak", False) else argv
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        result = subprocess.run(argv, cwd=self.root, env=self.env | variables, check=False, **quiet)
        seconds = time.perf_counter() - started
        assert result.returncode == exit_code, (argv, result.returncode)
        return seconds

    def peak(self):
        return int((self.scratch / "peak").read_text()) * 1024 / MEGABYTE

    def interleaved(self, contenders, rounds):
        """The median of each turn. Its first run is discarded: a changed environment costs Bazel time."""
        turns, order = {name: [] for name in contenders}, random.Random(0)
        for _ in range(rounds):
            for name, (argv, variables) in order.sample(list(contenders.items()), len(contenders)):
                turns[name].append(statistics.median([self.time(argv, **variables) for _ in range(4)][1:]))
        return turns

    def row(self, what, figure, target="", is_met=True):
        print(f"| {what} | {figure} | {target}{'' if is_met else ' (MISSED)'} |", flush=True)

    def with_bazel(self, path):
        """Found on PATH, as a user's would be."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        (folder / "bazel").symlink_to(path)
        return {"PATH": f"{CLONE}/bin:{folder}:{self.env['PATH']}"}

    def no_op_build(self, version):
        self.lay_out(NOTE)
        bazel, build = str(lab.launcher(version)), ["build", "//:note"]
        contenders = {
            "bare": ([bazel, *build], {}),
            "bazelw": ([BAZELW, *build], self.with_bazel(bazel)),
            "smallest relay": ([PYTHON, "-IS", "-c", SMALLEST_RELAY, bazel, *build], {}),
            "Bazelisk": ([str(lab.BAZELISK), *build], {"USE_BAZEL_VERSION": bazel}),
        }
        self.interleaved(contenders, 15)  # For the JVM to warm up.
        turns = self.interleaved(contenders, self.rounds)
        self.time([bazel, "clean", "--expunge"])
        bare = turns.pop("bare")
        ratios = {name: paired(operator.truediv, seconds, bare) for name, seconds in turns.items()}
        ours = ratios.pop("bazelw")
        others = ", ".join(f"{name} {ratio:.2f}" for name, ratio in ratios.items())
        figure = f"{ours:.2f} times {statistics.median(bare) * 1000:.0f} ms ({others})"
        self.row(f"warm no-op build, Bazel {version}", figure, "at most 1.20 times", ours <= 1.2)

    def own_cost(self):
        """With /bin/true for Bazel, whose own noise would drown the difference."""
        self.lay_out({})
        found = self.with_bazel("/bin/true")
        contenders = {"python": ([PYTHON, "-IS", "-c", ""], {})}
        contenders |= {
            words: ([BAZELW, *words.split()], found) for words in ("--version", "info", "query //...", "build //:a")
        }
        turns = self.interleaved(contenders, self.rounds)
        bare = turns.pop("python")
        for words, seconds in turns.items():
            extra, is_bound = paired(operator.sub, seconds, bare) * 1000, not words.startswith("build")
            figure = f"{extra:.1f} ms over the {statistics.median(bare) * 1000:.1f} ms of `python -IS`"
            what = f"`{words}`"
            self.row(what, figure, "at most 10 ms over" * is_bound, extra <= 10 or not is_bound)

    def cost_of_state(self):
        remedy = "[[remedy]]\nid = 'x'\ntitle = 'x'\nmatch.any = 'x'\nfix = { level = 'auto', flags = '--fixed' }\n"
        self.lay_out({".bazelw.toml": remedy, "picky": '#!/bin/sh\n[ "$3" ] || ! echo "ERROR: x" >&2\n'})
        found, argv = self.with_bazel(self.root / "picky"), [BAZELW, "build", "//:a"]
        contenders = {
            "with": (argv, found),
            "without": ([*argv, "-k"], found | {"BAZELW_MODE": "off"}),
        }
        turns = self.interleaved(contenders, self.rounds)
        figure = f"{paired(operator.sub, turns['with'], turns['without']) * 1000:.0f} ms more than with the mode off"
        self.row("`build` with a remembered fix and a team's remedy", figure)

    def flood(self, megabytes):
        """A Bazel that prints warnings, then a failure that takes the whole catalogue to explain."""
        self.lay_out({"warnings": WARNING * (10 * MEGABYTE // len(WARNING))})
        script = (
            f"#!/bin/sh\n{{ cat {'warnings ' * (megabytes // 10)}; "
            f"echo 'ERROR: Checksum was 1 but wanted 2'; }} >&2\nexit 1\n"
        )
        lab.write_files(self.root, {"flood": script})
        return self.root / "flood"

    def relay(self, megabytes):
        found = self.with_bazel(self.flood(megabytes))
        command = ["bash", "-c", f"set -o pipefail; {BAZELW} build //:a 2>&1 | cat"]
        speed = megabytes / statistics.median(self.time(command, 1, peak=True, **found) for _ in range(3))
        figure = f"{speed:.0f} MB/s, peak {self.peak():.0f} MB"
        self.row(
            f"relaying {megabytes} MB of warnings",
            figure,
            "200 MB/s or more, under 50 MB",
            speed >= 200 and self.peak() < 50,
        )

    def explain(self):
        seconds = self.time(
            ["sh", "-c", f"{self.flood(1000)} 2>&1 | {BAZELW} explain - | grep checksum-mismatch"], peak=True
        )
        self.row(
            "`explain` of a 1 GB log", f"{seconds:.1f} s, peak {self.peak():.0f} MB", "under 100 MB", self.peak() < 100
        )

    def hostile(self):
        """Linear if ten times the input takes no more than about ten times as long."""
        header = "ERROR: /w/BUILD:1:1: Linking a failed: (Exit 1): gcc failed: error executing command\n"
        times = []
        for count in (1000, 10_000):
            text = "".join(f"{header}error: undefined reference to 's{n}' {'error: C++ ' * 30}\n" for n in range(count))
            self.lay_out({"log": text})
            times.append(self.time([BAZELW, "explain", "log"]))
        figure = f"{times[0]:.1f} s and {times[1]:.1f} s"
        self.row("`explain` of 1,000 and 10,000 different failures", figure, "linear", times[1] < 12 * times[0])

    def link_fix(self, version, toolchain="detected"):
        """A hand-written toolchain's compiler can be confirmed only by `aquery`."""
        flags = ["--config=board"] * (toolchain != "detected")
        self.lay_out(NEEDS_LIBGCC | cross("x86_64-linux-gnu"))
        stamps, bazel = self.scratch / "stamps", lab.launcher(version)
        stamp = f'case "$1" in build) date +%s.%N >>{stamps};; esac'
        lab.write_files(self.scratch, {"stamping": f'#!/bin/sh\n{stamp}\n{bazel} "$@"; code=$?\n{stamp}\nexit $code\n'})
        gaps = []
        for _ in range(7):
            stamps.write_text("")
            self.time([BAZELW, "build", *flags, "//:app"], CI="1", **self.with_bazel(self.scratch / "stamping"))
            _, ended, retried, _ = map(float, stamps.read_text().split())
            gaps.append(retried - ended)
        self.time([bazel, "clean", "--expunge"])
        gap = statistics.median(gaps)
        what = f"from exit to retry for a link fix, Bazel {version}, {toolchain} toolchain"
        self.row(what, f"{gap:.2f} s", "under 0.5 s", gap < 0.5)

    def large_tree(self):
        self.lay_out(
            {
                f"p{n}/{name}": "bazel build -k\n"
                for n in range(5000)
                for name in ("BUILD", *(f"{m}.md" for m in range(19)))
            }
        )
        bazel = str(lab.launcher("7.7.1"))
        bare = [self.time([bazel, "build"]) for _ in range(3)][-1]
        extra = self.time([BAZELW, "build"], 2, **self.with_bazel(bazel)) - bare
        self.time([bazel, "clean", "--expunge"])
        self.row("looking for a missing target in 100,000 files", f"{extra:.1f} s", "under 3 s", extra < 3)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=100, help="with 30, a ratio can be off by 0.1 or more")
    parser.add_argument("only", nargs="*", help="names of measurements, like relay")
    options = parser.parse_args()
    plan = [
        *(("no_op_build", version) for version in lab.VERSIONS),
        ("own_cost",),
        ("cost_of_state",),
        ("relay", 200),
        ("relay", 2000),
        *(("link_fix", version) for version in lab.VERSIONS[:3]),
        ("link_fix", "6.5.0", "hand-written"),
        ("explain",),
        ("hostile",),
        ("large_tree",),
    ]
    print(f"{os.cpu_count()} cores, Python {sys.version.split()[0]}\n\n| | measured | target |\n| --- | --- | --- |")
    with tempfile.TemporaryDirectory(prefix="bazelw-benchmark-") as scratch:
        bench = Bench(Path(scratch), options.rounds)
        for name, *args in plan:
            if name in options.only or not options.only:
                getattr(bench, name)(*args)


if __name__ == "__main__":
    main()
