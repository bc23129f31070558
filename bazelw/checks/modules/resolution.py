"""Errors in choosing the versions of modules, which come before anything is loaded."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import partial

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph, registries
from bazelw.checks.modules import names, party, releases
from bazelw.checks.modules.releases import Cure
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source
from bazelw.model.failure import Location, with_consequences
from bazelw.model.owner import Owner
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import nearest
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.edit.layout import NoEditError
from bazelw.workspace.modules import Graph
from bazelw.workspace.plans import dependencies
from bazelw.workspace.registries import Registries, version_order

_RAISED = re.compile(r"requires module version ([\w.-]+)@\S+, but got [\w.-]+@([\w.+-]+) in the resolved")
_CHAIN = re.compile(r"dependency chain (?:\S+ -> )*(\S+) -> \S+:")
_SIDE = re.compile(r"(?<!\S)(\S+) depends on ([\w.-]+)@(\S+) with compatibility level (\d{1,9})")
_RESOLUTION_FAILED = 48
_ASKED_ON_DISK = re.compile(r"(?m)^\* (file://\S+?)/modules/")
_REFRESH = "$ bazel mod deps --lockfile_mode=refresh"


def direct_dependency_raised(suspicion: Suspicion, source: Source) -> Finding | None:
    """One edit for all the errors of the build."""
    if not isinstance(source, Build):
        return Finding()
    errors = [failure for failure in with_consequences(source.failures) if failure.kind.is_error]
    versions = dict(pair for failure in errors for pair in _RAISED.findall(failure.text))
    lines = [releases.bazel_dep_line(module, version) for module, version in versions.items()]
    if not (graph := module_graph(source)):
        return Finding()
    plan = planned(source, partial(_state_versions, graph=graph, versions=versions, build=source))
    return Finding(
        advice=["Name the versions in use:", *lines],
        notes=plan.notes,
        fix=plan.fix("with the versions in use"),
        subject="MODULE.bazel",
    )


def _state_versions(draft: Draft, graph: Graph, versions: Mapping[str, str], build: Build) -> list[str]:
    """A failed resolution writes no lock file, so a version may be on no record. No action can have printed it."""
    left = []
    is_bazels_word = not graph.is_complete and build.exit_code == _RESOLUTION_FAILED
    for module, version in versions.items():
        asked = [request.dependency.version for request in graph.askers(module)]
        try:
            if not is_bazels_word and version not in [*asked, *registries(build).versions(module)]:
                raise NoEditError(f"nothing asks for {module} {version}")
            dependencies.state_version(draft, graph, module, version)
        except NoEditError as error:
            left.append(f"{module} should be {version}, but {error}")
    return left


def module_not_found(suspicion: Suspicion, source: Source) -> Finding | None:
    name, version = suspicion.captured.get("module", ""), suspicion.captured.get("version", "").strip("_")
    if not name:
        return Finding()
    text = suspicion.failure.text
    chain = _CHAIN.search(text)
    asker = chain[1].replace("@", " ") if chain and chain[1] != "<root>" else ""
    is_remembered = isinstance(source, Build) and registries(source).lock.records_as_missing(name, version)
    if is_remembered or "previously not found" in text:
        cure = Cure.saying("MODULE.bazel.lock remembers that it was missing. If it has been published since:", _REFRESH)
    else:
        cure = _published_instead(name, version, text, source) or _unpublished(name, version, asker, source)
    return cure.finding({"wanted": f"{name} {version or 'without a version'}"}, {"asked by": asker})


def _published_instead(name: str, version: str, text: str, build: Source) -> Cure | None:
    if not isinstance(build, Build) or not (graph := module_graph(build)):
        return None
    # A launcher may add registries in an rc file of its own. The error lists each that Bazel asked.
    listed = Registries(build.root, _ASKED_ON_DISK.findall(text))
    known = listed if listed.versions(name) or not registries(build).versions(name) else registries(build)
    # Without a version the newest is meant. Otherwise the next one up has all that the missing one would have had.
    near = [*known.newer(name, version)[:1], *known.older(name, version)[:1]] if version else known.versions(name)[::-1]
    if versions := releases.candidates(build, name, near, version)[:2]:
        return releases.selecting(build, name, versions, "Name a version that is published")
    dependency = graph.root.dependency(name)
    similar = nearest(name, {*listed.names(), *registries(build).names(), *graph.modules} - {name}, cutoff=0.8)
    if not dependency or not similar:
        return None
    newest = [*listed.versions(similar), *registries(build).versions(similar)][-1:]
    line = releases.bazel_dep_line(similar, newest[0] if newest else version)
    return Cure.saying(f"If {build.shown(Location(dependency.path, dependency.line))} means {similar}, write:", line)


def _unpublished(name: str, version: str, asker: str, source: Source) -> Cure:
    if (known := names.known_module(name)) not in (None, name):
        return Cure.saying(f'The module is called {known}. Name that, with repo_name = "{name}" to keep your labels.')
    if asker:
        return Cure.saying("Repeat the --registry or the override that it relies on: only the root module's count.")
    if not version:
        return Cure.saying(
            "Give its bazel_dep a version. Only a module with a local, git or archive override needs none."
        )
    advice = [
        "Check the name, and that the registry lists this version. One that is not published needs its --registry, or "
        "a git_override, archive_override or local_path_override."
    ]
    if not isinstance(source, Build):
        advice.append("If it is new, MODULE.bazel.lock may remember it as missing: --lockfile_mode=refresh asks again.")
    return Cure.saying(*advice)


def yanked_version(suspicion: Suspicion, source: Source) -> Finding | None:
    name, _, version = suspicion.captured.get("module", "").partition("@")
    if not name:
        return Finding()
    yanked = party.party_of(Owner.of_module(name, version), source)
    facts = {"module": f"{name} {version}"}
    return releases.upgrade(yanked, source).finding(facts, {"asked by": party.origin(yanked, source)}, name)


def compatibility_level(suspicion: Suspicion, source: Source) -> Finding | None:
    sides = sorted(_SIDE.findall(suspicion.evidence), key=lambda side: (int(side[3]), version_order(side[2])))
    if len(sides) != 2:
        return Finding()
    (lagging, name, low, _), (leading, _, high, _) = sides
    asks = [_asker_named(lagging), _asker_named(leading)]
    rows = {"why": f"{asks[0]} asks for {low}, and {asks[1]} for {high}"}
    graph = module_graph(source) if isinstance(source, Build) else None
    forcing = Cure.saying(f"Force {name} {high} on both with a single_version_override in MODULE.bazel.")
    if lagging != "<root>":
        behind = party.party_of(Owner.of_module(lagging.partition("@")[0]), source)
        cure = releases.upgrade(behind, source).or_else(forcing)
    elif graph and isinstance(source, Build) and high in registries(source).versions(name):
        cure = releases.selecting(source, name, [high], f"Raise your bazel_dep on {name}")
    else:
        cure = Cure.saying("Raise your own bazel_dep:", releases.bazel_dep_line(name, high))
    return cure.finding({"module": name}, rows, name)


def _asker_named(key: str) -> str:
    if key == "<root>":
        return "your MODULE.bazel"
    return "Bazel itself" if key == "bazel_tools@_" else key.removesuffix("@_").replace("@", " ")
