"""A select() with no match, or with two."""

from __future__ import annotations

import re
import shlex

from bazelw.checks.finding import Finding
from bazelw.checks.platform import conditions, platforms
from bazelw.checks.platform.conditions import Condition
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing

_MOST_READ = 50
_MOST_SHOWN = 5
_LONE_LABEL = re.compile(r"(?:^|\s)((?:@@?[\w.~+-]*)?//[\w./+-]*:[\w./+=-]+)\s*$")
_OF_A_PLATFORM = re.compile(r"(?i)linux|darwin|mac|osx|windows|android|ios|x86|x64|k8|arm|aarch|wasm|cpu|os:")


def _listed(failure: Failure) -> list[Label]:
    """The conditions, which Bazel gives one to a line."""
    found = (_LONE_LABEL.search(line) for line in failure.output[: _MOST_READ + 3])
    return list(dict.fromkeys(filter(None, (Label.parse(match[1]) for match in found if match))))


def select_no_match(suspicion: Suspicion, source: Source) -> Finding | None:
    labels = _listed(suspicion.failure)
    is_about_platforms = bool(labels) and all(
        _OF_A_PLATFORM.search(f"{label.package}:{label.name}") for label in labels
    )
    otherwise = _cure_in_the_rule(suspicion.failure, source, is_about_platforms)
    facts = {"otherwise": f"Or {otherwise}"}
    if isinstance(source, SavedLog):
        branches = f"It has branches only for {listing(map(platforms.name_of, labels), _MOST_SHOWN)}."
        by_platform = f"{branches} Choose such a platform with --platforms, or the project's --config."
        return Finding(facts=facts, advice=[by_platform, facts["otherwise"]] if is_about_platforms else [])
    known = conditions.read(source, labels)
    if met := [label for label, condition in known.items() if condition.holds_under(source, source.options)]:
        reason = f"the command meets {platforms.short(met[0])}, so this is built as a tool or through a transition"
        return Finding([reason], advice=[f"Such a configuration has flags of its own, so {otherwise}"])
    checked = [platforms.described(source)] if any(condition.constraints for condition in known.values()) else []
    if not known:
        return Finding(checked, facts)
    rows = _table({label: _ways_to_meet(source, known[label]) for label in labels if label in known})
    lead = "conditions:" if len(rows) == len(labels) else f"{len(labels)} conditions, such as:"
    return Finding(checked, advice=[f"Meet one of its {lead}", *rows, facts["otherwise"]])


def _cure_in_the_rule(failure: Failure, source: Source, is_about_platforms: bool) -> str:
    owner = failure.owner
    if not owner.is_users:
        return f"use a version of {owner} that supports this configuration, or patch a branch into it."
    if is_about_platforms:
        return 'add a branch or "//conditions:default". To have this platform skip it, set target_compatible_with.'
    return 'give the select() a "//conditions:default" branch.'


def _table(ways: dict[Label, str]) -> list[str]:
    """Those that a --config meets come first."""
    shown = sorted(ways, key=lambda label: not ways[label].startswith("--config"))[:_MOST_SHOWN]
    width = max(len(platforms.short(label)) for label in shown)
    return [f"| {platforms.short(label):<{width}}  {ways[label]}" for label in shown]


def _ways_to_meet(build: Build, condition: Condition) -> str:
    configs = [flag for flag, options in platforms.with_each_config(build) if condition.holds_under(build, options)]
    needs = sorted(shlex.quote(str(setting)) for setting in condition.settings if not setting.given_by(build.options))
    if not Condition(constraints=condition.constraints).holds_under(build, build.options):
        fitting = platforms.having(build, condition.constraints)
        needs.append(
            f"--platforms={fitting[0]}" if fitting else f"(a platform with {listing(sorted(condition.constraints))})"
        )
    return ", or ".join([*configs[:2], " ".join(needs)])


def select_ambiguous(suspicion: Suspicion, source: Source) -> Finding | None:
    labels = _listed(suspicion.failure)
    known = conditions.read(source, labels) if isinstance(source, Build) else {}
    meanings = [known.get(label) or platforms.name_of(label) for label in labels]
    if len(labels) > 1 and len(set(meanings)) == 1:
        names = listing(map(platforms.short, labels))
        return Finding(
            advice=[f"{names} are aliases of one condition. Remove all but one of these keys from the select()."]
        )
    if isinstance(source, SavedLog):
        return Finding()
    return Finding([_why_it_holds(source, label, known[label]) for label in labels[:_MOST_SHOWN] if label in known])


def _why_it_holds(build: Build, label: Label, condition: Condition) -> str:
    reasons = []
    for setting in sorted(condition.settings, key=str):
        option = setting.given_by(build.options)
        reasons.append(f"{setting} ({build.origin(option)})" if option else f"{setting} (a default, or a transition)")
    reasons += [f"the platform's {name}" for name in sorted(condition.constraints)]
    return f"{platforms.short(label)} holds through {listing(reasons)}"
