"""python -m dev.examples: records the remedies' examples from real Bazel, and writes down bazelw's answers."""

import argparse
import difflib
import sys

from bazelw.catalogue import builtin
from bazelw.model.remedy import Remedy
from dev.examples import builds, conditions, record
from dev.examples.replay import replay

_ACTIONS = {
    "record": "run real Bazel for each recorded example, then accept",
    "new": "the same, for the examples that have no log yet",
    "accept": "replay each log, write the answer, and say what the examples fail to show",
    "shutdown": "stop the Bazel servers that recording left warm",
}


def chosen(names: list[str]) -> list[Remedy]:
    remedies = builtin.load()
    if unknown := set(names) - {name for remedy in remedies for name in (remedy.id, remedy.theme)}:
        sys.exit(f"no such remedy or theme: {', '.join(sorted(unknown))}")
    return [remedy for remedy in remedies if not names or {remedy.id, remedy.theme} & set(names)]


def update(remedy: Remedy, action: str) -> list[str]:
    """Shows each answer that changed. Returns what the examples still fail to show."""
    examples = builds.read(remedy.id)
    for index, build in enumerate(examples.builds):
        is_of_the_lab = build.origin == "recorded" and not build.rule_sets
        if is_of_the_lab and (action == "record" or (action == "new" and not build.log)):
            build = examples.builds[index] = record.record(build)
        if build.exit_code is None and not build.is_saved_log:
            raise ValueError("an example has no exit_code: record it, or give one")
        outcome = replay(build)
        if outcome.answer != build.answer or not outcome.answer:
            print(f"== {remedy.id}: {build.source or f'Bazel {build.bazel}, {build.command}'}")
            print(_difference(build.answer, outcome.answer) or f"(no answer to this log)\n{build.log}", end="")
            for question in outcome.unanswered:
                print(f"(no reply to: {question[:200]})")
        build.answer = outcome.answer
    conditions.complete(remedy, examples)
    builds.write(remedy.id, examples)
    return list(conditions.gaps(remedy, examples))


def _difference(old: str, new: str) -> str:
    return "".join(list(difflib.unified_diff(old.splitlines(keepends=True), new.splitlines(keepends=True)))[3:])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m dev.examples", description=__doc__)
    parser.add_argument(
        "action", choices=_ACTIONS, help="; ".join(f"{name}: {text}" for name, text in _ACTIONS.items())
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="a remedy or a theme (default: all)")
    options = parser.parse_args()
    if options.action == "shutdown":
        record.shut_down()
        return 0
    has_gaps = False
    for remedy in chosen(options.names):
        try:
            gaps = update(remedy, options.action)
        except ValueError as error:
            gaps = [str(error)]
        for gap in gaps:
            print(f"!! {remedy.id}: {gap}")
        has_gaps |= bool(gaps)
    return int(has_gaps)


if __name__ == "__main__":
    sys.exit(main())
