"""A repository that nothing declares."""

from __future__ import annotations

from bazelw.model.failure import Location
from bazelw.model.finding import Finding
from bazelw.model.label import Repo
from bazelw.model.owner import OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog
from bazelw.project import module_file
from bazelw.system.words import nearest


def repo_not_defined_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    return _by_the_text(suspicion)


def repo_not_defined(suspicion: Suspicion, build: Build) -> Finding | None:
    found, name = _by_the_text(suspicion), suspicion.captured.get("repository", "")
    if not name or found.case == "canonical":
        return found
    module = module_file.read(f"{build.root}/MODULE.bazel")
    if module and name in module.visible_names() and not build.project.uses_modules:
        return found.as_case("bazel-too-old" if build.version < (6,) else "modules-off", release=build.release)
    if not (file := build.project.workspace_file):
        return found
    if call := file.declaration(name):
        return found.as_case("declared-late", place=build.shown(Location(file.path, call.line)))
    similar = nearest(name, [call.name for call in file.declarations if call.name], cutoff=0.8)
    return found.as_case("mistyped", similar=similar) if similar else found


def _by_the_text(suspicion: Suspicion) -> Finding:
    if not (name := suspicion.captured.get("repository")):
        return Finding()
    found, steps = Finding(facts={"missing": f"@{name}"}), suspicion.failure.steps_to(suspicion.evidence)
    if Repo(name).apparent_name != name:
        return found.as_case("canonical", apparent=Repo(name).apparent_name)
    if steps and steps[-1].owner.kind is OwnerKind.DEPENDENCY and steps[-1].owner.repo.name != name:
        return found.as_case("of-dependency", asker=str(steps[-1].owner))
    return found
