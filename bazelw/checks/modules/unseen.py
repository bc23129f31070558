"""A label names a repository that its own repository cannot see. The cure depends on who is asking."""

from __future__ import annotations

import re
from functools import partial

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph, registries, registries_on_disk
from bazelw.checks.modules import names, party, releases
from bazelw.checks.modules.party import Party
from bazelw.checks.modules.releases import Cure
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source
from bazelw.model.change import Fix, Level
from bazelw.model.failure import Location
from bazelw.model.label import Repo
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import nearest
from bazelw.workspace import workspace_file
from bazelw.workspace.modules import Graph
from bazelw.workspace.plans import dependencies

_ASKER = re.compile(r"(?:from|to the) repository '@@?([\w.~+-]+)'|requested from @@?([\w.~+-]+)")
_MOST_NEW_VERSIONS = 3


def missing_bazel_dep(suspicion: Suspicion, source: Source) -> Finding | None:
    """For the workspace, and for the repositories that it declares itself, which see what it sees."""
    name, asker = suspicion.captured["repository"], _asker(suspicion)
    graph = module_graph(source) if isinstance(source, Build) else None
    rows = {} if asker.is_main else {"asked by": f"@{asker.apparent_name}, which sees only what your MODULE.bazel does"}
    if Repo(name).apparent_name != name:
        cure = Cure.saying(
            f"That is a canonical name, which changes with Bazel. Write @{Repo(name).apparent_name} instead."
        )
    elif "no repo visible as" in suspicion.evidence and (not graph or name in graph.root.visible_names()):
        cure = _for_extension(name)
    elif graph and isinstance(source, Build):
        cure = _cure_in(graph, name, source) or _unknown(name, asker)
    else:
        cure = _by_convention(name) or _unknown(name, asker)
    return cure.finding({}, rows, name)


def _asker(suspicion: Suspicion) -> Repo:
    found = _ASKER.search(suspicion.evidence)
    return Repo(found[1] or found[2], is_canonical=True) if found else Repo()


def module_called(name: str, graph: Graph) -> str | None:
    """The module of the graph that goes by this name: its own, or one that it or another module gives it."""
    if name in graph.modules:
        return name
    own = [module.name for module in graph.modules.values() if module.file and module.file.repo_name == name]
    given = [request.dependency.name for request in graph.requests if request.dependency.repo_name == name]
    return next((module for module in [*own, *given, names.known_module(name)] if module in graph.modules), None)


def _cure_in(graph: Graph, name: str, build: Build) -> Cure | None:
    if name == graph.root.name:
        return Cure.saying(
            f"That is this module, which calls itself @{graph.root.repo_name}. Start its labels with //."
        )
    module = module_called(name, graph)
    if module and (dependency := graph.root.dependency(module)):
        line = build.shown(Location(dependency.path, dependency.line))
        if dependency.repo_name == name:
            return Cure.saying(f"{line} makes it a dev_dependency, which --ignore_dev_dependency drops.")
        spelling = f"Write @{dependency.repo_name}, as {line} calls it, or" if dependency.repo_name else f"In {line},"
        return Cure.saying(f'{spelling} give that bazel_dep repo_name = "{name}".')
    if module:
        return _declaring(graph, module, [graph.modules[module].version], name, Level.SAFE_EDIT, build)
    module = names.known_module(name) or name
    legacy = workspace_file.read(build.root)
    may_be_private = legacy and (legacy.declaration(name) or legacy.macros)
    known = registries_on_disk(build) if may_be_private else registries(build)
    newest = releases.candidates(build, module, known.versions(module)[::-1])[:_MOST_NEW_VERSIONS]
    if newest:
        return _declaring(graph, module, newest, name, Level.UNSAFE_EDIT, build)
    if similar := nearest(name, set(graph.root.visible_names()) - {name}, cutoff=0.8):
        return Cure.saying(f"If you meant @{similar}, which MODULE.bazel declares, correct the label.")
    if re.match(r"(?:com|org|io|net|javax)_(?!github)", name) and "maven" in graph.root.visible_names():
        return Cure.saying(f"If it is a Maven artifact, its label is @maven//:{name}.", *_unknown(name, Repo()).advice)
    return _by_convention(name)


def _declaring(graph: Graph, module: str, versions: list[str], name: str, level: Level, build: Build) -> Cure:
    advice = ["Add to MODULE.bazel:", releases.bazel_dep_line(module, versions[0], name)]
    fixes = list[Fix]()
    for version in versions:
        plan = planned(build, partial(dependencies.add, graph=graph, module=module, version=version, repo_name=name))
        fixes += filter(None, [plan.fix(f"with a bazel_dep on {module} {version}", level)])
    return Cure(advice, fixes, [f"{module} {', '.join(versions)}"])


def _by_convention(name: str) -> Cure | None:
    module = names.known_module(name)
    if not module:
        return None
    alias = f', and repo_name = "{name}"' if module != name else ""
    return Cure.saying(f"Add a bazel_dep on {module} to MODULE.bazel, with a version that the registry lists{alias}.")


def _for_extension(name: str) -> Cure:
    return Cure.saying(
        f"An extension can only come from a module, so @{name} needs a bazel_dep: use_repo and use_repo_rule will not "
        "do. If no registry has it, add an archive_override or a git_override."
    )


def _unknown(name: str, asker: Repo) -> Cure:
    advice = [
        "Declare it in MODULE.bazel: a module by bazel_dep (with repo_name, if it is called otherwise), a repository "
        "of an extension by use_repo, and an archive by use_repo_rule."
    ]
    if Owner.of(asker).kind is OwnerKind.GENERATED:
        advice.insert(0, f"Have your extension {asker.extension} create @{name} too. Or else:")
    return Cure(advice)


def unseen_by_dependency(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured["repository"]
    asker = party.party_of(Owner.of(_asker(suspicion)), source)
    if asker.owner.kind is OwnerKind.BAZEL:
        cure = Cure.saying(
            f"That part of @bazel_tools no longer works with modules. Use {name} itself, by a bazel_dep."
        )
    elif asker.owner.kind is not OwnerKind.DEPENDENCY and asker.owner.repo.extension:
        cure = releases.upgrade(asker, source).or_else(Cure.saying(_injecting(name, asker, source)))
    elif asker.checkout and isinstance(source, Build):
        cure = _in_checkout(name, asker, source)
    else:
        patch = f"Patch the MODULE.bazel of {asker.name} to declare it, through a single_version_override."
        cure = releases.upgrade(asker, source).or_else(Cure.saying(patch))
    rows = {"why": _why_unseen(name, asker), "asked by": party.origin(asker, source)}
    return cure.finding({"asker": str(asker)}, rows, f"{asker.name} {name}")


def _why_unseen(name: str, asker: Party) -> str:
    if asker.owner.kind is OwnerKind.BAZEL:
        return ""
    file = asker.module.file if asker.module else None
    if file and name in file.visible_names():
        reason = f"{asker.name} declares it as a dev_dependency, which counts only in its own checkout"
    elif file:
        reason = f"the MODULE.bazel of {asker.name} does not declare it"
    else:
        reason = f"the MODULE.bazel of {asker.name} lacks it, or has it as a dev_dependency"
    return f"{reason}; a bazel_dep in yours changes nothing"


def _injecting(name: str, asker: Party, source: Source) -> str:
    if source.version and source.version < (7, 4):
        return f"Patch the MODULE.bazel of {asker.name} to declare it."
    extension = asker.owner.repo.extension
    return f'Declare @{name} in your MODULE.bazel, and hand it on with inject_repo({extension}, "{name}").'


def _in_checkout(name: str, asker: Party, build: Build) -> Cure:
    graph = module_graph(build)
    assert graph and asker.module
    path = f"{asker.checkout}/MODULE.bazel"
    if (module := module_called(name, graph)) and not (asker.module.file and asker.module.file.dependency(module)):
        return Cure.saying(f"Add to {path}:", releases.bazel_dep_line(module, graph.modules[module].version, name))
    return Cure.saying(f"Declare it in {path}, and not as a dev_dependency.")
