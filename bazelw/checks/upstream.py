"""Checks for remedies/upstream: failures in the sources of a dependency, or in a tool that it brings."""

from __future__ import annotations

import re

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph
from bazelw.checks.source import Build, Source
from bazelw.model.failure import Phase
from bazelw.model.label import Repo
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path

_OTHERS_CODE = (OwnerKind.DEPENDENCY, OwnerKind.GENERATED)
_TOOL = re.compile(r"bazel-out/[^/\s]+/bin/(external/[\w.~+-]+/)")
_FRAME_IN_RUNFILES = re.compile(r'File "[^"]*\.runfiles/([\w.~+-]+)/')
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
    owner = owner_of_path(tool[1])
    return Finding(facts={"dependency": owner.module or str(owner)}) if _is_a_release(owner, source) else None


def source_of_dependency(suspicion: Suspicion, source: Source) -> Finding | None:
    owner = suspicion.failure.owner
    if not _is_a_release(owner, source):
        return None
    if crate := _CRATE.search(owner.repo.name):
        name = f"the crate {crate['name']} {crate['version']}"
        cure = f"Lock a newer version (cargo update -p {crate['name']}) and repin, or try another Rust or rules_rust."
    elif "GoCompilePkg" in suspicion.failure.header:
        name = f"the Go module {owner.repo.apparent_name}"
        cure = (
            "If go build fails too, upgrade it and what it imports (go get, go mod tidy). Else Bazel has selected "
            "other versions than go.mod, for another module's sake: upgrade to those, or upgrade rules_go and gazelle."
        )
    else:
        name = str(owner)
        cure = f"Try a newer release of {name}, or the version of the compiler and language that it was made for."
    return Finding(facts={"dependency": name, "cure": cure}, subject=name)


def dependency_refuses(suspicion: Suspicion, source: Source) -> Finding | None:
    """Only while fetching: in a rule, the platform that it refuses is the one that the user chose."""
    failure = suspicion.failure
    owner = failure.owner
    if failure.phase is Phase.ANALYSIS or not _is_a_release(owner, source):
        return None
    return Finding(facts={"dependency": owner.module or str(owner)})


def generator(suspicion: Suspicion, source: Source) -> Finding | None:
    repo = Repo(suspicion.captured["repository"], is_canonical=True)
    if not repo.extension or repo.is_from_repo_rule:
        return None
    if repo.module:
        cure = f"If the name is from the manual, that may be for another version of {repo.module}: try a newer one."
    else:
        cure = "If your extension makes the name from the canonical one, note that Bazel 8 writes + there for ~."
    return Finding(facts={"short": repo.apparent_name, "extension": repo.extension, "cure": cure})


def two_dependencies(suspicion: Suspicion, source: Source) -> Finding | None:
    user, provider = (Owner.of(Repo(suspicion.captured[key], is_canonical=True)) for key in ("user", "provider"))
    if user == provider or user.kind not in _OTHERS_CODE or provider.kind not in _OTHERS_CODE:
        return None
    return Finding(facts={"user": str(user), "provider": str(provider)})


def _is_a_release(owner: Owner, source: Source) -> bool:
    """A checkout beside the workspace is as good as the user's own code."""
    if owner.kind not in _OTHERS_CODE:
        return False
    graph = module_graph(source) if isinstance(source, Build) and owner.module else None
    module = graph.modules.get(owner.module) if graph else None
    return not (module and module.folder)
