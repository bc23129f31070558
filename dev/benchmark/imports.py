"""A missing import in a large tree: the time until it is green, and how the search for its provider grows."""

import operator
import statistics

from dev import lab
from dev.benchmark.bench import BAZELW, paired

ROUNDS = 3
MOST_RATIO = 1.5
MOST_MEGABYTES = 300
# Ten times the packages may take this much longer for each than the smaller tree did.
SLACK = 1.5
_LIBRARY = '{kind}(name = "p{number}", srcs = ["{file}"], deps = [{deps}], visibility = ["//visibility:public"])\n'
_TEST = 'py_test(name = "check", srcs = ["check.py"], deps = [{}])\n'


def _tree(packages, kind, file, source):
    texts = {"WORKSPACE": ""}
    for number in range(packages):
        name, deps = file.format(number), f'"//p{number // 2}"' if number else ""
        texts[f"p{number}/BUILD"] = _LIBRARY.format(kind=kind, number=number, file=name, deps=deps)
        texts[f"p{number}/{name}"] = source.format(number)
    return texts


def import_to_green(bench, packages):
    """By hand, it takes the failing `test //...`, an edit that costs no time, and the good one."""
    bazel, last = str(lab.launcher(lab.LANGUAGES, default_jvm=True)), packages - 1
    variables, command = bench.with_bazel(bazel), ["test", "//..."]
    bench.lay_out(_tree(packages, "py_library", "part.py", "NUMBER = {}\n"))

    def by_hand():
        seconds = bench.time([bazel, *command], variables, exit_code=3)
        lab.write_files(bench.root, {"app/BUILD": _TEST.format(f'"//p{last}"')})
        return seconds + bench.time([bazel, *command], variables)

    def bazelw():
        return bench.time([BAZELW, "--fix", *command], variables)

    def take(turn, is_warm):
        lab.write_files(bench.root, {"app/BUILD": _TEST.format(""), "app/check.py": ""})
        bench.time([bazel, *(command if is_warm else ["clean", "--expunge"])], variables)
        lab.write_files(bench.root, {"app/check.py": f"import p{last}.part\n"})
        return turn()

    try:
        for state, is_warm in (("no server", False), ("a warm server", True)):
            turns = {by_hand: [], bazelw: []}
            for number in range(min(ROUNDS, bench.rounds)):
                for turn in (bazelw, by_hand) if number % 2 else (by_hand, bazelw):
                    turns[turn].append(take(turn, is_warm))
            ratio = paired(operator.truediv, turns[bazelw], turns[by_hand])
            ours, theirs = statistics.median(turns[bazelw]), statistics.median(turns[by_hand])
            figure = f"{ratio:.2f} ({ours:.1f} s and {theirs:.1f} s)"
            what = f"from a missing import to green in {packages:,} packages, with {state}, as a multiple of two builds"
            # Warm, each query of the proof costs a quarter of a build, since Bazel first looks at every file.
            bench.row(what, figure, "" if is_warm else f"at most {MOST_RATIO}", is_warm or ratio <= MOST_RATIO)
    finally:
        bench.time([bazel, "clean", "--expunge"])


def growth_of_the_index(bench, packages):
    (small, _), (large, peak) = (_finding_a_class(bench, count) for count in (packages // 10, packages))
    what = f"finding a Java class in {packages // 10:,} and in {packages:,} packages"
    target = f"at most {10 * SLACK:.0f} times as long, under {MOST_MEGABYTES} MB"
    is_met = large <= 10 * SLACK * small and peak < MOST_MEGABYTES
    bench.row(what, f"{small:.1f} s and {large:.1f} s, peak {peak:.0f} MB", target, is_met)


def _finding_a_class(bench, packages):
    """The time that `--diff` adds to the failing build, and the peak of bazelw."""
    app = {
        "app/BUILD": 'java_library(name = "app", srcs = ["App.java"])\n',
        "app/App.java": "package app;\nimport p7.Part7;\nclass App {}\n",
    }
    bench.lay_out(_tree(packages, "java_library", "Part{}.java", "package p{0};\npublic class Part{0} {{}}\n") | app)
    bazel, patch = str(lab.launcher(lab.LANGUAGES, default_jvm=True)), bench.scratch / "patch"
    variables = bench.with_bazel(bazel)
    try:
        bare = min(bench.time([bazel, "build", "//app"], variables, exit_code=1) for _ in range(3))
        argv = ["sh", "-c", f'exec "$0" --diff build //app >{patch}', BAZELW]
        seconds, peak = min(bench.time_and_peak(argv, variables, exit_code=1) for _ in range(3))
    finally:
        bench.time([bazel, "clean", "--expunge"])
    if '"//p7"' not in patch.read_text():
        raise SystemExit("the class was not found")
    return seconds - bare, peak
