"""The repositories of extensions, which `use_repo` brings into sight."""

from __future__ import annotations

import os
import re
from functools import partial

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph, registries
from bazelw.checks.modules import party, releases
from bazelw.checks.modules.unseen import module_called
from bazelw.checks.ownership import owner_of_path
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source, needs_build
from bazelw.model.change import Fix, Level, RunBazel
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.workspace import modules, starlark
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.edit.layout import NoEditError
from bazelw.workspace.module_file import Usage
from bazelw.workspace.modules import Graph
from bazelw.workspace.plans import dependencies
from bazelw.workspace.registries import LockFile

_NAMING_ATTRIBUTES = ("name", "hub_name", "repo_name")
_GO_REPOSITORY = re.compile(r"(?:com|org|io|in|net|dev|co|cc|me|go|tools)_[a-z0-9_]+")
_TIDY_WARNING = "reported incorrect imports"
_USAGE_AT = re.compile(r"in the usage at (\S+):(\d{1,9}):\d")


@needs_build
def use_repo_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    name, graph = suspicion.captured["repository"], module_graph(build)
    if not graph or name in graph.root.visible_names():
        return None
    # One for development only would be lost to the modules that depend on this one.
    usages = sorted(graph.root.usages, key=lambda usage: usage.is_dev)
    maker = next((usage for usage in usages if _is_recorded(name, usage, build)), None)
    if not maker and not module_called(name, graph):
        maker = next((usage for usage in usages if _is_written(name, usage, graph, build)), None)
        if not maker:
            return _by_tidy(name, usages, graph, build)
    if not maker:
        return None
    alias = next((alias for alias, original in maker.imports.items() if original == name), None)
    if alias:
        return _finding(maker, name, build, advice=f"Write @{alias}, which is what use_repo calls it there.")
    plan = planned(build, partial(dependencies.import_repository, usage=maker, repository=name))
    return _finding(maker, name, build, plan.fix(f"with {name} in use_repo"))


def _finding(usage: Usage, name: str, build: Build, fix: Fix | None = None, advice: str = "") -> Finding:
    location = Location(usage.path, usage.line)
    return Finding(
        facts={"extension": usage.variable},
        notes=[Note("made by", f"the extension {usage.name} ({build.shown(location)})")],
        advice=[advice] if advice else [],
        fix=fix,
        subject=name,
    )


def _is_recorded(name: str, usage: Usage, build: Build) -> bool:
    """The output base has a lock file too, for the extensions that need no line in the workspace's."""
    locks = [registries(build).lock, *([LockFile(build.output_base.path)] if build.output_base else [])]
    file_name = re.split("[:/]", usage.bzl)[-1]
    return any(name in lock.generated(usage.name, file_name) for lock in locks)


def _is_written(name: str, usage: Usage, graph: Graph, build: Build) -> bool:
    """In a tag, or in the extension's own file. Bazel evaluates none before one of its repositories is used."""
    if any(tag.string(attribute) == name for tag in usage.tags for attribute in _NAMING_ATTRIBUTES):
        return True
    if usage.name == name and any(not tag.argument("name") for tag in usage.tags):
        return True  # The default of most hubs, such as @maven.
    source = starlark.read(_file_of(usage, graph, build))
    return bool(source and source.declaration(name))


def _file_of(usage: Usage, graph: Graph, build: Build) -> str:
    """Empty if it is a dependency's that is not on this machine."""
    label = Label.parse(usage.bzl if ":" in usage.bzl else f":{usage.bzl}")
    if not label:
        return ""
    folder: str | None = build.root
    if label.repo.name not in ("", graph.root.repo_name):
        dependency = graph.root.seen_as(label.repo.name)
        module = graph.modules.get(dependency.name) if dependency else None
        output_base = build.output_base.path if build.output_base else None
        folder = (module.folder or modules.fetched_folder(output_base, module.name)) if module else None
    return os.path.join(folder, label.package, label.name) if folder else ""


def _by_tidy(name: str, usages: list[Usage], graph: Graph, build: Build) -> Finding | None:
    """For an extension that works out its repositories, and tells Bazel which of them to import."""
    for usage in usages:
        is_go = usage.name == "go_deps" and _GO_REPOSITORY.fullmatch(name) and _go_requires(name, build.root)
        tells_bazel = is_go or "root_module_direct_deps" in files.read_text(_file_of(usage, graph, build))
        if tells_bazel and (fix := _tidying(graph, build)):
            return _finding(usage, name, build, fix)
    return None


def _go_requires(name: str, root: str) -> bool:
    """Whether go.mod has it as a direct requirement. A repository's name is its path, with the host reversed."""
    for host, path in re.findall(r"(?m)^(?:require)?\s+([\w.-]+)(/\S+)? v\S+\s*$", files.read_text(f"{root}/go.mod")):
        if re.sub(r"\W", "_", ".".join(reversed(host.split("."))) + path).lower() == name:
            return True
    return False


def _tidying(graph: Graph, build: Build) -> Fix | None:
    """None unless this Bazel has `mod tidy`, and every file that it would write may be edited."""
    paths = tuple(dict.fromkeys([graph.root.path, *graph.root.included]))
    limits = Draft(build.root).limits
    try:
        for path in paths:
            limits.check(os.path.realpath(path), files.read_bytes(path))
    except NoEditError:
        return None
    if build.version < (7, 1):
        return None
    arguments = ("mod", "tidy", *_typed_module_flags(build))
    return Fix((RunBazel(arguments, edits=paths),), "after bazel mod tidy", Level.SAFE_EDIT)


def _typed_module_flags(build: Build) -> list[str]:
    """`mod` does not read the `build` lines of rc files, and must see the same modules."""
    options = build.options.named("registry", "override_module", "override_repository", "lockfile_mode", "repo_env")
    return [str(option.argument) for option in options if option.section not in ("common", "always")]


def use_repo_stale(suspicion: Suspicion, source: Source) -> Finding | None:
    place = _USAGE_AT.search(suspicion.evidence)
    owner = owner_of_path(place[1], source.root if isinstance(source, Build) else None) if place else None
    if owner and not owner.is_users:
        importer = party.party_of(owner, source)
        why = f"it is {importer} that imports it, from another version of the extension than it was made for"
        return releases.upgrade(importer, source).finding({}, {"why": why, "asked by": party.origin(importer, source)})
    graph = module_graph(source) if isinstance(source, Build) else None
    is_announced = any(_TIDY_WARNING in line for line in suspicion.failure.context)
    return Finding(fix=_tidying(graph, source) if graph and is_announced and isinstance(source, Build) else None)
