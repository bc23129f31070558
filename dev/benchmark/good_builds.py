"""What bazelw costs when nothing fails."""

import operator
import statistics

from dev import lab
from dev.benchmark.bench import BAZELW, PYTHON, paired
from tests.real.projects import NOTE

SMALLEST_RELAY = """
import posix, sys
reader, writer = posix.pipe()
pid = posix.posix_spawn(sys.argv[1], sys.argv[1:], posix.environ, file_actions=[(posix.POSIX_SPAWN_DUP2, writer, 2)])
posix.close(writer)
while data := posix.read(reader, 65536):
    posix.write(2, data)
posix._exit(posix.waitpid(pid, 0)[1] != 0)
"""
TEAM_REMEDY = "[[remedy]]\nid = 'x'\ntitle = 'x'\nmatch.any = 'x'\nfix = { level = 'auto', flags = '--fixed' }\n"


def no_op_build(bench, version):
    bench.lay_out(NOTE | ({"WORKSPACE": ""} if lab.major(version) < 8 else {}))
    bazel, build = str(lab.launcher(version, default_jvm=True)), ["build", "//:note"]
    found = bench.with_bazel(bazel)
    contenders = {
        "bare": ([bazel, *build], found),
        "bazelw": ([BAZELW, *build], found),
        "relay": ([PYTHON, "-IS", "-c", SMALLEST_RELAY, bazel, *build], found),
    }
    try:
        bench.interleaved(contenders, max(1, bench.rounds // 5))  # For the JVM to warm up.
        turns = bench.interleaved(contenders, bench.rounds)
    finally:
        bench.time([bazel, "clean", "--expunge"])
    ratio = paired(operator.truediv, turns["bazelw"], turns["relay"])
    times = ", ".join(f"{name} {statistics.median(seconds) * 1000:.0f} ms" for name, seconds in turns.items())
    figure = f"{ratio:.2f} times the smallest relay ({times})"
    bench.row(f"warm no-op build, Bazel {version}", figure, "at most 1.15 times", ratio <= 1.15)


def own_cost(bench):
    """With /bin/true for Bazel, whose own noise would drown the difference."""
    bench.lay_out({})
    found = bench.with_bazel("/bin/true")
    contenders = {"python": ([PYTHON, "-IS", "-c", ""], {})}
    for command in ("--version", "info", "query //...", "build //:a"):
        contenders[command] = ([BAZELW, *command.split()], found)
    turns = bench.interleaved(contenders, bench.rounds)
    python = turns.pop("python")
    for command, seconds in turns.items():
        extra = paired(operator.sub, seconds, python) * 1000
        figure = f"{extra:.1f} ms over the {statistics.median(python) * 1000:.1f} ms of `python -IS`"
        if command.startswith("build"):
            bench.row(f"`{command}`", figure)
        else:
            bench.row(f"`{command}`", figure, "at most 10 ms over", extra <= 10)


def cost_of_state(bench):
    """The scripted Bazel fails unless it gets a third argument."""
    bench.lay_out({".bazelw.toml": TEAM_REMEDY, "picky": '#!/bin/sh\n[ "$3" ] || ! echo "ERROR: x" >&2\n'})
    found, argv = bench.with_bazel(bench.root / "picky"), [BAZELW, "build", "//:a"]
    contenders = {"with": (argv, found), "without": ([*argv, "-k"], found | {"BAZELW_MODE": "off"})}
    turns = bench.interleaved(contenders, max(1, bench.rounds // 2))
    extra = paired(operator.sub, turns["with"], turns["without"]) * 1000
    bench.row("`build` with a remembered fix and a team's remedy", f"{extra:.0f} ms more than with the mode off")
