"""A repository that would have come from a WORKSPACE file which Bazel no longer reads."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph, registries_on_disk
from bazelw.checks.planning import Plan, planned
from bazelw.checks.source import Build, Source, once
from bazelw.model.change import Fix, Level
from bazelw.model.diagnosis import Note
from bazelw.model.suspicion import Suspicion
from bazelw.workspace import workspace_file
from bazelw.workspace.plans.as_module import ModuleFinder
from bazelw.workspace.plans.carry_over import FindModule, carry_over
from bazelw.workspace.workspace_file import WorkspaceFile

_MIGRATE = "Declare it in MODULE.bazel, with a bazel_dep, a use_repo_rule or a module extension."
_FOR_BAZEL_9 = (
    Note("note", "Bazel 9 has no such flag, and needs the declarations in MODULE.bazel. This moves them:"),
    Note("", "$ bazelw --fix --unsafe-fixes build --noenable_workspace //..."),
)
_SUMMARIES = ("with WORKSPACE's declarations in MODULE.bazel", "with WORKSPACE's own URLs in place of modules")


def workspace_disabled(suspicion: Suspicion, source: Source) -> Finding | None:
    repository = suspicion.captured.get("repository", "")
    facts = {"missing": f"@{repository}"} if repository else {}
    if source.version:
        facts["bazel"] = f"Bazel {source.version[0]}"
    if not isinstance(source, Build):
        return _from_log(suspicion, source.version, facts)
    is_on = source.version < (9,) and source.options.is_on("enable_workspace")
    file = None if is_on else workspace_file.read(source.root)
    evidence = file and _evidence(source, file, repository)
    if not file or not evidence:
        return None
    # A project that turns WORKSPACE off has decided to do without it.
    if source.version < (9,) and not source.options.named("enable_workspace"):
        moves = _moves(source, repository)[0] if source.allows_unsafe_edits else []
        return Finding([evidence], facts, notes=_FOR_BAZEL_9, fix=Fix.adding("--enable_workspace"), alternatives=moves)
    moves, notes = _moves(source, repository)
    advice = [_MIGRATE]
    if source.version >= (9,):
        advice.append("Until then, pin Bazel 8 in .bazelversion: it is the last that can read WORKSPACE.")
    return Finding([evidence], facts, advice, notes, fix=next(iter(moves), None), alternatives=moves[1:])


def _from_log(suspicion: Suspicion, version: tuple[int, ...], facts: dict[str, str]) -> Finding | None:
    """Only Bazel 8 asks about WORKSPACE. Without that question, a missing bazel_dep is the likelier cause."""
    if "WORKSPACE" not in suspicion.failure.text and "enable_workspace" not in suspicion.evidence:
        return None
    return Finding(facts=facts, advice=[_MIGRATE] if version >= (9,) else [])


def _evidence(build: Build, file: WorkspaceFile, repository: str) -> str:
    """Why the file is to blame. Empty if it is not."""
    name = build.shown(file.path)
    if not repository:
        return f"{name} has declarations" if file.declarations or file.source.calls_of("bind") else ""
    if repository == file.own_name:
        return f"it is the name that {name} gives this workspace"
    if call := file.declaration(repository):
        return f"{name}:{call.line} declares it"
    graph = module_graph(build)
    if graph and repository in graph.modules:
        # WORKSPACE had these without asking. A bazel_dep is the smaller cure, unless the project has no other.
        is_all_in_workspace = build.version < (9,) and file.declarations and not graph.root.visible_names()
        return f"this project declares its repositories in {name}" if is_all_in_workspace else ""
    return f"a macro in {name} may declare it" if file.macros else ""


def _moves(build: Build, repository: str) -> tuple[list[Fix], list[Note]]:
    """Those that supply the repository: first with modules where the registry has them, then with plain copies."""
    plans = _plans(build)
    fixes = [
        fix
        for plan, summary in zip(plans, _SUMMARIES, strict=False)
        if _supplies(plan, repository) and (fix := plan.fix(summary, Level.UNSAFE_EDIT))
    ]
    return list(dict.fromkeys(fixes)), plans[0].notes if plans else []


def _supplies(plan: Plan, repository: str) -> bool:
    names = [f"{quote}{repository}{quote}".encode() for quote in "\"'"]
    added = (edit.after.count(name) > (edit.before or b"").count(name) for edit in plan.edits for name in names)
    return any(added) or not repository


@once
def _plans(build: Build) -> list[Plan]:
    graph, file = module_graph(build), workspace_file.read(build.root)
    if not graph or not file:
        return []

    def plan(find_module: FindModule) -> Plan:
        return planned(build, lambda draft: carry_over(draft, graph, file, find_module))

    return [plan(ModuleFinder(graph, registries_on_disk(build)).find), plan(lambda *_: None)]
