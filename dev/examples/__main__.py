"""python -m dev.examples: records the remedies' examples from real Bazel, and writes down bazelw's answers."""

import argparse
import sys
from pathlib import Path

from dev.examples import builds, record
from dev.examples.replay import replay

_ACTIONS = {
    "record": "run real Bazel for each recorded example, then accept",
    "new": "the same, for the examples that have no log yet",
    "accept": "replay each log, and write the answer",
    "shutdown": "stop the Bazel servers that recording left warm",
}


def chosen(names: list[str]) -> list[Path]:
    paths = builds.paths()
    if unknown := set(names) - paths.keys() - {path.parent.name for path in paths.values()}:
        sys.exit(f"no such remedy or theme: {', '.join(sorted(unknown))}")
    return [path for path in paths.values() if not names or {path.stem, path.parent.name} & set(names)]


def update(path: Path, action: str) -> bool:
    """Shows each answer that changed. Returns whether the remedy answers any of its examples."""
    examples = builds.read(path).builds
    for index, build in enumerate(examples):
        if build.origin == "recorded" and (action == "record" or (action == "new" and not build.log)):
            build = examples[index] = record.record(build)
        if build.exit_code is None:
            raise ValueError("an example has no exit_code: record it, or give one")
        outcome = replay(build)
        if outcome.answer != build.answer or not outcome.answer:
            print(f"== {path.stem}: Bazel {build.bazel}, {build.command}, exit code {build.exit_code}")
            print(outcome.answer or f"(no answer to this log)\n{build.log}", end="")
            for question in outcome.unanswered:
                print(f"(no reply to: {question[:200]})")
        build.answer = outcome.answer
    if examples:
        builds.write(path, examples)
    return any(f"[{path.stem}]" in build.answer for build in examples)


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
    lacking = []
    for path in chosen(options.names):
        try:
            if not update(path, options.action):
                lacking.append(path.stem)
        except ValueError as error:
            print(f"== {path.stem}: {error}")
            lacking.append(path.stem)
    if lacking:
        print("no example is answered by its remedy in:", *lacking)
    return int(bool(lacking))


if __name__ == "__main__":
    sys.exit(main())
