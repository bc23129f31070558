"""Whether a rule may depend on the one that has what it needs, and the edit that makes it so."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from bazelw.bazel import relations, visibility
from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.model.change import Level
from bazelw.model.diagnosis import Note
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.probes.build import Build
from bazelw.project.edit.draft import Draft
from bazelw.project.plan import Plan
from bazelw.project.plans import rules
from bazelw.system.words import listing

_STAND_IN = re.compile(r"(?i)fake|mock|stub|dummy")


def missing_edge(
    build: Build, user: Rule, owners: Sequence[Rule], further: Sequence[Rule] = (), doubt: str = ""
) -> Finding:
    """Any of the `owners` has what the rule lacks. The `further` rules have what it would lack next.

    `doubt` says why there may be other owners, and then there is no edit.
    The facts are `target`, `provider` and `cure`.
    """
    owners = _candidates(build, user, owners)
    owner, place = owners[0], build.shown(user.location)
    found = Finding(facts={"target": str(user.label), "provider": " or ".join(str(rule.label) for rule in owners[:3])})
    if len(owners) > 1:
        return found.as_case(cure=say("add-one-dep", target=user.label, place=place))
    if obstacle := _obstacle(build, user, owner):
        return replace(found.as_case(cure=obstacle[1]), notes=Plan(refusal=obstacle[0]).notes)
    cure = [say("add-dep", dep=owner.label.written_in(user.label.package), target=user.label, place=place)]
    if doubt:
        return replace(found.as_case(cure=cure), notes=Plan(refusal=doubt).notes)
    is_hidden, entry = bool(_hidden(build, user, [owner])), f"//{user.label.package}:__pkg__"
    added = [owner, *(rule for rule in _certain(build, user, further) if rule.label != owner.label)]

    def plan_edits(draft: Draft) -> None:
        for rule in added:
            add_dep(draft, user, rule.label)
        if is_hidden:
            rules.show_rule(draft, owner.location.path, owner.label.name, entry)

    plan, notes = build.project.plan(plan_edits), []
    if is_hidden:
        cure.append(say("widen-visibility", entry=entry, place=build.shown(owner.location)))
        notes.append(Note("note", say("hidden", provider=owner.label)))
    summary = say("with-entries", entries=listing(str(rule.label) for rule in added), attribute="deps", rule=user.label)
    fix = plan.fix(summary, Level.UNSAFE_EDIT if is_hidden else Level.SAFE_EDIT)
    return replace(found.as_case(cure=cure), notes=[*notes, *plan.notes], fix=fix)


def add_dep(draft: Draft, user: Rule, label: Label) -> None:
    value = label.written_in(user.label.package)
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
    allowed = [owner for owner in owners if owner.label not in _barred_as_test_only(user, owners)]
    fronts = _usable(build, user, [*allowed, *_aliases(build, _hidden(build, user, allowed))])
    # One for tests alone is set aside only in favour of a library that is ready for use, and is no stand-in itself.
    is_real_at_hand = any(not _STAND_IN.search(str(front.label)) for front in fronts)
    others = _hidden(build, user, allowed) if is_real_at_hand else [owner for owner in owners if owner not in fronts]
    behind = {label for front in fronts if front.kind == "alias" for label in front.inputs}
    return [*fronts, *(owner for owner in others if owner.label not in behind)]


def _aliases(build: Build, owners: Sequence[Rule]) -> list[Rule]:
    """A private library is often offered under a public name."""
    nearby = {rule.label: rule for owner in owners for rule in build.project.rules_beside(owner.label)}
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
    facts = {"target": user.label, "provider": owner.label, "repository": user.label.repo}
    if not user.label.repo.is_main:
        return say("in-other-repository", **facts), say("patch-in-dep", **facts)
    if chain := relations.path(build.client, [owner.label], user.label):
        return say("would-cycle", ring=" -> ".join(map(str, [user.label, *chain]))), say("move-what-both-need")
    if _barred_as_test_only(user, [owner]):
        return say("is-testonly", **facts), say("keep-tests-out", **facts)
    if not owner.label.repo.is_main and _hidden(build, user, [owner]):
        return say("not-visible", **facts), say("use-public-target", repository=owner.label.repo)
    return None


def _certain(build: Build, user: Rule, further: Sequence[Rule]) -> list[Rule]:
    """Those that it may depend on as they are."""
    usable = _usable(build, user, list({rule.label: rule for rule in further}.values()))
    return usable if relations.path(build.client, [rule.label for rule in usable], user.label) == [] else []
