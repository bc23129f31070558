"""From a failure to the edit that gives its rule all that the failed files import, in any language."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.deps import edges, flavours, gazelle, homes, index
from bazelw.deps.edges import Entry
from bazelw.deps.language import Evidence, Language, Need
from bazelw.model.change import Level
from bazelw.model.failure import Failure, Kind
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.probes.build import Build, once
from bazelw.project import git
from bazelw.system.words import listing

_MOST_NEEDS = 200
_MOST_LEVELS_OF_EXPORTS = 3


@dataclass(frozen=True)
class _Way:
    """What one need takes: `entries`, or else the `dead_end` that says why there are none."""

    need: Need
    providers: Sequence[Label] = ()
    entries: Sequence[Entry] = ()
    dead_end: Finding | None = None
    unlisted: Sequence[Label] = ()

    @property
    def is_plain(self) -> bool:
        return bool(self.entries) and not any(entry.hidden or entry.is_file for entry in self.entries)


def finding(build: Build, failure: Failure, language: Language) -> Finding | None:
    """None unless something that the failure reports is known to be lacking."""
    needs = _needs(build, language, failure)
    if not needs or (failure.target and not failure.target.repo.is_main):
        return None
    build.client.batch.each(lambda need: _load_packages(build, language, failure, need), needs)
    if not (user := _user(build, failure, needs[0])) or not user.label.repo.is_main:
        return None
    found = build.client.batch.each(lambda need: _way(build, language, user, need), needs)
    ways = [way for way in found if way and (way.need.evidence is not Evidence.IMPORTED or way.is_plain)]
    if all(way.need.evidence is Evidence.IMPORTED for way in ways):
        return None
    level = Level.SAFE_EDIT if language.IS_TRIED_WITH_REAL_RULES else Level.UNSAFE_EDIT
    result = _by_gazelle(build, user, ways, level)
    result = result or (_with_edit(build, ways, level) if any(way.entries for way in ways) else _without_edit(ways))
    subject = f"{user.label} {' '.join(way.need.name for way in ways)}"
    return dataclasses.replace(result.as_case(target=str(user.label)), location=user.location, subject=subject)


@once
def _needs(build: Build, language: Language, failure: Failure) -> list[Need]:
    first: dict[str, Need] = {}
    for need in language.needs(build, failure):
        first.setdefault(need.name, need)
    return list(first.values())[:_MOST_NEEDS]


def _load_packages(build: Build, language: Language, failure: Failure, need: Need) -> None:
    """One query for the rule that needs it and those that may have it."""
    own = index.labels_of(build, filter(None, [need.file]))
    build.project.load([failure.target, *own, *language.files(build, need)[: index.MOST_FILES]])


def _user(build: Build, failure: Failure, need: Need) -> Rule | None:
    """The rule whose source has the import. A dep on the test that showed it would leave other users broken."""
    project = build.project
    file = project.label_of(need.file) if need.file else None
    failed, listers = project.failed_rules(failure)[:1], project.rules_listing(file, ["srcs"])
    if not failed or any(rule.label == failed[0].label for rule in listers):
        return next(iter(failed), None)
    if len(listers) > 1:
        used = relations.reached_from(build.client, failed[0].label, [rule.label for rule in listers]) or []
        listers = [rule for rule in listers if rule.label in used]
    if len(listers) == 1:
        return listers[0]
    # A compiler's rule gets its sources in other ways too. A program that ran may be anybody's.
    is_of_program = failure.kind is Kind.TEST or failure.is_foreseen or failed[0].kind == "genrule"
    return None if need.file and is_of_program else failed[0]


def _way(build: Build, language: Language, user: Rule, need: Need) -> _Way | None:
    """None if the rule has it already, or if there is nothing to say."""
    found = index.providers(build, language, need, user)
    labels = [*(rule.label for rule in found.rules), *found.third_party.labels]
    if labels and any(label.may_be(had) for had in _had(build, user, need) for label in labels):
        return None
    if found.rules:
        rules = flavours.fitting(build, user, found.rules) if len(found.files) == 1 else found.rules
        way = _by_rules(build, user, need, rules)
    elif found.unlisted:
        way = _by_listing(build, user, need, found.unlisted)
    elif labels:
        options = [Entry(user, need.attribute, label, usage=found.third_party.usage) for label in labels]
        way = _Way(need, labels, options) if len(labels) == 1 else _several(build, need, options)
    elif found.files or found.doubt or need.evidence is not Evidence.REPORTED:
        return None
    else:
        return _Way(need, dead_end=Finding("nobody", {"cure": [say("check-spelling"), *found.third_party.how_to_lock]}))
    if found.doubt and way.entries:
        return _Way(need, way.providers, dead_end=edges.doubting(build, way.entries, found.doubt))
    return way


def _had(build: Build, user: Rule, need: Need) -> set[Label]:
    """Where no tool has said that it is missing, what the rule's deps pass on counts too."""
    had = {user.label, *user.labels("deps"), *user.labels("embed"), *user.labels(need.attribute)}
    level = had if need.evidence is Evidence.IMPORTED else set()
    for _ in range(_MOST_LEVELS_OF_EXPORTS):
        own = [label for label in level if label.repo.is_main]
        build.project.load(own)
        rules = filter(None, map(build.project.rule, own))
        level = {label for rule in rules for label in (rule.inputs if rule.kind == "alias" else rule.labels("exports"))}
        had = had | level
    return had


def _by_rules(build: Build, user: Rule, need: Need, rules: Sequence[Rule]) -> _Way:
    owners = edges.candidates(build, user, rules)
    if len(owners) > 1:
        return _several(build, need, edges.options_among(build, user, owners, need.attribute))
    if barred := edges.refusal(build, user, owners[0]):
        return _Way(need, [owners[0].label], dead_end=barred)
    return _Way(need, [owners[0].label], [edges.entry_for(build, user, owners[0], need.attribute)])


def _several(build: Build, need: Need, options: Sequence[Entry]) -> _Way:
    return _Way(need, [option.label for option in options], dead_end=edges.choosing(build, options).as_case("several"))


def _by_listing(build: Build, user: Rule, need: Need, unlisted: Sequence[Label]) -> _Way:
    file = unlisted[0]
    is_evident = len(unlisted) == 1 and not git.ignores(build.root, file.path)
    if not (home := homes.home_of(build, file, user) if is_evident else None):
        facts = {"file": listing(each.path for each in unlisted), "cure": [say("give-it-a-rule", target=user.label)]}
        return _Way(need, dead_end=Finding("unlisted", facts), unlisted=unlisted)
    entries = [Entry(home, "srcs", file, is_file=True)]
    if home.label not in _had(build, user, need):
        edge = _by_rules(build, user, need, [home])
        if not edge.entries:
            return edge
        entries += edge.entries
    return _Way(need, entries=entries)


def _by_gazelle(build: Build, user: Rule, ways: Sequence[_Way], level: Level) -> Finding | None:
    """Gazelle does not look at visibility, cycles or use_repo, so what is known of a label here still holds."""
    if any(way.dead_end and not way.dead_end.case for way in ways):
        return None
    folders = sorted({os.path.dirname(file.path) for way in ways for file in way.unlisted})
    if not (proposal := gazelle.proposal(build, user, folders)):
        return None
    known = {entry.label: entry for way in ways for entry in way.entries if entry.rule.label == user.label}
    visible = {"", *build.graph.root.visible_names()} if build.graph else None
    gained = {label for _, label in proposal.gains}
    # Its other gains can concern the failure only where it resolves some import otherwise.
    agrees = all(any(entry.label in gained for entry in way.entries) for way in ways)
    had = {label.whole_package for label in user.labels("deps")}

    def is_its_own_answer(attribute: str, label: Label) -> bool:
        is_known_repository = visible is None or label.repo.name in visible
        return not agrees and attribute != "srcs" and is_known_repository and label.whole_package not in had

    entries = [
        known.get(label) or Entry(user, attribute, label)
        for attribute, label in proposal.gains
        if label in known or is_its_own_answer(attribute, label)
    ]
    if not entries:
        return None
    entries += [entry for way in ways for entry in way.entries if entry.rule.label != user.label]
    found = edges.adding(build, entries, level, proposal.new_files).as_case(gazelle=str(proposal.target))
    if entries[0].is_file:
        return found.as_case("unlisted", name=ways[0].need.name, file=entries[0].label.path)
    providers = listing(str(entry.label) for entry in entries if not entry.is_file)
    return found.as_case(name=listing(way.need.name for way in ways), provider=providers)


def _with_edit(build: Build, ways: Sequence[_Way], level: Level) -> Finding:
    mended = [way for way in ways if way.entries]
    entries = {(entry.rule.label, entry.label): entry for way in mended for entry in way.entries}
    found = edges.adding(build, list(entries.values()), level)
    if mended[0].providers:
        by_deps = [way for way in mended if way.providers]
        providers = listing(str(way.providers[0]) for way in by_deps)
        return found.as_case(name=listing(way.need.name for way in by_deps), provider=providers)
    return found.as_case("unlisted", name=mended[0].need.name, file=mended[0].entries[0].label.path)


def _without_edit(ways: Sequence[_Way]) -> Finding:
    """It speaks of one need. The others come up once that is mended."""
    way = ways[0]
    assert way.dead_end
    separator = " and " if way.dead_end.case == "several" else " or "
    return way.dead_end.as_case(name=way.need.name, provider=separator.join(map(str, way.providers[:6])))
