"""A dependency as the user knows it: its name, its version, and who brought it in."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bazelw.bazel import query
from bazelw.checks.module_facts import module_graph
from bazelw.checks.modules.trail import Place
from bazelw.checks.source import Build, Source, once
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.model.owner import Owner, OwnerKind
from bazelw.parse.ownership import owner_of_path
from bazelw.workspace.modules import BUILT_IN, ROOT, Graph, Module
from bazelw.workspace.registries import version_order

_INSTANTIATION = re.compile(r"instantiated at \(most recent call last\):\n((?:#   .*\n)+)")
_CALL = re.compile(r"#   (.+):(\d+):\d+ +in ")


@dataclass(frozen=True)
class Party:
    """`name` is what has versions: a module, or `@repository`. `module` is set where the graph has it."""

    owner: Owner
    name: str
    version: str = ""
    module: Module | None = None

    @property
    def is_module(self) -> bool:
        return not self.name.startswith("@")

    @property
    def checkout(self) -> str:
        """The folder that takes the registry's place, as the user wrote it."""
        if not self.module or not self.module.folder:
            return ""
        return (self.module.override and self.module.override.folder) or self.module.folder

    @property
    def release(self) -> str:
        return f"{self.name} {self.version}".strip()

    def __str__(self) -> str:
        if self.is_module and self.owner.repo.extension:
            return f"{self.owner} (made by {self.release})"
        return self.release


def party_of(owner: Owner, source: Source, seen_from: Owner | None = None) -> Party:
    """An error spells a label as the file does, so `seen_from` is needed to know which module is meant."""
    if owner.kind is OwnerKind.BAZEL:
        release = source.client.release if isinstance(source, Build) else ".".join(map(str, source.version))
        return Party(owner, "Bazel", release)
    name = "" if owner.module == BUILT_IN else owner.module
    graph = module_graph(source) if isinstance(source, Build) else None
    if graph and not name:
        name = _module_seen_as(graph, owner, seen_from)
    if not name:
        return Party(owner, f"@{owner.repo.apparent_name}")
    module = graph.modules.get(name) if graph else None
    return Party(owner, name, module.version if module else owner.repo.version, module)


def _module_seen_as(graph: Graph, owner: Owner, seen_from: Owner | None) -> str:
    if owner.repo.name == "platforms":  # Its canonical name has no suffix.
        return "platforms"
    if owner.repo.is_canonical or not seen_from or not (seen_from.is_users or seen_from.module):
        return ""
    requests = (request for request in graph.requests if request.asker == seen_from.module)
    return next((each.dependency.name for each in requests if each.dependency.repo_name == owner.repo.name), "")


def extension_at(place: Place, build: Build) -> Owner | None:
    """Whose extension the tag in this line of a MODULE.bazel belongs to, as that file spells it."""
    graph = module_graph(build)
    module = graph.modules.get(place.owner.module) if graph else None
    file = graph.root if graph and place.owner.is_users else module and module.file
    line = place.location.line if place.location else 0
    for usage in file.usages if file else ():
        if any(tag.line == line for tag in usage.tags) and (label := Label.parse(usage.bzl)):
            return place.owner if label.repo.is_main else Owner.of(label.repo)
    return None


def origin(party: Party, build: Source) -> str:
    """Who asks for it. Empty if that is not known."""
    if not isinstance(build, Build) or party.owner.kind is OwnerKind.BAZEL:
        return ""
    graph = module_graph(build)
    if graph and party.module:
        return _asker_of(party.name, graph, build)
    if graph and (place := graph.root.repositories.get(party.owner.repo.apparent_name)):
        return f"your {build.shown(Location(*place))}"
    calls = declaration(party, build)
    if not calls:
        return ""
    macro_owner = declaring_dependency(party, build)
    if macro_owner:
        return f"a macro of {macro_owner}, called from {build.shown(calls[0])}"
    return f"your {build.shown(_last_own(calls, build))}"


def _asker_of(name: str, graph: Graph, build: Build) -> str:
    chain = graph.chain(name)
    if chain[:1] == [BUILT_IN]:
        return "Bazel itself" + (f", through {chain[-1]}" if chain[1:] else "")
    dependency = graph.root.dependency(chain[0] if chain else name)
    if not dependency:
        return ""
    line = build.shown(Location(dependency.path, dependency.line))
    if chain:
        through = f", through {chain[0]}" if chain[1:] else ""
        return f"{graph.modules[chain[-1]]}{through} ({line})"
    raiser = raised_by(name, graph, dependency.version)
    return f"your {line}" + (f", as {dependency.version}, which {raiser} raises" if raiser else "")


def raised_by(name: str, graph: Graph, version: str) -> str:
    """Who asks for the selected version of a module, if that is higher than `version`."""
    selected = graph.modules[name].version
    askers = [request.asker for request in graph.askers(name) if request.dependency.version == selected]
    if not version or not askers or version_order(selected) <= version_order(version):
        return ""
    return {ROOT: "your MODULE.bazel", BUILT_IN: "Bazel itself"}.get(askers[0]) or str(graph.modules[askers[0]])


def declaration(party: Party, build: Build) -> list[Location]:
    """The calls by which WORKSPACE declares a repository, the outermost first."""
    is_of_workspace = not party.is_module and party.owner.repo.name == party.owner.repo.apparent_name
    return _instantiation(build, party.owner.repo.name) if is_of_workspace and build.version < (9,) else []


def declaring_dependency(party: Party, build: Build) -> Owner | None:
    owners = [owner_of_path(call.path, build.root) for call in declaration(party, build)]
    return next((owner for owner in reversed(owners) if owner.kind is OwnerKind.DEPENDENCY), None)


def _last_own(calls: list[Location], build: Build) -> Location:
    return next((call for call in reversed(calls) if owner_of_path(call.path, build.root).is_users), calls[0])


@once
def _instantiation(build: Build, name: str) -> list[Location]:
    label = Label("external", name)
    if not query.is_quotable(label):
        return []
    arguments = [*build.client.flags_for("query"), "--nofetch", "--output=build", f'"{label}"']
    stack = _INSTANTIATION.search(build.client.ask("query", *arguments, seconds=5).stdout)
    return [Location(path, int(line)) for path, line in _CALL.findall(stack[1])] if stack else []
