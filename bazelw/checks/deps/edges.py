"""Whether a rule may depend on the one that has what it needs, and the edit that makes it so."""

from __future__ import annotations

from collections.abc import Sequence

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.planning import planned
from bazelw.checks.source import Build
from bazelw.checks.targets.owners import neighbours
from bazelw.model.change import Level
from bazelw.model.diagnosis import Note
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.plans import labels, rules

_PUBLIC = "//visibility:public"


def missing_edge(build: Build, user: Rule, owners: Sequence[Rule], further: Sequence[Rule] = ()) -> Finding:
    """Any of the `owners` has what the rule lacks. The `further` rules have what it would lack next."""
    owners = _usable(build, user, owners) or _usable(build, user, _aliases(build, owners)) or owners
    owner = owners[0]
    facts = {"owner": str(owner.label), "target": str(user.label)}
    deps = f"the deps of {user.label} ({build.shown(user.location)})"
    if len(owners) > 1:
        facts["owner"] = " or ".join(str(rule.label) for rule in owners[:3])
        return Finding(facts=facts, advice=[f"Add the one that you mean to {deps}."])
    if obstacle := _obstacle(build, user, owner):
        return Finding(facts=facts, notes=[Note("no edit", obstacle[0])], advice=[obstacle[1]])
    advice = [f'Add "{labels.as_written(owner.label, user.label.package)}" to {deps}.']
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


def _aliases(build: Build, owners: Sequence[Rule]) -> list[Rule]:
    """A private library is often offered under a public name."""
    nearby = {rule.label: rule for owner in owners for rule in neighbours(build, owner.label)}
    actuals = {owner.label for owner in owners}
    return [rule for rule in nearby.values() if rule.kind == "alias" and not actuals.isdisjoint(rule.inputs)]


def _usable(build: Build, user: Rule, owners: Sequence[Rule]) -> list[Rule]:
    barred = [*_hidden(build, user, owners), *_barred_as_test_only(build, user, owners)]
    return [owner for owner in owners if owner.label not in barred]


def _hidden(build: Build, user: Rule, owners: Sequence[Rule]) -> list[Label]:
    """Each question costs a call of Bazel, so it is put only where the rule does not show the answer."""
    doubtful = [
        owner.label
        for owner in owners
        if owner.location.path != user.location.path and _PUBLIC not in owner.strings("visibility")
    ]
    visible = relations.visible_to(build.client, user.label, doubtful)
    return [] if visible is None else [label for label in doubtful if label not in visible]


def _barred_as_test_only(build: Build, user: Rule, owners: Sequence[Rule]) -> list[Label]:
    # Bazel shows the attribute only where the rule sets it, and not where the package does.
    doubtful = [
        owner.label
        for owner in owners
        if owner.element.find("boolean[@name='testonly']") is not None
        or "default_testonly" in files.read_text(owner.location.path)
    ]
    if user.is_test or not doubtful:
        return []
    test_only = relations.for_tests_only(build.client, [user.label, *doubtful]) or []
    return [] if user.label in test_only else test_only


def _obstacle(build: Build, user: Rule, owner: Rule) -> tuple[str, str] | None:
    """Why no edit adds the dep, and what to do."""
    if not user.label.repo.is_main:
        return f"{user.label} is in another repository", f"Upgrade or patch {user.label.repo}, so that it has the dep."
    if chain := relations.path(build.client, [owner.label], user.label):
        cycle = " -> ".join(map(str, [user.label, *chain]))
        return f"the dep would make a cycle: {cycle}", "Move what both need into a library that each depends on."
    if _barred_as_test_only(build, user, [owner]):
        return f"{owner.label} is testonly", f"Keep test code out of {user.label}, or give it testonly = True as well."
    if not owner.label.repo.is_main and _hidden(build, user, [owner]):
        return f"{owner.label} is not visible to it", f"Use a public target of {owner.label.repo}, and its headers."
    return None


def _certain(build: Build, user: Rule, further: Sequence[Rule]) -> list[Rule]:
    """Those that it may depend on as they are."""
    usable = _usable(build, user, list({rule.label: rule for rule in further}.values()))
    return usable if relations.path(build.client, [rule.label for rule in usable], user.label) == [] else []
