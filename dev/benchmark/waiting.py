"""How long bazelw makes somebody wait after a failure that it does not retry, and how many calls that takes."""

import operator
import shlex
import time

from dev import lab
from dev.benchmark.bench import BAZELW, paired
from dev.benchmark.migration import tree

MOST_SECONDS = 2
MOST_CALLS = 8
ROUNDS = 5
PUBLIC = 'visibility = ["//visibility:public"]'


def lacking_a_header(number):
    return {
        f"lib{number}/BUILD": f'cc_library(name = "lib", hdrs = ["lib.h"], {PUBLIC})\n',
        f"lib{number}/lib.h": "",
        f"apps/a{number}/BUILD": 'cc_library(name = "app", srcs = ["app.c"])\n',
        f"apps/a{number}/app.c": f'#include "lib{number}/lib.h"\n',
    }


def lacking_a_symbol(number):
    return {
        f"lib{number}/BUILD": f'cc_library(name = "lib", srcs = ["lib.c"], {PUBLIC})\n',
        f"lib{number}/lib.c": f"int part{number}(void) {{ return 0; }}\n",
        f"apps/a{number}/BUILD": 'cc_binary(name = "app", srcs = ["app.c"])\n',
        f"apps/a{number}/app.c": f"int part{number}(void);\nint main(void) {{ return part{number}(); }}\n",
    }


def mistyping_a_label(number):
    rules = 'cc_library(name = "money")\ncc_library(name = "app", deps = [":moeny"])\n'
    return {f"apps/a{number}/BUILD": rules}


def lacking_a_load(number):
    return {f"apps/a{number}/BUILD": 'cc_library(name = "app")\n'}


KINDS = {
    "lack a header": (lacking_a_header, "8.7.0"),
    "lack a symbol": (lacking_a_symbol, "8.7.0"),
    "mistype a label": (mistyping_a_label, "8.7.0"),
    "lack a load": (lacking_a_load, "9.0.0"),
}


def after_a_failure(bench, packages):
    bench.lay_out(tree(packages))
    for kind, (fault, version) in KINDS.items():
        lab.write_files(bench.root, {path: text for number in range(250) for path, text in fault(number).items()})
        cases = {1: ["//apps/a0:all"], 250: ["//apps/..."]}
        for count, (seconds, calls) in zip(cases, _waits(bench, version, cases.values()), strict=True):
            target = f"at most {MOST_SECONDS} s and {MOST_CALLS} calls"
            what = f"{count} of the targets in {packages:,} packages {kind}"
            bench.row(what, f"{seconds:.1f} s, {calls} calls", target, seconds <= MOST_SECONDS and calls <= MOST_CALLS)


def at_the_limits(bench):
    rule = 'filegroup(name = "g{}", srcs = ["a.c", "a.h"], tags = ["one", "two"])\n'
    faulty = 'cc_library(name = "a", hdrs = ["a.h"])\ncc_library(name = "app", srcs = ["a.c"], deps = {})\n'
    cases = {
        "a BUILD file of 5 MB": faulty.format("[]") + ("# " + "x" * 70 + "\n") * 50_000 + rule.format(0),
        "a list of 1,500 terms": faulty.format(" + ".join(["[]"] * 1500)),
    }
    cases["a BUILD file of 5 MB"] += "DATA = [\n" + '    "one entry",\n' * 90_000 + "]\n"
    for what, text in cases.items():
        bench.lay_out({"BUILD": text, "a.h": "", "a.c": '#include "a.h"\n'})
        ((seconds, _),) = _waits(bench, "8.7.0", [["//:app"]])
        bench.row(f"a missing dep in {what}", f"{seconds:.1f} s", f"at most {MOST_SECONDS} s", seconds <= MOST_SECONDS)


def _waits(bench, version, commands):
    """For each, the time from the end of the build to that of bazelw, and the further calls."""
    bazel, stamps = lab.launcher(version, default_jvm=True), bench.scratch / "stamps"
    stamping = f'#!/bin/sh\n{bazel} "$@"; code=$?\necho "$1 $(date +%s.%N)" >>{shlex.quote(str(stamps))}\nexit $code\n'
    lab.write_files(bench.scratch, {"stamping": stamping})
    variables, waits = bench.with_bazel(bench.scratch / "stamping"), []
    try:
        for targets in commands:
            builds, ends = [], []
            for _ in range(min(ROUNDS, bench.rounds)):
                stamps.write_text("")
                bench.time([BAZELW, "build", "-k", *targets], variables, exit_code=1)
                ends.append(time.time())
                calls = dict(reversed([line.split() for line in stamps.read_text().splitlines()]))
                builds.append(float(calls["build"]))
            waits.append((paired(operator.sub, ends, builds), len(stamps.read_text().splitlines()) - 1))
    finally:
        bench.time([bazel, "clean", "--expunge"])
    return waits
