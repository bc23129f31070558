"""Folders that hold a workspace of their own, and folders that Bazel is told to ignore."""

from __future__ import annotations

import os
import re
from dataclasses import replace

from bazelw.bazel import workspace
from bazelw.catalogue.phrases import say
from bazelw.model.change import Level
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog
from bazelw.project import reach, tree
from bazelw.project.edit import lines
from bazelw.project.plan import Plan
from bazelw.system import files
from bazelw.system.words import listing

_VENDORED = re.compile(r"(?:.*/)?(?:third[_-]?party|externals?|vendor|submodules|deps|examples?|e2e|testdata)/[^/]+")
_OWN_LABEL_MISSING = re.compile(r"(?:corresponding package, but|cannot load|Label) '@{0,2}//")


def nested_workspace(suspicion: Suspicion, build: Build) -> Finding | None:
    project = build.project
    marker = _outermost_marker(
        build.root, suspicion.captured.get("package") or project.package_of(suspicion.failure.path) or ""
    )
    folder = os.path.dirname(marker)
    if not marker or not _is_only_swept_up(folder, build):
        return None
    found = Finding(facts={"folder": folder, "marker": marker}, subject=folder)
    if users := reach.mentioning(project, folder):
        return found.as_case("in-use", users=listing(map(build.shown, users)))
    plan = project.plan(lambda draft: draft.change_text(".bazelignore", lines.add_line, folder))
    if not project.listing.is_whole:
        plan = Plan(refusal=say("too-costly"))
    return replace(found, fix=plan.fix(level=Level.UNSAFE_EDIT), notes=plan.notes)


def nested_workspace_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    """It shows only that a wildcard reached a vendored folder, whose labels do not resolve."""
    folder = _VENDORED.match(suspicion.captured.get("package", ""))
    if not folder or "under directory" not in suspicion.evidence or not _OWN_LABEL_MISSING.search(suspicion.evidence):
        return None
    return Finding("likely", {"folder": folder[0]})


def _outermost_marker(root: str, package: str) -> str:
    """The path, from the root, of the file that makes a folder above the package a workspace."""
    paths = (f"{folder}/{marker}" for folder in _folders_down_to(package) for marker in workspace.MARKERS)
    return next((path for path in paths if files.is_file(f"{root}/{path}")), "")


def _folders_down_to(package: str) -> list[str]:
    parts = package.split("/") if package and ".." not in package.split("/") else []
    return ["/".join(parts[:depth]) for depth in range(1, len(parts) + 1)]


def _is_only_swept_up(folder: str, build: Build) -> bool:
    """Whether a wildcard from above reaches the folder, and no target names anything in it."""
    here = build.project.current_package
    texts = build.invocation.targets
    if build.invocation.command in ("query", "cquery", "aquery"):
        texts = re.findall(r"[\w@/.:*+-]+", " ".join(texts))
    labels = [label for text in texts if not text.startswith("-") and (label := Label.parse(text, here))]
    is_named = any(label.repo.is_main and f"{label.package}/".startswith(f"{folder}/") for label in labels)
    return not is_named and any(label.is_recursive and label.covers(Label(folder, "all")) for label in labels)


def package_ignored(suspicion: Suspicion, build: Build) -> Finding | None:
    package, found = suspicion.captured["package"], Finding()
    if line := next(filter(None, map(tree.Ignored(build.root).line_for, _folders_down_to(package))), None):
        found = Finding("listed", {"place": build.shown(line)}, location=line)
    elif package in build.project.deleted_packages:
        naming = [option for option in build.options.named("deleted_packages") if package in str(option.argument)]
        found = Finding("listed", {"place": say("deleted-in", origin=build.origin(naming[0]))})
    if marker := _outermost_marker(build.root, package):
        return found.as_case("own-workspace", folder=os.path.dirname(marker), root=build.root)
    return found
