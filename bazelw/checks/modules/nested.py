"""Folders that hold a workspace of their own, and folders that Bazel is told to ignore."""

from __future__ import annotations

import os
import re

from bazelw.bazel import workspace
from bazelw.checks.finding import Finding
from bazelw.checks.planning import TOO_COSTLY, Plan, planned
from bazelw.checks.source import Build, Source, needs_build
from bazelw.model.change import Level
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace import reach
from bazelw.workspace.edit import lines

_VENDORED = re.compile(r"(?:.*/)?(?:third[_-]?party|externals?|vendor|submodules|deps|examples?|e2e|testdata)/[^/]+")
_OWN_LABEL_MISSING = re.compile(r"(?:corresponding package, but|cannot load|Label) '@{0,2}//")


def nested_workspace(suspicion: Suspicion, source: Source) -> Finding | None:
    package = suspicion.captured.get("package", "")
    if not isinstance(source, Build):
        return _by_its_name(package, suspicion.evidence)
    package = package or source.tree.package_of(suspicion.failure.path) or ""
    marker = _outermost_marker(source.root, package)
    folder = os.path.dirname(marker)
    if not marker or not _is_only_swept_up(folder, source):
        return None
    if users := reach.mentioning(source.tree, folder):
        return Finding(
            facts={"folder": folder},
            checked=[f"there is a {marker}, and {listing(map(source.shown, users))} names a label in that folder"],
            advice=[
                f"Ignoring it would break that. Make {folder} a repository of its own, by local_path_override or "
                "local_repository, and use that in those labels."
            ],
            subject=folder,
        )
    plan = planned(source, lambda draft: draft.change_text(".bazelignore", lines.add_line, folder))
    if not source.tree.listing.is_whole:
        plan = Plan(refusal=TOO_COSTLY)
    return Finding(
        facts={"folder": folder},
        notes=[Note("checked", f"there is a {marker}"), *plan.notes],
        fix=plan.fix(f"with {folder} in .bazelignore", Level.UNSAFE_EDIT),
        subject=folder,
    )


def _by_its_name(package: str, evidence: str) -> Finding | None:
    """A saved log shows only that a wildcard reached a vendored folder, whose labels do not resolve."""
    folder = _VENDORED.match(package)
    if not folder or "under directory" not in evidence or not _OWN_LABEL_MISSING.search(evidence):
        return None
    return Finding(facts={"folder": folder[0], "likely": "likely "})


def _outermost_marker(root: str, package: str) -> str:
    """The path, from the root, of the file that makes a folder above the package a workspace."""
    parts = package.split("/") if package and ".." not in package.split("/") else []
    folders = ("/".join(parts[:depth]) for depth in range(1, len(parts) + 1))
    paths = (f"{folder}/{marker}" for folder in folders for marker in workspace.MARKERS)
    return next((path for path in paths if files.is_file(f"{root}/{path}")), "")


def _is_only_swept_up(folder: str, build: Build) -> bool:
    """Whether a wildcard from above reaches the folder, and no target names anything in it."""
    here = workspace.current_package(build.root)
    texts = build.invocation.targets
    if build.invocation.command in ("query", "cquery", "aquery"):
        texts = re.findall(r"[\w@/.:*+-]+", " ".join(texts))
    labels = [label for text in texts if not text.startswith("-") and (label := Label.parse(text, here))]
    is_named = any(label.repo.is_main and f"{label.package}/".startswith(f"{folder}/") for label in labels)
    return not is_named and any(label.is_recursive and label.covers(Label(folder, "all")) for label in labels)


@needs_build
def package_ignored(suspicion: Suspicion, build: Build) -> Finding | None:
    package = suspicion.captured["package"]
    reason, place = _ignored_by(package, build)
    advice = []
    if marker := _outermost_marker(build.root, package):
        folder = os.path.dirname(marker)
        advice = [f"{folder} is a workspace of its own. Build from there:", f"$ cd {build.root}/{folder}"]
    elif reason:
        advice = ["If it belongs to this workspace, take it out there."]
    return Finding(notes=[Note("why", reason)] if reason else [], advice=advice, location=place)


def _ignored_by(package: str, build: Build) -> tuple[str, Location | None]:
    path = f"{build.root}/.bazelignore"
    for number, line in enumerate(files.read_text(path).splitlines(), 1):
        if line.strip() and f"{package}/".startswith(f"{os.path.normpath(line.strip())}/"):
            return f".bazelignore:{number} lists {line.strip()}", Location(path, number)
    for option in build.options.named("deleted_packages"):
        if package in [name.lstrip("/") for name in (option.argument.value or "").split(",")]:
            return f"--deleted_packages lists it, in {build.origin(option)}", None
    if "ignore_directories" in files.read_text(f"{build.root}/REPO.bazel"):
        return "ignore_directories in REPO.bazel covers it", None
    return "", None
