"""A label that names nothing: what was meant, and the edit where that is evident."""

from __future__ import annotations

import os
import re

from bazelw.bazel import query, workspace
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.ownership import owner_of
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source, needs_build
from bazelw.checks.targets import graph, owners
from bazelw.model.change import Level
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.system.words import listing, nearest
from bazelw.workspace.plans import labels

_REFERRER = re.compile(r"referenced by '([^'\s]+)'")
_LABEL = re.compile(r"//[\w./+-]*:[\w./+-]+")
_SHORTEST_NAME = 4


@needs_build
def nearest_target(suspicion: Suspicion, build: Build) -> Finding | None:
    wanted = _wanted_label(suspicion, build)
    if not wanted or not wanted.repo.is_main:
        return Finding()
    neighbours = {label.name: label for label in _in_package(build, wanted.package) if label != wanted}
    if similar := nearest(wanted.name, neighbours, cutoff=0.8):
        return _unless_bazel_said(suspicion.failure, [neighbours[similar]])
    everything = [rule.label for rule in graph.all_rules(build)] or build.tree.declared_labels
    namesakes = [label for label in everything if label.name == wanted.name and label != wanted]
    guesses = sorted(namesakes, key=lambda label: wanted.package not in label.package)[:3]
    by_name = {label.name: label for label in everything if label != wanted}
    if similar := nearest(wanted.name, neighbours):
        guesses.append(neighbours[similar])
    elif not guesses and (similar := nearest(wanted.name, by_name, cutoff=0.8)):
        guesses.append(by_name[similar])
    if guesses:
        return _unless_bazel_said(suspicion.failure, guesses)
    return Finding([f"//{wanted.package} has {listing(map(str, neighbours.values()), 6)}"] if neighbours else [])


@needs_build
def label_typo(suspicion: Suspicion, build: Build) -> Finding | None:
    """In a BUILD file of the workspace, where one target alone differs by one slip of the hand."""
    failure, wanted = suspicion.failure, _wanted_label(suspicion, build)
    package = build.tree.package_of(failure.path) if failure.location and failure.location.line else None
    if not wanted or not wanted.repo.is_main or package is None or not owner_of(failure, build.root).is_users:
        return None
    meant, path = _one_slip_away(build, wanted), workspace.build_file(build.root, package)
    if len(meant) != 1 or not path:
        return None
    plan = planned(build, lambda draft: labels.correct(draft, path, package, wanted, meant[0]))
    return Finding(
        facts={"label": str(wanted), "meant": str(meant[0]), "place": build.shown(failure.location or path)},
        notes=plan.notes,
        fix=plan.fix(f"with {meant[0]} in place of {wanted}", Level.UNSAFE_EDIT),
    )


def missing_input(suspicion: Suspicion, source: Source) -> Finding | None:
    """For a file of the workspace, Bazel's message says it all."""
    label = Label.parse(suspicion.captured["label"])
    if not label or label.repo.is_main:
        return None
    has_force = not source.version or source.version >= (7, 1)
    command = f"bazel fetch --force --repo={label.repo}" if has_force else "bazel clean --expunge"
    return Finding(facts={"repository": f"@{label.repo.apparent_name}", "command": command})


def _wanted_label(suspicion: Suspicion, build: Build) -> Label | None:
    if "label" in suspicion.captured:
        return Label.parse(suspicion.captured["label"])
    package, failure = suspicion.captured.get("package", ""), suspicion.failure
    folder = workspace.current_package(build.root)
    named = [*map(Label.parse, _LABEL.findall(failure.header))]
    named += [Label.parse(target, folder) for target in build.invocation.targets[:100]]
    if referrer := (found := _REFERRER.search(failure.header)) and Label.parse(found[1]):
        named += [label for rule in query.rules(build.client, [referrer]) for label in sorted(rule.inputs, key=str)]
    return next((label for label in named if label and label.package == package), Label.parse(f"//{package}"))


def _in_package(build: Build, package: str) -> list[Label]:
    if not workspace.build_file(build.root, package):
        return []
    return [label for rule in owners.neighbours(build, Label(package, "")) for label in (rule.label, *rule.outputs)]


def _unless_bazel_said(failure: Failure, guesses: list[Label]) -> Finding | None:
    said = re.search(r"did you mean '?([^'\s?,]+)", failure.text)
    if said and len(guesses) == 1 and said[1].lstrip(":") == guesses[0].name:
        return None
    return Finding(advice=[f"Did you mean {' or '.join(dict.fromkeys(map(str, guesses)))}?"])


def _one_slip_away(build: Build, wanted: Label) -> list[Label]:
    if workspace.build_file(build.root, wanted.package):
        folder = os.path.dirname(wanted.name)
        paths = (
            os.path.join(folder, name) for name in files.list_folder(os.path.join(build.root, wanted.package, folder))
        )
        sources = [
            Label(wanted.package, path) for path in paths if files.is_file(f"{build.root}/{wanted.package}/{path}")
        ]
        known = dict.fromkeys([*_in_package(build, wanted.package), *sources])
        return [label for label in known if is_slip(wanted.name, label.name)]
    found = []
    for package in _similar_folders(build.root, wanted.package):
        # In //shpo, the one slip is in the name as well.
        is_short = wanted.name == os.path.basename(wanted.package)
        names = {wanted.name, os.path.basename(package)} if is_short else {wanted.name}
        found += [label for label in _in_package(build, package) if label.name in names]
    return found


def _similar_folders(root: str, package: str) -> list[str]:
    parts = package.split("/")
    return [
        "/".join([*parts[:index], name, *parts[index + 1 :]])
        for index, part in enumerate(parts)
        for name in files.list_folder(os.path.join(root, *parts[:index]))
        if is_slip(part, name)
    ]


def is_slip(typed: str, real: str) -> bool:
    """One letter more, less or other, or two swapped. Another digit is another version, and no slip."""
    if typed == real or max(len(typed), len(real)) < _SHORTEST_NAME:
        return False
    if re.findall("[0-9]+", typed) != re.findall("[0-9]+", real):
        return False
    pairs = enumerate(zip(typed, real, strict=False))
    first = next((index for index, (one, other) in pairs if one != other), min(len(typed), len(real)))
    wrong, right = typed[first:], real[first:]
    is_swap = wrong[:2] == right[:2][::-1] and wrong[2:] == right[2:]
    return is_swap or wrong[1:] in (right, right[1:]) or wrong == right[1:] or typed.lower() == real.lower()
