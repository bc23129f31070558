"""How long a fix takes to find, with real Bazel."""

import statistics

from dev import lab
from dev.benchmark.bench import BAZELW
from tests.real.projects import NEEDS_LIBGCC


def link_fix(bench, version):
    """Bazel 7 detects its toolchain, which can be read from the disk. The lab's Bazel 8 needs an `aquery`."""
    bench.lay_out(NEEDS_LIBGCC | ({"WORKSPACE": ""} if lab.major(version) < 8 else {}))
    stamps, bazel = bench.scratch / "stamps", lab.launcher(version, default_jvm=True)
    stamp = f'case "$1" in build) date +%s.%N >>{stamps};; esac'
    lab.write_files(bench.scratch, {"stamping": f'#!/bin/sh\n{stamp}\n{bazel} "$@"; code=$?\n{stamp}\nexit $code\n'})
    variables, gaps = bench.with_bazel(bench.scratch / "stamping") | {"CI": "1"}, []
    try:
        for _ in range(7):
            stamps.write_text("")
            bench.time([BAZELW, "build", "//:app"], variables)
            _, ended, retried, _ = map(float, stamps.read_text().split())
            gaps.append(retried - ended)
    finally:
        bench.time([bazel, "clean", "--expunge"])
    gap = statistics.median(gaps)
    bench.row(f"from exit to retry for a link fix, Bazel {version}", f"{gap:.2f} s", "under 0.5 s", gap < 0.5)


def large_tree(bench):
    names = ["BUILD", *(f"{number}.md" for number in range(19))]
    bench.lay_out({f"p{number}/{name}": "bazel build -k\n" for number in range(5000) for name in names})
    bazel = str(lab.launcher("8.7.0", default_jvm=True))
    try:
        bare = [bench.time([bazel, "build"]) for _ in range(3)][-1]
        extra = bench.time([BAZELW, "build"], bench.with_bazel(bazel), exit_code=2) - bare
    finally:
        bench.time([bazel, "clean", "--expunge"])
    bench.row("looking for a missing target in 100,000 files", f"{extra:.1f} s", "under 3 s", extra < 3)
