"""Evidence for the target that a command left out."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bazelw.bazel import query
from bazelw.bazel.invocation import Invocation, words_of
from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.model.change import Fix, ReplaceArguments
from bazelw.model.label import Label
from bazelw.probes.build import Build, once
from bazelw.project import manuals
from bazelw.project.manuals import Documented
from bazelw.system import environ
from bazelw.system.words import listing

_MOST_LISTED = 10
_TAKES_LABELS = re.compile(
    r"^(?:no)?[/@]|platform|toolchain|javabase|_top$|run_under|aspects|malloc|plugin|launcher|(?:n|t)_filter$|per_file"
    r"|override|alias|xcode|proto|fdo|sdk|generator|support|libc|environment|config$|compiler$|_debug$|stl|wrapper"
)
# People add these to any command that they copy.
_PERSONAL = re.compile(
    r"(?:no)?(?:jobs|keep_going|verbose_failures|subcommands|sandbox_debug|color|curses|local_\w*resources)"
)
_SWALLOWED = re.compile(r"(?:(.*[^\s=,:@/])\s*)?((?:@[\w.-]+)?//[\w./+-]*(?::[\w./+-]+)?)|()(:[\w./+-]+)")


@dataclass(frozen=True)
class Evidence:
    reason: str
    fix: Fix | None
    is_default: bool = False


def adding(typed: Invocation, labels: Sequence[Label]) -> Fix:
    targets = list(map(str, labels))
    return Fix(
        (ReplaceArguments(tuple(typed.argv), tuple(typed.adding(targets).argv)),), say("with", words=" ".join(targets))
    )


def evidence(build: Build) -> Iterator[Evidence]:
    """The strongest first. A default that is wrong ends the search, since it was meant to be the answer."""
    is_build = build.invocation.command == "build"
    if default := build.default_targets.get("build" if is_build else "test"):
        labels = list(filter(None, map(Label.parse, default)))
        # A wildcard is the team's own choice, and may take long to list.
        exact = [label for label in labels if not label.is_wildcard]
        if len(labels) < len(default) or (exact and not build.project.has(exact)):
            yield Evidence(say("default-not-found", targets=" ".join(default)), None)
        yield Evidence(say("is-default"), adding(build.typed, labels), is_default=True)
    if environ.in_ci():
        return
    build.project.unpack_rule_sets()
    yield from _swallowed(build)
    yield from _from_manuals(build)
    candidates = _top_level(build, build.project.all_rules)
    if (
        len(candidates) == 1
        and "manual" not in candidates[0].strings("tags")
        and _fits_folder(build, [candidates[0].label])
    ):
        yield Evidence(say("only-target" if is_build else "only-test"), adding(build.typed, [candidates[0].label]))


def _swallowed(build: Build) -> Iterator[Evidence]:
    arguments = build.typed.arguments
    for index, flag in enumerate(arguments):
        found = None if _TAKES_LABELS.search(flag.name) else _SWALLOWED.fullmatch(flag.value or "")
        if not found or not (found[1] or len(flag.words) == 2):
            continue
        target = found[2] or found[4]
        label = Label.parse(target, build.project.current_package)
        if label and not label.is_recursive and build.project.has([label]):
            parts = [f"--{flag.name}={found[1]}", target] if found[1] else [target]
            split = build.typed.with_arguments(
                [*words_of(arguments[:index]), *parts, *words_of(arguments[index + 1 :])]
            )
            change = ReplaceArguments(tuple(build.typed.argv), tuple(split.argv))
            fix = Fix((change,), say("with-replaced", new=shlex.join(parts), old=shlex.join(flag.words)))
            yield Evidence(say("swallowed", name=flag.name), fix)


@once
def _documented(build: Build) -> list[tuple[Documented, list[Label]]]:
    commands = manuals.commands(build.project, build.invocation.command or "")[:2000]
    return [(command, labels) for command in commands if (labels := manuals.labels_of(build.project, command))]


def _from_manuals(build: Build) -> Iterator[Evidence]:
    wanted = _telling_flags(build.typed)
    same = {
        tuple(labels): command
        for command, labels in reversed(_documented(build))
        if _telling_flags(command.invocation) == wanted and (wanted or _fits_folder(build, labels))
    }
    shortest = sorted(same, key=_length)[:3]
    for labels in (labels for labels in shortest if build.project.has(labels)):
        if any(
            other != labels and _length(other) == _length(labels) and build.project.has(other) for other in shortest
        ):
            return  # No command is the shortest, so none is evidence.
        place, ending = f"{build.shown(same[labels].path)}:{same[labels].line}", " ".join(map(str, labels))
        yield Evidence(say("in-manual", place=place, targets=ending), adding(build.typed, labels))


def _length(labels: Sequence[Label]) -> tuple[int, int]:
    return len(labels), len("".join(map(str, labels)))


def _telling_flags(invocation: Invocation) -> set[str]:
    return {str(flag) for flag in invocation.flags if not _PERSONAL.fullmatch(flag.name)}


def _closest_documented(build: Build) -> list[tuple[Documented, list[Label]]]:
    given = _telling_flags(build.typed)
    found = [pair for pair in _documented(build) if given or _fits_folder(build, pair[1])]
    return sorted(found, key=lambda pair: (len(given ^ _telling_flags(pair[0].invocation)), _length(pair[1])))


def closest_manual(build: Build) -> str:
    """Cites a documented command that has most of the typed flags. It is a hint, and no evidence."""
    given = _telling_flags(build.typed)
    for command, labels in _closest_documented(build)[:3]:
        theirs = _telling_flags(command.invocation)
        if given != theirs and len(given & theirs) >= len(given ^ theirs) and all(map(build.project.declares, labels)):
            differences = [("with", theirs - given), ("without", given - theirs)]
            but = " and ".join(f"{word} {listing(sorted(flags))}" for word, flags in differences if flags)
            place = f"{build.shown(command.path)}:{command.line}"
            return say("like-manual", place=place, but=but, targets=" ".join(map(str, labels)))
    return ""


def _top_level(build: Build, rules: list[Rule]) -> list[Rule]:
    command = build.invocation.command
    if command == "run":
        return [rule for rule in rules if rule.is_program]
    return query.top_level(rules) if command == "build" else [rule for rule in rules if rule.is_test]


def _folder(build: Build) -> Label:
    return Label(f"{build.project.current_package}/...".lstrip("/"), "all")


@once
def _in_folder(build: Build) -> list[Label]:
    """What the command could mean in the subfolder where it was typed. Empty at the root."""
    here = build.project.current_package
    return [rule.label for rule in _top_level(build, build.project.rules_under(here))] if here else []


def _fits_folder(build: Build, labels: Sequence[Label]) -> bool:
    """Whoever stands in a subfolder that has targets does not mean those of another."""
    return all(map(_folder(build).covers, labels)) or not _in_folder(build)


def likely_targets(build: Build) -> list[Label]:
    build.project.unpack_rule_sets()
    in_manuals = (label for _, labels in _closest_documented(build)[:50] for label in labels)
    likely = [label for label in in_manuals if build.project.declares(label)]
    likely += _in_folder(build) or [rule.label for rule in _top_level(build, build.project.all_rules)]
    if not build.project.all_rules and build.invocation.command == "build":
        likely += build.project.declared_labels
    if not closest_manual(build):
        likely = list(filter(_folder(build).covers, likely)) or likely
    return list(dict.fromkeys(likely))[:_MOST_LISTED]
