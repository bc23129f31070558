"""Another release of a dependency: the edits to try, and how to say it where there are none."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph, registries
from bazelw.checks.modules import party as parties
from bazelw.checks.modules.party import Party
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source
from bazelw.model.change import Fix, Level
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Location
from bazelw.model.owner import Owner
from bazelw.system.words import listing
from bazelw.workspace.plans import dependencies
from bazelw.workspace.registries import is_prerelease, suits_bazel

_MOST_LISTED = 5
_STRIDES = 4


@dataclass(frozen=True)
class Cure:
    """`fixes` are to be tried in turn.

    A patch shows only the first, and takes the place of the advice. So `tries` names the releases of all, and
    `other_ways` keeps the advice that no fix carries out.
    """

    advice: Sequence[str] = ()
    fixes: Sequence[Fix] = ()
    tries: Sequence[str] = ()
    checked: Sequence[str] = ()
    other_ways: Sequence[str] = ()

    @classmethod
    def saying(cls, *advice: str) -> Cure:
        return cls(advice, other_ways=advice)

    def or_else(self, other: Cure) -> Cure:
        advice = list(other.advice)
        if self.advice and advice:
            advice[0] = f"Or {_continued(advice[0])}"
        return Cure(
            [*self.advice, *advice],
            [*self.fixes, *other.fixes],
            [*self.tries, *other.tries],
            [*self.checked, *other.checked],
            [*self.other_ways, *other.other_ways],
        )

    def finding(
        self, facts: Mapping[str, str], rows: Mapping[str, str], subject: str = "", location: Location | None = None
    ) -> Finding:
        """`rows` are notes by their labels. Empty ones are left out."""
        tries = "; then ".join(self.tries) if len(self.fixes) > 1 else ""
        other_way = self.other_ways[0] if self.fixes and self.other_ways else ""
        return Finding(
            checked=self.checked,
            facts=facts,
            notes=[
                Note(label, text)
                for label, text in {**rows, "tries": tries, "or": _continued(other_way)}.items()
                if text
            ],
            advice=self.advice,
            fix=self.fixes[0] if self.fixes else None,
            alternatives=self.fixes[1:],
            location=location,
            subject=subject,
        )


OLDER_BAZEL = Cure.saying("Stay on an older Bazel, by naming it in .bazelversion.")
NEWER_BAZEL = Cure.saying("Move to a newer Bazel, by naming it in .bazelversion.")


def _continued(sentence: str) -> str:
    return sentence[:1].lower() + sentence[1:]


def with_other_releases(finding: Finding, owner: Owner, source: Source, is_too_new: bool = False) -> Finding:
    """For a remedy that knows a dependency not to fit Bazel: adds who asked for it, and the releases to try."""
    if not isinstance(source, Build) or owner.is_users:
        return finding
    party = parties.party_of(owner, source)
    releases = downgrade(party, source) if is_too_new else upgrade(party, source)
    cure = releases.or_else(NEWER_BAZEL if is_too_new else OLDER_BAZEL)
    rows = {"version": party.release if party.version else "", "asked by": parties.origin(party, source)}
    found = cure.finding({}, rows, party.name)
    notes = [*finding.notes, *found.notes]
    return dataclasses.replace(finding, notes=notes, fix=found.fix, alternatives=found.alternatives, subject=party.name)


def upgrade(party: Party, source: Source) -> Cure:
    start = f"Try a newer release of {party.name}"
    if not isinstance(source, Build):
        how = ", through a bazel_dep in your own MODULE.bazel" if party.is_module else ""
        return Cure.saying(f"{start}{how}.")
    if not party.module:
        return Cure.saying(start + _where_declared(party, source))
    if replaced := _replaced(party, source):
        return Cure.saying(f"{start}: {replaced}.")
    versions = candidates(source, party.name, registries(source).newer(party.name, party.version), party.version)
    if versions:
        return selecting(source, party.name, versions, start)
    if registries(source).lists_all(party.name):
        return Cure(checked=[f"the registry has no newer {party.name} for this Bazel"])
    search = "" if source.allows_unsafe_edits else " bazelw --fix --unsafe-fixes looks for one that builds."
    return Cure.saying(f"{start}, {_where_to_raise(party, source)}.{search}")


def downgrade(party: Party, source: Source, fitting: str = "") -> Cure:
    """`fitting` is a version that is known to fit, and then the only one tried."""
    start = f"Try an older release of {party.name}"
    by_override = f"{start}, held there by a single_version_override in MODULE.bazel."
    if not isinstance(source, Build):
        return Cure.saying(by_override if party.is_module else f"{start}.")
    if not party.module:
        return Cure.saying(start + _where_declared(party, source))
    if replaced := _replaced(party, source):
        return Cure.saying(f"{start}: {replaced}.")
    older = registries(source).older(party.name, party.version)
    versions = [fitting] if fitting in older else candidates(source, party.name, older, party.version)
    if versions:
        return selecting(source, party.name, versions, start)
    return Cure() if registries(source).lists_all(party.name) else Cure.saying(by_override)


def candidates(build: Build, module: str, versions: Sequence[str], current: str = "") -> list[str]:
    """Those worth a build, in the order given."""
    return [
        version
        for version in versions
        if (is_prerelease(current) or not is_prerelease(version)) and _suits(build, module, version)
    ]


def selecting(build: Build, module: str, versions: Sequence[str], sentence: str) -> Cure:
    """One fix for each version. `sentence` is the start of the advice, for when no edit can be made."""
    graph = module_graph(build)
    assert graph
    named = listing(versions, _MOST_LISTED)
    advice, fixes = [f"{sentence}: the registry has {named}."], list[Fix]()
    for version in versions:
        plan = planned(build, partial(dependencies.select_version, graph=graph, module=module, version=version))
        if plan.refusal:
            return Cure([*advice, f"That edit is left to you ({plan.refusal})."])
        fixes += filter(None, [plan.fix(f"with {module} {version}", Level.UNSAFE_EDIT)])
    return Cure(advice, in_strides(fixes), [f"{module} {named}"])


def in_strides(fixes: Sequence[Fix]) -> list[Fix]:
    """Of many, only a few and the last are tried in turn. Each holds those that were skipped to reach it."""
    stride = max(1, len(fixes) // _STRIDES)
    stops = sorted({*range(0, len(fixes), stride), len(fixes) - 1}) if fixes else []
    return [
        dataclasses.replace(fixes[stop], nearer=tuple(fixes[previous + 1 : stop]))
        for previous, stop in zip([-1, *stops], stops, strict=False)
    ]


def bazel_dep_line(module: str, version: str, repo_name: str = "") -> str:
    alias = f', repo_name = "{repo_name}"' if repo_name not in ("", module) else ""
    number = f', version = "{version}"' if version else ""
    return f'| bazel_dep(name = "{module}"{number}{alias})'


def _suits(build: Build, module: str, version: str) -> bool:
    file = registries(build).module_file(module, version)
    return not file or suits_bazel(file.bazel_compatibility, build.version)


def _replaced(party: Party, build: Build) -> str:
    """Where a module comes from, if not from a registry."""
    assert party.module
    override = party.module.override
    line = build.shown(Location(override.path, override.line)) if override else ""
    if party.checkout:
        return f"update or correct the checkout in {party.checkout}" + (f" ({line})" if line else "")
    return f"change its {override.function} at {line}" if override and override.replaces_registry else ""


def _where_to_raise(party: Party, build: Build) -> str:
    graph = module_graph(build)
    assert graph and party.module
    if (override := party.module.override) and override.version:
        return f"in the {override.function} at {build.shown(Location(override.path, override.line))}"
    if dependency := graph.root.dependency(party.name):
        return f"in its bazel_dep at {build.shown(Location(dependency.path, dependency.line))}"
    return "by a bazel_dep on it in your own MODULE.bazel"


def _where_declared(party: Party, build: Build) -> str:
    calls = parties.declaration(party, build)
    if not calls or not parties.declaring_dependency(party, build):
        return ", where it is declared."
    return f': declare "{party.owner.repo.name}" yourself above {build.shown(calls[0])}, and the macro will keep yours.'
