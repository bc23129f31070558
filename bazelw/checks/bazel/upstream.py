"""Failures in the sources of a dependency, or in a tool that it brings."""

from __future__ import annotations

import re

from bazelw.model.failure import Phase
from bazelw.model.finding import Finding
from bazelw.model.label import Repo
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path
from bazelw.probes.build import SavedLog, Source

_OTHERS_CODE = (OwnerKind.DEPENDENCY, OwnerKind.GENERATED)
_TOOL = re.compile(r"bazel-out/[^/\s]+/bin/(external/[\w.~+-]+/)")
_FRAME_IN_RUNFILES = re.compile(r'File "[^"]*\.runfiles/(?:_main/\.\./)?([\w.~+-]+)/')
_FRAME_OF_TOOL = re.compile(r'File "[^"]*(?:\.runfiles|external)/')
_CRATE = re.compile(r"__(?P<name>[\w-]+)-(?P<version>\d+\.\d+\.\d+)")


def tool_of_dependency(suspicion: Suspicion, source: Source) -> Finding | None:
    """A tool also runs the user's code, as a linter runs a plugin, so no frame may be the workspace's."""
    failure = suspicion.failure
    tool = _TOOL.search(" ".join([*failure.command[:1], *failure.output]))
    if not tool or "_main" in _FRAME_IN_RUNFILES.findall(failure.text):
        return None
    if "SyntaxError" in suspicion.evidence and not _FRAME_OF_TOOL.search(failure.text):
        return None  # It is in a file that the tool was given.
    return _of_release(owner_of_path(tool[1]), source)


def source_of_dependency(suspicion: Suspicion, source: Source) -> Finding | None:
    owner = suspicion.failure.owner
    if not _of_release(owner, source):
        return None
    if crate := _CRATE.search(owner.repo.name):
        return Finding("crate", crate.groupdict(), subject=crate[0])
    case = "go-module" if "GoCompilePkg" in suspicion.failure.header else ""
    return Finding(case, {"name": owner.repo.apparent_name}, subject=str(owner))


def dependency_refuses(suspicion: Suspicion, source: Source) -> Finding | None:
    """Only while fetching: in a rule, the platform that it refuses is the one that the user chose."""
    failure = suspicion.failure
    refuser = owner_of_path(failure.traceback[-1].location.path, source.root) if failure.traceback else failure.owner
    return None if failure.phase is Phase.ANALYSIS else _of_release(refuser, source)


def generator_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    repo = Repo(suspicion.captured["repository"], is_canonical=True)
    if not repo.extension or repo.is_from_repo_rule:
        return None
    facts = {"short": repo.apparent_name, "extension": repo.extension, "module": repo.module}
    return Finding("" if repo.module else "own-extension", facts)


def two_dependencies_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    user, provider = (Owner.of(Repo(suspicion.captured[key], is_canonical=True)) for key in ("user", "provider"))
    if user == provider or user.kind not in _OTHERS_CODE or provider.kind not in _OTHERS_CODE:
        return None
    return Finding(facts={"user": str(user), "provider": str(provider)})


def _of_release(owner: Owner, source: Source) -> Finding | None:
    """A checkout beside the workspace is as good as the user's own code."""
    if owner.kind not in _OTHERS_CODE:
        return None
    module = source.graph.modules.get(owner.module) if owner.module and source.graph else None
    return None if module and module.folder else Finding(facts={"dependency": owner.maker})
