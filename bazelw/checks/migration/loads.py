"""A rule or a symbol that Bazel no longer has built in."""

from __future__ import annotations

import os
import re

from bazelw.bazel import pin
from bazelw.bazel.workspace import BUILD_FILES
from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph
from bazelw.checks.modules import releases
from bazelw.checks.planning import Plan, planned
from bazelw.checks.source import Build, Source, once
from bazelw.model.change import Fix, Level
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Failure, Location
from bazelw.model.owner import Owner
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path, path_in_repository
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace import starlark, workspace_file
from bazelw.workspace.plans import dependencies, native_rules
from bazelw.workspace.plans.native_rules import HOMES
from bazelw.workspace.workspace_file import WorkspaceFile

_FOR_ALL_FILES = "For every such file at once, run the command with bazelw --fix."
_CALL = re.compile(r"(?m)^\s*(?:native\.)?(\w+)\(")


def native_rule_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    failure, symbol = suspicion.failure, suspicion.captured.get("symbol")
    if any("syntax error" in line for line in (*failure.context, *failure.lines)):
        return None  # After one, any name may seem undefined.
    if symbol and symbol not in HOMES and "removed, add the following" not in suspicion.evidence:
        return None
    build = source if isinstance(source, Build) else None
    frames = [frame.location for frame in failure.traceback if not frame.location.path.startswith("/virtual_builtins")]
    location = frames[-1] if frames else failure.location
    if "other_error" in suspicion.captured and not (symbol := _stub_in(failure, source, location)):
        return None
    if build and not location and "contains errors" in failure.header:
        return None  # Bazel repeats the error for the package, without its place.
    symbol = symbol or _called(failure, location if build else None)
    owner = owner_of_path(location.path if location else "", build.root if build else None)
    file = _file_name(build, owner, location)
    facts = {"uses": f"{file} uses {symbol}, which" if symbol else f"{file} uses a rule that"}
    if source.version:
        facts["bazel"] = f"Bazel {source.version[0]}"
    plan = _plan(build) if build else Plan()
    advice = _own_cure(suspicion, build, symbol) if owner.is_users else _others_cure(source, owner, symbol)
    if not build or not location or not _covers(plan, failure, location, owner):
        if not owner.is_users:
            return releases.with_other_releases(Finding(facts=facts, advice=advice, location=location), owner, source)
        if not build:
            return Finding(facts=facts, advice=advice and [*advice, _FOR_ALL_FILES], location=location, subject="loads")
        notes = Plan((), tuple(text for text in plan.left if _concerns(text, file, symbol)), plan.refusal).notes
        return Finding(facts=facts, advice=advice, notes=notes, location=location)
    if (count := sum(not edit.path.endswith("MODULE.bazel") for edit in plan.edits)) > 1:
        facts["uses"] = f"{count:,} files use rules that"
    fix, notes = _edit(build)
    return Finding(facts=facts, advice=advice, notes=notes, fix=fix, location=location)


@once
def _edit(build: Build) -> tuple[Fix | None, list[Note]]:
    """It is safe only if an older Bazel that the project still has a WORKSPACE for can load the same files."""
    plan, legacy = _plan(build), _workspace_in_use(build)
    declared = [call.name or "" for call in legacy.declarations] if legacy else []
    if not legacy or not (lacking := native_rules.lacking_in_workspace(plan.edits, declared)):
        return plan.fix("with the loads"), plan.notes
    price = (
        f"{build.shown(legacy.path)} does not declare {listing(f'@{name}' for name in lacking)} in a release that has "
        "these files, so a Bazel that reads it may no longer build the project"
    )
    return plan.fix("with the loads", Level.UNSAFE_EDIT), [Note("note", price), *plan.notes]


@once
def _workspace_in_use(build: Build) -> WorkspaceFile | None:
    """None if there is none, or .bazelversion says that the project has moved on."""
    pinned = pin.numbers("".join(files.read_text(f"{build.root}/.bazelversion").split()[:1]))
    return None if pinned >= (8,) else workspace_file.read(build.root)


@once
def _plan(build: Build) -> Plan:
    graph, has_workspace = module_graph(build), bool(_workspace_in_use(build))
    return (
        planned(build, lambda draft: native_rules.add_missing_loads(draft, graph, has_workspace)) if graph else Plan()
    )


def _covers(plan: Plan, failure: Failure, location: Location, owner: Owner) -> bool:
    """Whether the edits can help with the file that failed."""
    if not owner.is_users:
        # It may be a copy of a file that the workspace gives that repository as its `build_file`.
        data = files.read_bytes(location.path)
        return any(edit.before == data and os.path.basename(edit.path) not in BUILD_FILES for edit in plan.edits)
    # An error in analysis names the BUILD file, although a macro in another file may have called the rule.
    path = os.path.realpath(location.path)
    return any(edit.path == path or (failure.rule_kind and edit.path.endswith(".bzl")) for edit in plan.edits)


def _concerns(reason: str, file: str, symbol: str) -> bool:
    return reason.startswith(f"{file}:") or (symbol in HOMES and HOMES[symbol].module in reason)


def _stub_in(failure: Failure, source: Source, location: Location | None) -> str:
    """A provider that the failing line uses without a load. The error then takes many forms, and never says so."""
    if not location or not failure.traceback or "Error in fail" in failure.cause or () < source.version < (9,):
        return ""
    if isinstance(source, Build):
        file = starlark.read(location.path)
        return native_rules.unloaded_provider(file, location.line) if file else ""
    # A log cannot show that the load is missing, but None in the provider's place does.
    is_none = "NoneType" in failure.cause and failure.cause in failure.output
    quoted = failure.output[: failure.output.index(failure.cause)][-1:] if is_none else ()
    return next((word for line in quoted for word in re.findall(r"\w+", line) if word in native_rules.PROVIDERS), "")


def _called(failure: Failure, location: Location | None) -> str:
    """The rule that the innermost call names, in the file or else in the traceback."""
    source = starlark.read(location.path) if location else None
    in_file = [call.function for call in source.all_calls if call.line == location.line] if source and location else []
    names = [*(name.removeprefix("native.") for name in in_file), *reversed(_CALL.findall(failure.text))]
    return next((name for name in names if name in HOMES), "")


def _file_name(build: Build | None, owner: Owner, location: Location | None) -> str:
    if not owner.is_users:
        return str(owner)
    if not location:
        return "a file"
    return build.shown(location.path) if build else "/".join(path_in_repository(location.path).split("/")[-2:])


def _own_cure(suspicion: Suspicion, build: Build | None, symbol: str) -> list[str]:
    if symbol not in HOMES:
        return []
    home, graph = HOMES[symbol], module_graph(build) if build else None
    repository = graph and dependencies.repository_name(graph, home.module)
    steps = "Add this load at the top"
    if f"native.{symbol}" in suspicion.failure.text or "no native function" in suspicion.evidence:
        steps += f", and write {symbol} in place of native.{symbol}"
    if not repository:
        steps += f". MODULE.bazel needs a bazel_dep on {home.module}"
    return [f"{steps}:", "| " + home.load(symbol, repository or home.module)]


def _others_cure(source: Source, owner: Owner, symbol: str) -> list[str]:
    lacking = f"loads {symbol} from @{HOMES[symbol].module}" if symbol in HOMES else "has the load"
    advice = [f"Upgrade {owner} to a release that {lacking}, or patch it."]
    if source.version < (9,):
        advice.append("Bazel 8 loads it by itself, unless --incompatible_autoload_externally leaves it out.")
    else:
        advice.append("Until then, pin Bazel 8 in .bazelversion.")
    return advice
