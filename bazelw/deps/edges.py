"""Whether a rule may depend on the one that has what it needs, and the edit that makes it so."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bazelw.bazel import relations, visibility
from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.deps.homes import STAND_IN
from bazelw.model.change import Level
from bazelw.model.diagnosis import Note
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.probes import platforms
from bazelw.probes.build import Build
from bazelw.project.edit.draft import Draft
from bazelw.project.module_file import Usage
from bazelw.project.plan import Plan
from bazelw.project.plans import dependencies, rules
from bazelw.system.words import listing

_MOST_CHOICES = 6
_ATTRIBUTES_BY_KIND = {"rust_proc_macro": "proc_macro_deps"}


@dataclass(frozen=True)
class Entry:
    """One more label or file for a list of a rule.

    `hidden` is the provider, if the rule cannot see it yet. `usage` is the extension whose `use_repo` lacks it.
    """

    rule: Rule
    attribute: str
    label: Label
    is_file: bool = False
    hidden: Rule | None = None
    usage: Usage | None = None

    @property
    def text(self) -> str:
        return self.label.name if self.is_file else self.label.written_in(self.rule.label.package)

    @property
    def visibility(self) -> str:
        return f"//{self.rule.label.package}:__pkg__"

    def add_to(self, draft: Draft) -> None:
        rules.add_to_rule(draft, self.rule, self.attribute, self.text)
        if self.hidden:
            rules.show_rule(draft, self.hidden.location.path, self.hidden.label.name, self.visibility)
        if self.usage:
            dependencies.import_repository(draft, self.usage, self.label.repo.name)


def entry_for(build: Build, user: Rule, owner: Rule, attribute: str = "deps") -> Entry:
    hidden = next(iter(_hidden(build, user, [owner])), None)
    return Entry(user, _ATTRIBUTES_BY_KIND.get(owner.kind, attribute), owner.label, hidden=hidden)


def adding(
    build: Build, entries: Sequence[Entry], level: Level = Level.SAFE_EDIT, new_files: Mapping[str, str] | None = None
) -> Finding:
    """The edit that adds them all, with the fact `cure` for doing it by hand."""

    def plan_edits(draft: Draft) -> None:
        for entry in entries:
            entry.add_to(draft)
        for path, text in (new_files or {}).items():
            draft.change_text(path, lambda _, data: data, text.encode())

    plan, first = build.project.plan(plan_edits), entries[0]
    alike = [entry for entry in entries if (entry.rule.label, entry.attribute) == (first.rule.label, first.attribute)]
    names = listing(entry.text if entry.is_file else str(entry.label) for entry in alike)
    summary = say("with-entries", entries=names, attribute=first.attribute, rule=first.rule.label)
    notes = [Note("note", say("hidden", provider=entry.label)) for entry in entries if entry.hidden]
    fix = plan.fix(summary, Level.UNSAFE_EDIT if notes else level)
    return Finding(facts={"cure": by_hand(build, entries)}, fix=fix, notes=[*notes, *plan.notes])


def by_hand(build: Build, entries: Sequence[Entry]) -> list[str]:
    lines = []
    for entry in entries:
        target, place = entry.rule.label, build.shown(entry.rule.location)
        lines.append(say("add-entry", entry=entry.text, attribute=entry.attribute, target=target, place=place))
        if entry.hidden:
            lines.append(say("widen-visibility", entry=entry.visibility, place=build.shown(entry.hidden.location)))
        if entry.usage:
            lines.append(say("import-repository", name=entry.label.repo.name, extension=entry.usage.variable))
    return lines


def choosing(build: Build, options: Sequence[Entry]) -> Finding:
    """Any one of them would do, and only the author knows which is meant."""
    user = options[0].rule
    cure = say("add-one-dep", attribute=options[0].attribute, target=user.label, place=build.shown(user.location))
    fixes = (adding(build, [option], Level.UNSAFE_EDIT).fix for option in options[:_MOST_CHOICES])
    return Finding(facts={"cure": [cure]}, choices=list(filter(None, fixes)))


def missing_edge(
    build: Build,
    user: Rule,
    owners: Sequence[Rule],
    further: Sequence[Rule] = (),
    doubt: str = "",
) -> Finding:
    """Any of the `owners` has what the rule lacks. The `further` rules have what it would lack next.

    `doubt` says why there may be other owners, and then there is no edit.
    The facts are `target`, `provider` and `cure`.
    """
    owners = candidates(build, user, owners)
    facts = {"target": str(user.label), "provider": " or ".join(str(rule.label) for rule in owners[:3])}
    if len(owners) > 1:
        return choosing(build, options_among(build, user, owners)).as_case(**facts)
    if barred := refusal(build, user, owners[0]):
        return barred.as_case(**facts)
    others = [rule for rule in _certain(build, user, further) if rule.label != owners[0].label]
    entries = [entry_for(build, user, rule) for rule in (owners[0], *others)]
    return (doubting(build, entries[:1], doubt) if doubt else adding(build, entries)).as_case(**facts)


def doubting(build: Build, entries: Sequence[Entry], doubt: str) -> Finding:
    return Finding(facts={"cure": by_hand(build, entries)}, notes=Plan(refusal=doubt).notes)


def options_among(build: Build, user: Rule, owners: Sequence[Rule], attribute: str = "deps") -> list[Entry]:
    return [entry_for(build, user, owner, attribute) for owner in owners]


def refusal(build: Build, user: Rule, owner: Rule) -> Finding | None:
    """If the rule may not depend on the owner: why, and the fact `cure`."""
    found = _obstacle(build, user, owner)
    return Finding(facts={"cure": [found[1]]}, notes=Plan(refusal=found[0]).notes) if found else None


def is_lacking_and_free(build: Build, user: Rule, owner: Rule) -> bool:
    """Whether it does not depend on the owner at all, and may."""
    if owner.label in (user.label, *user.inputs):
        return False
    return relations.reached_from(build.client, user.label, [owner.label]) == [] and bool(
        _certain(build, user, [owner])
    )


def candidates(build: Build, user: Rule, owners: Sequence[Rule]) -> Sequence[Rule]:
    """That one of several is hidden does not make another the right one: the hidden one may be the real library."""
    allowed = [owner for owner in owners if owner.label not in _barred_as_test_only(user, owners)]
    fronts = _usable(build, user, [*allowed, *_aliases(build, _hidden(build, user, allowed))])
    # One for tests alone is set aside only in favour of a library that is ready for use, and is no stand-in itself.
    is_real_at_hand = any(not STAND_IN.search(str(front.label)) for front in fronts)
    others = _hidden(build, user, allowed) if is_real_at_hand else [owner for owner in owners if owner not in fronts]
    behind = {label for front in fronts if front.kind == "alias" for label in front.inputs}
    return [*fronts, *(owner for owner in others if owner.label not in behind)]


def _aliases(build: Build, owners: Sequence[Rule]) -> list[Rule]:
    """A private library is often offered under a public name."""
    tops = [Label("", "all", owner.label.repo) for owner in owners if not owner.label.repo.is_main]
    places = [*(owner.label for owner in owners), *tops]
    nearby = {rule.label: rule for place in places for rule in build.project.rules_beside(place)}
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
    if lacking := _unmet_constraints(build, owner):
        return say("is-incompatible", constraints=listing(lacking), **facts), say("select-the-dep", **facts)
    if not owner.label.repo.is_main and _hidden(build, user, [owner]):
        return say("not-visible", **facts), say("use-public-target", repository=owner.label.repo)
    return None


def _unmet_constraints(build: Build, owner: Rule) -> list[str]:
    """A query gives all the branches of a select() at once, so there the proof has to tell."""
    constraints = filter(platforms.is_standard, owner.labels("target_compatible_with"))
    needed = set(map(platforms.name_of, constraints))
    present = platforms.constraints_under(build, build.options) if needed and ":incompatible" not in needed else None
    return [] if present is None else sorted(needed - present)


def _certain(build: Build, user: Rule, further: Sequence[Rule]) -> list[Rule]:
    """Those that it may depend on as they are."""
    usable = _usable(build, user, list({rule.label: rule for rule in further}.values()))
    return usable if relations.path(build.client, [rule.label for rule in usable], user.label) == [] else []
