"""Files and modules that the workspace has, and the test was not given."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence

from bazelw.catalogue.phrases import say
from bazelw.model.change import Fix
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes import runfiles
from bazelw.probes.build import Build, SavedLog
from bazelw.project import git
from bazelw.system.words import listing


def data_missing_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    paths = runfiles.unopened(suspicion.failure)
    return Finding("likely", {"files": listing(paths)}) if paths else None


def data_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    test, project = suspicion.failure.target, build.project
    lacking = [each for each in runfiles.wanted_by(build, suspicion.failure) if not each.is_in_runfiles]
    labels = list(filter(None, (project.label_of(each.path) for each in lacking)))
    if not test or not labels:
        return None
    # A library that opens a file beside itself needs it wherever it is used.
    test = _reader(suspicion, build, labels) or test
    place = project.declaration(test)
    found = Finding(facts={"target": str(test), "files": listing(each.path for each in lacking)}, location=place)
    if private := [each.path for each in lacking if git.ignores(build.root, each.path)]:
        return found.as_case("ignored-by-git", private=listing(private))
    unexported = [label for label in labels if label.package != test.package and not project.declares(label)]
    found = found.as_case(
        "known",
        place=build.shown(place) if place else None,
        data=" + ".join(_data_entry(build, label, test) for label in labels).replace('"] + ["', '", "'),
        export=[say("must-export", package=label.package, name=label.name) for label in unexported],
        left=[say("starts-in-root", path=each.path, opened=each.opened) for each in lacking if each.is_misspelled],
    )
    return dataclasses.replace(
        found, fix=_adding_data(build, test, labels), subject=f"{test} {' '.join(map(str, labels))}"
    )


def _reader(suspicion: Suspicion, build: Build, wanted: Sequence[Label]) -> Label | None:
    """The library whose Python source opened the files, if they are in its package."""
    lines = (line for line in suspicion.failure.output if line.strip() == suspicion.evidence)
    path, _ = runfiles.innermost_source(build, suspicion.failure, next(lines, ""))
    source = build.project.label_of(path) if path else None
    if not source or any(label.package != source.package for label in wanted):
        return None
    readers = build.project.rules_listing(source, ["srcs"])
    return readers[0].label if len(readers) == 1 and not readers[0].is_for_tests_only else None


def _is_folder(build: Build, label: Label) -> bool:
    return os.path.isdir(build.project.path_of(label))


def _spelling(build: Build, label: Label, test: Label) -> str:
    if label.package != test.package:
        return str(label)
    return f":{label.name}" if build.project.declares(label) else label.name


def _data_entry(build: Build, label: Label, test: Label) -> str:
    if _is_folder(build, label) and label.package == test.package:
        return f'glob(["{label.name}/**"])'
    return f'["{_spelling(build, label, test)}"]'


def _adding_data(build: Build, test: Label, labels: Sequence[Label]) -> Fix | None:
    """Only within the test's package: what another package exports is that package's decision."""
    if any(label.package != test.package or _is_folder(build, label) for label in labels):
        return None
    rule = build.project.rule(test)
    return build.project.adding_to(rule, "data", [_spelling(build, label, test) for label in labels]) if rule else None


def path_from_package(suspicion: Suspicion, build: Build) -> Finding | None:
    for each in runfiles.wanted_by(build, suspicion.failure):
        if each.is_in_runfiles and each.is_misspelled and (test := suspicion.failure.target):
            return Finding(facts={"opened": each.opened, "path": each.path}, location=build.project.declaration(test))
    return None
