"""A header that the compiler does not find, or may not use, although the workspace has it."""

from __future__ import annotations

import dataclasses
import os
import re

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.checks.deps import edges, header_owners
from bazelw.checks.deps.header_owners import PUBLIC
from bazelw.checks.finding import Finding
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source, needs_build
from bazelw.checks.targets import graph, owners
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.plans import rules

_INCLUDER = re.compile(r"(\S+?):\d+:(?:\d+:)? (?:fatal )?error: ")
_MOST_FURTHER_HEADERS = 12


@needs_build
def header_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    header, includer = suspicion.captured["header"], _includer(suspicion, build)
    _load_packages(suspicion, build, includer)
    offers = header_owners.offers(build, header, includer)
    user = _user(suspicion, build, includer) if offers else None
    if not user:
        return _private_header(suspicion, build, includer)
    if any(offer.rule.label in (user.label, *user.inputs) for offer in offers):
        return None
    if offers[0].is_spelled_right:
        further = _lacking_too(build, user, includer, header)
        return edges.missing_edge(build, user, [offer.rule for offer in offers], further, offers[0].doubt)
    finding = edges.missing_edge(build, user, [offer.rule for offer in offers])
    spelling = f'Include it by its path from the root: #include "{header_owners.path_of(offers[0].file)}"'
    return dataclasses.replace(finding, advice=[*finding.advice, spelling], fix=None)


@needs_build
def header_in_no_rule(suspicion: Suspicion, build: Build) -> Finding | None:
    includer = _includer(suspicion, build)
    _load_packages(suspicion, build, includer)
    file = _plain_file(build, suspicion.captured["header"], includer)
    user = _user(suspicion, build, includer) if file and _is_in_no_library(build, file) else None
    if not file or not user or file in user.inputs:
        return None
    facts = {"header": header_owners.path_of(file), "target": str(user.label)}
    others = (_plain_file(build, header, includer) for header in header_owners.unconditional_includes(includer))
    unlisted = [
        other
        for other in dict.fromkeys([file, *others])
        if other and other.package == file.package and other not in user.inputs and _is_in_no_library(build, other)
    ]
    homes = {other: home for other in unlisted if (home := _home_of(build, other, user, includer))}
    if file not in homes:
        advice = (
            f'Add "{file.name}" to the hdrs of a library in //{file.package}, and that to the deps of {user.label}.'
        )
        return Finding(facts=facts, advice=[advice])

    def plan_edits(draft: Draft) -> None:
        for header, (rule, attribute) in homes.items():
            rules.add_to_rule(draft, rule.location.path, rule.label.name, rule.kind, attribute, header.name)
            if edges.is_lacking_and_free(build, user, rule):
                edges.add_dep(draft, user, rule.label)

    (rule, attribute), plan = homes[file], planned(build, plan_edits)
    return Finding(
        facts=facts,
        advice=[f'Add "{file.name}" to the {attribute} of {rule.label} ({build.shown(rule.location)}).'],
        notes=plan.notes,
        fix=plan.fix(f"with {file.name} in the {attribute} of {rule.label}"),
    )


def in_whose_rule(suspicion: Suspicion, source: Source) -> Finding | None:
    """The rule of a dependency is not the user's to edit."""
    owner = suspicion.failure.owner
    if owner.is_users:
        return Finding()
    return Finding(advice=[f"The fault is in {owner}. Upgrade that dependency, or patch the header into its hdrs."])


def _load_packages(suspicion: Suspicion, build: Build, includer: str) -> None:
    """One question for all that the checks will want, if the header is a file of the workspace."""
    if first := _plain_file(build, suspicion.captured["header"], includer):
        others = header_owners.unconditional_includes(includer)[:_MOST_FURTHER_HEADERS]
        files = [first, *(_plain_file(build, header, includer) for header in others)]
        owners.load(build, [*files, suspicion.failure.target, owners.label_of(build, includer)])


def _includer(suspicion: Suspicion, build: Build) -> str:
    """The path of the file that has the #include. Bazel's own check of inclusions does not name it."""
    found = _INCLUDER.match(suspicion.evidence)
    return os.path.normpath(os.path.join(build.root, found[1] if found else "-"))


def _user(suspicion: Suspicion, build: Build, includer: str) -> Rule | None:
    """The rule that must have the dep: the one that failed, unless the #include is in another rule's header."""
    failed = next(iter(graph.failed_rules(build, suspicion.failure)), None)
    if not failed or includer.startswith(f"{build.root}/external/"):
        return None
    if not os.path.isfile(includer) or owners.label_of(build, includer) in failed.inputs:
        return failed
    listing = owners.of_file(build, includer, (*PUBLIC, "srcs"))
    return listing[0] if len(listing) == 1 else failed


def _lacking_too(build: Build, user: Rule, includer: str, first: str) -> list[Rule]:
    """The compiler stops at the first header that it cannot find. Adding the others now saves a build for each."""
    headers = [header for header in header_owners.unconditional_includes(includer) if header != first]
    files = [file for header in headers if (file := _plain_file(build, header, includer)) and file not in user.inputs]
    listings = [owners.listing_it(build, file, PUBLIC) for file in files[:_MOST_FURTHER_HEADERS]]
    found = [listing[0] for listing in listings if len(listing) == 1 and listing[0].label not in user.inputs]
    reached = relations.reached_from(build.client, user.label, {rule.label for rule in found})
    return [] if reached is None else [rule for rule in found if rule.label not in reached]


def _private_header(suspicion: Suspicion, build: Build, includer: str) -> Finding | None:
    file = _plain_file(build, suspicion.captured["header"], includer)
    holders = [rule for rule in owners.listing_it(build, file, ("srcs",)) if _is_library(rule)] if file else []
    user = _user(suspicion, build, includer) if holders else None
    if not user or holders[0].label in (user.label, *user.inputs):
        return None
    owner = holders[0]
    advice = [
        f"It is private to {owner.label}, whose srcs have it ({build.shown(owner.location)}). If others may use it, "
        f"move it to hdrs, and add the library to the deps of {user.label} ({build.shown(user.location)})."
    ]
    return Finding(facts={"owner": str(owner.label), "target": str(user.label)}, advice=advice)


def _plain_file(build: Build, header: str, includer: str) -> Label | None:
    path = header_owners.plain_path(build, header, includer)
    return owners.label_of(build, path) if path else None


def _is_library(rule: Rule) -> bool:
    return rule.kind.endswith(("_library", "_import"))


def _is_in_no_library(build: Build, file: Label) -> bool:
    is_known = bool(owners.neighbours(build, file))
    return is_known and not any(map(_is_library, owners.listing_it(build, file, (*PUBLIC, "srcs"))))


def _home_of(build: Build, header: Label, user: Rule, includer: str) -> tuple[Rule, str] | None:
    """The library that has the source of the same name, or else the rule that includes it. With the attribute."""
    stem = os.path.splitext(header.name)[0]
    libraries = [
        rule
        for rule in owners.neighbours(build, header)
        if _is_library(rule) and any(os.path.splitext(source.name)[0] == stem for source in rule.labels("srcs"))
    ]
    if len(libraries) == 1:
        return libraries[0], "hdrs"
    if (user.label.repo, user.label.package) != (header.repo, header.package):
        return None
    return user, "hdrs" if owners.label_of(build, includer) in user.labels("hdrs") else "srcs"
