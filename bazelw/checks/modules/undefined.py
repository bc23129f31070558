"""A repository that nothing declares."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import uses_modules
from bazelw.checks.modules import trail
from bazelw.checks.source import Build, Source
from bazelw.model.failure import Location
from bazelw.model.label import Repo
from bazelw.model.owner import OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import nearest
from bazelw.workspace import module_file, workspace_file


def repo_not_defined(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured.get("repository", "")
    if not name:
        return Finding(facts={"repository": "a repository"})
    if (repo := Repo(name)).apparent_name != name:
        advice = _for_canonical(repo)
    else:
        advice = _from_own_files(name, source) if isinstance(source, Build) else []
    return Finding(facts={"repository": f"@{name}"}, advice=advice or _for_asker(name, suspicion, source))


def _for_canonical(repo: Repo) -> list[str]:
    return [
        f"That is a canonical name, which Bazel makes up and nobody can declare. If a file or a flag of "
        f"yours spells it out, write @{repo.apparent_name} instead.",
        "If none does, it is likely a bug in this Bazel or in the rule set that wrote it: try a neighbouring release.",
    ]


def _from_own_files(name: str, build: Build) -> list[str]:
    module = module_file.read(f"{build.root}/MODULE.bazel")
    if module and name in module.visible_names() and not uses_modules(build):
        if build.version < (6,):
            return [f"MODULE.bazel declares it, and Bazel {build.client.release} is too old to read that file."]
        return [
            "MODULE.bazel declares it, but this build does not read that file. Add to .bazelrc:",
            "| common --enable_bzlmod",
        ]
    file = workspace_file.read(build.root)
    if file and (call := file.declaration(name)):
        return [f"{build.shown(Location(file.path, call.line))} declares it too late: move that above its first load."]
    declared = [call.name for call in file.declarations if call.name] if file else []
    if similar := nearest(name, declared, cutoff=0.8):
        return [f"If you meant @{similar}, which WORKSPACE declares, correct the label."]
    return []


def _for_asker(name: str, suspicion: Suspicion, source: Source) -> list[str]:
    """Empty where the remedy's own advice holds."""
    places = trail.leading_to(suspicion.evidence, suspicion.failure, source.root if isinstance(source, Build) else None)
    asker = places[-1].owner if places else None
    if not asker or asker.kind is not OwnerKind.DEPENDENCY or asker.repo.name == name:
        return []
    return [
        f"{asker} needs it, and WORKSPACE does not load a dependency's own dependencies. Call its deps macro before "
        f"the first use, or declare @{name} yourself with http_archive.",
        f"If {asker} is generated, and the name looks wrong, try another version of the rules that generate it.",
    ]
