"""Whether a rule may depend on the one that has what it needs, and the edit that makes it so."""

from __future__ import annotations

from collections.abc import Sequence

from bazelw.bazel import relations, visibility
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.planning import planned
from bazelw.checks.source import Build
from bazelw.checks.targets.owners import neighbours
from bazelw.model.change import Level
from bazelw.model.diagnosis import Note
from bazelw.model.label import Label
from bazelw.system.words import listing
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.plans import labels, rules


def missing_edge(
    build: Build, user: Rule, owners: Sequence[Rule], further: Sequence[Rule] = (), doubt: str = ""
) -> Finding:
    """Any of the `owners` has what the rule lacks. The `further` rules have what it would lack next.

    `doubt` says why there may be other owners, and then there is no edit.
    """
    owners = _candidates(build, user, owners)
    owner = owners[0]
    facts = {"owner": str(owner.label), "target": str(user.label)}
    deps = f"the deps of {user.label} ({build.shown(user.location)})"
    if len(owners) > 1:
        facts["owner"] = " or ".join(str(rule.label) for rule in owners[:3])
        return Finding(facts=facts, advice=[f"Add the one that you mean to {deps}."])
    if obstacle := _obstacle(build, user, owner):
        return Finding(facts=facts, notes=[Note("no edit", obstacle[0])], advice=[obstacle[1]])
    advice = [f'Add "{labels.as_written(owner.label, user.label.package)}" to {deps}.']
    if doubt:
        return Finding(facts=facts, notes=[Note("no edit", doubt)], advice=advice)
    is_hidden = bool(_hidden(build, user, [owner]))
    entry = f"//{user.label.package}:__pkg__"
    if is_hidden:
        advice.append(f'If its owners agree, add "{entry}" to its visibility ({build.shown(owner.location)}).')
    added = [owner, *(rule for rule in _certain(build, user, further) if rule.label != owner.label)]

    def plan_edits(draft: Draft) -> None:
        for rule in added:
            add_dep(draft, user, rule.label)
        if is_hidden:
            rules.show_rule(draft, owner.location.path, owner.label.name, entry)

    plan = planned(build, plan_edits)
    summary = f"with {listing(str(rule.label) for rule in added)} in the deps of {user.label}"
    notes = (
        [Note("note", f"{owner.label} is not visible to it, which is for its owners to decide")] if is_hidden else []
    )
    fix = plan.fix(summary, Level.UNSAFE_EDIT if is_hidden else Level.SAFE_EDIT)
    return Finding(facts=facts, advice=advice, notes=[*notes, *plan.notes], fix=fix)


def add_dep(draft: Draft, user: Rule, label: Label) -> None:
    value = labels.as_written(label, user.label.package)
    rules.add_to_rule(draft, user.location.path, user.label.name, user.kind, "deps", value)


def is_lacking_and_free(build: Build, user: Rule, owner: Rule) -> bool:
    """Whether it does not depend on the owner at all, and may."""
    if owner.label in (user.label, *user.inputs):
        return False
    return relations.reached_from(build.client, user.label, [owner.label]) == [] and bool(
        _certain(build, user, [owner])
    )


def _candidates(build: Build, user: Rule, owners: Sequence[Rule]) -> Sequence[Rule]:
    """That one of several is hidden does not make another the right one: the hidden one may be the real library."""
    owners = [owner for owner in owners if owner.label not in _barred_as_test_only(user, owners)] or owners
    fronts = _usable(build, user, [*owners, *_aliases(build, _hidden(build, user, owners))])
    behind = {label for front in fronts for label in front.inputs}
    return [*fronts, *(owner for owner in _hidden(build, user, owners) if owner.label not in behind)] or owners


def _aliases(build: Build, owners: Sequence[Rule]) -> list[Rule]:
    """A private library is often offered under a public name."""
    nearby = {rule.label: rule for owner in owners for rule in neighbours(build, owner.label)}
    actuals = {owner.label for owner in owners}
    return [rule for rule in nearby.values() if rule.kind == "alias" and not actuals.isdisjoint(rule.inputs)]


def _usable(build: Build, user: Rule, owners: Sequence[Rule]) -> list[Rule]:
    barred = [*(owner.label for owner in _hidden(build, user, owners)), *_barred_as_test_only(user, owners)]
    return [owner for owner in owners if owner.label not in barred]


def _hidden(build: Build, user: Rule, owners: Sequence[Rule]) -> list[Rule]:
    if not user.label.repo.is_main:
        return []
    return [owner for owner in owners if not visibility.is_visible(build.client, owner, user.label.package)]


def _barred_as_test_only(user: Rule, owners: Sequence[Rule]) -> list[Label]:
    return [] if user.is_for_tests_only else [owner.label for owner in owners if owner.is_for_tests_only]


def _obstacle(build: Build, user: Rule, owner: Rule) -> tuple[str, str] | None:
    """Why no edit adds the dep, and what to do."""
    if not user.label.repo.is_main:
        return f"{user.label} is in another repository", f"Upgrade or patch {user.label.repo}, so that it has the dep."
    if chain := relations.path(build.client, [owner.label], user.label):
        cycle = " -> ".join(map(str, [user.label, *chain]))
        return f"the dep would make a cycle: {cycle}", "Move what both need into a library that each depends on."
    if _barred_as_test_only(user, [owner]):
        return f"{owner.label} is testonly", f"Keep test code out of {user.label}, or give it testonly = True as well."
    if not owner.label.repo.is_main and _hidden(build, user, [owner]):
        return f"{owner.label} is not visible to it", f"Use a public target of {owner.label.repo}, and its headers."
    return None


def _certain(build: Build, user: Rule, further: Sequence[Rule]) -> list[Rule]:
    """Those that it may depend on as they are."""
    usable = _usable(build, user, list({rule.label: rule for rule in further}.values()))
    return usable if relations.path(build.client, [rule.label for rule in usable], user.label) == [] else []
