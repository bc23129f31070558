"""Files and modules that the workspace has, and the test was not given."""

from __future__ import annotations

import dataclasses
import itertools
import os
import re
from collections.abc import Sequence

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.deps import edges
from bazelw.model.change import Fix
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes import runfiles
from bazelw.probes.build import Build, SavedLog
from bazelw.project import git
from bazelw.system import files
from bazelw.system.words import listing

_MODULE_ENDINGS = (".py", "/__init__.py")
_IMPORT = re.compile(r"\s+(?:from (\w[\w.]*) )?import ([\w.]+)")


def data_missing_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    paths = runfiles.unopened(suspicion.failure)
    return Finding("likely", {"files": listing(paths)}) if paths else None


def data_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    test, project = suspicion.failure.target, build.project
    lacking = [each for each in runfiles.wanted_by(build, suspicion.failure) if not each.is_in_runfiles]
    labels = list(filter(None, (project.label_of(each.path) for each in lacking)))
    if not test or not labels:
        return None
    place = project.declaration(test)
    found = Finding(facts={"files": listing(each.path for each in lacking)}, location=place)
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


def import_undeclared(suspicion: Suspicion, build: Build) -> Finding | None:
    test, project = suspicion.failure.target, build.project
    for module in _modules_wanted(suspicion):
        stem, folders = module.replace(".", "/"), ("", test.package if test else "")
        paths = (os.path.join(folder, stem + ending) for folder in folders for ending in _MODULE_ENDINGS)
        if not (path := next((path for path in paths if files.is_file(f"{build.root}/{path}")), None)):
            continue
        if not test or not runfiles.lacks(suspicion.failure, path):
            return None
        found = [rule for rule in project.rules_listing(project.label_of(path), ["srcs"]) if "library" in rule.kind]
        if len(found) != 1:
            facts = {"module": module, "file": path, "libraries": listing(str(rule.label) for rule in found) or None}
            return Finding("no-one-library", facts, location=project.declaration(test))
        return _adding_library(build, suspicion, test, module, found[0])
    return None


def _adding_library(build: Build, suspicion: Suspicion, test: Label, module: str, library: Rule) -> Finding | None:
    """The dep goes on the rule whose source has the import. On the test, it would leave every other user broken."""
    importer, project = runfiles.importing_file(build, suspicion.failure, suspicion.evidence), build.project
    if not (tested := project.rule(test)):
        return None
    users = project.rules_listing(project.label_of(importer), ["srcs"]) if importer else []
    if any(user.label == test for user in users):
        users = [tested]
    elif len(users) > 1:
        used = relations.reached_from(build.client, test, [user.label for user in users]) or []
        users = [user for user in users if user.label in used]
    if len(users) != 1:
        facts = {"module": module, "provider": str(library.label), "importer": importer or None}
        return Finding("no-one-user", facts, location=project.declaration(test))
    finding = edges.missing_edge(build, users[0], [library]).as_case(module=module)
    return dataclasses.replace(finding, location=users[0].location)


def _modules_wanted(suspicion: Suspicion) -> list[str]:
    """The most exact first. Python names only the first part that it lacks, but quotes the whole import above."""
    missing = ".".join(filter(None, [suspicion.captured["module"], suspicion.captured.get("name")]))
    above = itertools.takewhile(lambda line: line.strip() != suspicion.evidence, suspicion.failure.output)
    imports = [found for line in above if (found := _IMPORT.match(line))]
    if not imports:
        return [missing]
    parent, child = imports[-1].groups()
    quoted = [f"{parent}.{child}", parent] if parent else [child]
    return [module for module in quoted if f"{module}.".startswith(f"{missing}.")] or [missing]
