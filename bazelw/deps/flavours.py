"""Which of several rules that build one file, such as `bytes` and `bytes-android`, a rule is meant to use."""

from __future__ import annotations

from collections.abc import Collection, Sequence

from bazelw.bazel.query import Rule
from bazelw.model.label import Label
from bazelw.probes.build import Build


def fitting(build: Build, user: Rule, rules: Sequence[Rule]) -> Sequence[Rule]:
    """All of them, unless the user and its deps have such twins too, and all are of one flavour."""
    if len(rules) == 1:
        return rules
    base = min((rule.label.name for rule in rules), key=len)
    by_ending = {rule.label.name.removeprefix(base): rule for rule in rules if rule.label.name.startswith(base)}
    if len(by_ending) < len(rules):
        return [rule for rule in rules if rule.kind.partition("_")[0] == user.kind.partition("_")[0]] or rules
    witnesses = [label for label in (user.label, *user.labels("deps")) if label.repo.is_main]
    build.project.load(witnesses)
    endings = {ending for label in witnesses for ending in _endings_of(build, label, by_ending)}
    return [by_ending[endings.pop()]] if len(endings) == 1 else rules


def _endings_of(build: Build, label: Label, endings: Collection[str]) -> list[str]:
    """Its own, if it has a twin with another."""
    names = {rule.label.name for rule in build.project.rules_beside(label)} - {label.name}
    own = (ending for ending in endings if label.name.endswith(ending))
    return [ending for ending in own if any(label.name.removesuffix(ending) + other in names for other in endings)]
