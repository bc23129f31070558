"""A label that is behind the times: Git shows that its file or target has moved, or a hub has it by another name."""

from __future__ import annotations

import dataclasses

from bazelw.checks.bazel.workspace.wrong_labels import wanted_label
from bazelw.deps import hub_labels, moves, repositories, wheels
from bazelw.model.change import Level
from bazelw.model.finding import Finding
from bazelw.model.label import Label, Repo
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, once
from bazelw.project.plan import Plan
from bazelw.project.plans import labels
from bazelw.system import files


def source_moved(suspicion: Suspicion, build: Build) -> Finding | None:
    project, file = build.project, Label.parse(suspicion.captured["label"])
    if not file or not file.repo.is_main or files.exists(project.path_of(file)):
        return None
    path, fate = project.build_file(file.package), project.history.fate(file.path)
    if not path or not fate:
        return None
    new = project.label_of(fate.path) if fate.path else None
    facts = {"file": file.path, "new": fate.path or None, "place": build.shown(path)}
    is_listed = any(new in rule.inputs for rule in project.rules_beside(file))
    if new and new.package == file.package and not is_listed:
        plan = project.plan(lambda draft: labels.correct(draft, path, file.package, file, new))
        return Finding("", facts, plan.fix(), notes=plan.notes, subject=file.path)
    plan = project.plan(lambda draft: labels.drop(draft, path, file.package, file))
    return Finding("moved" if new else "deleted", facts, plan.fix(), notes=plan.notes, subject=file.path)


def target_moved(suspicion: Suspicion, build: Build) -> Finding | None:
    old = wanted_label(suspicion, build)
    if not old or not old.repo.is_main or not (new := moves.successor(build, old)):
        return None
    found = Finding(facts={"old": str(old), "new": str(new)}, subject=str(old))
    if not suspicion.failure.location:
        is_typed = any(Label.parse(word, build.project.current_package) == old for word in build.invocation.targets)
        return found.as_case("typed") if is_typed else None
    plan = _following(build, old, new)
    return dataclasses.replace(found, fix=plan.fix(), notes=plan.notes)


@once
def _following(build: Build, old: Label, new: Label) -> Plan:
    is_whole_package = moves.new_package(build, old.package) == new.package
    return build.project.plan(lambda draft: labels.follow(draft, old, new, is_whole_package))


def hub_label(suspicion: Suspicion, build: Build) -> Finding | None:
    failure, project = suspicion.failure, build.project
    rule = project.rule(failure.referrer) if failure.referrer and failure.referrer.repo.is_main else None
    named = Label.parse(suspicion.captured.get("label") or f"{suspicion.captured['package']}:all")
    if not rule or not named or not (hub := repositories.name_of(build, named.repo)):
        return None
    of_hub = (each for each in rule.inputs if each.repo.apparent_name in (hub, named.repo.apparent_name))
    asked = (each for each in of_hub if each.package == named.package and named.name in ("all", each.name))
    wrong = next((Label(each.package, each.name, Repo(hub)) for each in asked), None)
    meant, is_sure = hub_labels.meant(build, wrong) if wrong else ([], False)
    if not wrong or not meant:
        return _not_locked(build, hub, named.package)
    facts = {"label": wrong.written_in(""), "meant": " or ".join(label.written_in("") for label in meant[:4])}
    if len(meant) > 1:
        return Finding(facts=facts | {"place": build.shown(rule.location)})
    plan = project.plan(lambda draft: labels.correct(draft, rule.location.path, rule.label.package, wrong, meant[0]))
    fix = plan.fix(level=Level.SAFE_EDIT if is_sure else Level.UNSAFE_EDIT)
    return Finding(facts=facts | {"place": build.shown(rule.location)}, fix=fix, notes=plan.notes)


def _not_locked(build: Build, hub: str, package: str) -> Finding | None:
    is_pips = any(label.repo.name == hub for label in wheels.locked(build))
    cure = wheels.how_to_lock(build) if is_pips else []
    return Finding("not-locked", {"hub": hub, "name": package, "cure": cure}) if cure else None
