"""Files and modules that the workspace has, and the test was not given."""

from __future__ import annotations

import dataclasses
import itertools
import os
import re
from collections.abc import Sequence

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.checks import runfiles
from bazelw.checks.deps import edges
from bazelw.checks.finding import Finding
from bazelw.checks.planning import adding_to
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.checks.targets import owners
from bazelw.checks.tests.subject import LIKELY, of_a_test, place_of, rule_of
from bazelw.model.change import Fix
from bazelw.model.diagnosis import Note
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace import git

_MODULE_ENDINGS = (".py", "/__init__.py")
_IMPORT = re.compile(r"\s+(?:from (\w[\w.]*) )?import ([\w.]+)")


@of_a_test
def data_missing(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        paths = runfiles.unopened(suspicion.failure)
        return Finding(facts={"files": listing(paths), **LIKELY}) if paths else None
    lacking = [wanted for wanted in runfiles.wanted_by(source, suspicion.failure) if not wanted.is_in_runfiles]
    labels = list(filter(None, (runfiles.label_of(source, wanted.path) for wanted in lacking)))
    if not labels:
        return None
    if private := [wanted.path for wanted in lacking if git.ignores(source.root, wanted.path)]:
        advice = [f"If the test needs {listing(private)}, give it a copy that may be committed, or a variable."]
        checked = [f"Git ignores {listing(private)}, so it may hold secrets, and others do not have it"]
        facts = {"files": listing(wanted.path for wanted in lacking), **LIKELY}
        return Finding(checked, facts, advice, location=place_of(source, test))
    entries = [_data_entry(source, label, test) for label in labels]
    place = place_of(source, test)
    advice = [f"Add to the test's rule{f' in {source.shown(place)}' if place else ''}:"]
    advice += [f"| data = {' + '.join(entries)},".replace('"] + ["', '", "')]
    advice += [
        f'The package //{label.package} must have exports_files(["{label.name}"]).'
        for label in labels
        if label.package != test.package and not source.tree.declares(label)
    ]
    notes = [
        Note("left", f"the test starts in the root, so it must open {wanted.path}, not {wanted.opened}")
        for wanted in lacking
        if wanted.is_misspelled
    ]
    return Finding(
        facts={"files": listing(wanted.path for wanted in lacking)},
        advice=advice,
        notes=notes,
        fix=_adding_data(source, test, labels),
        location=place,
        subject=f"{test} {' '.join(map(str, labels))}",
    )


def _is_folder(build: Build, label: Label) -> bool:
    return os.path.isdir(os.path.join(build.root, label.package, label.name))


def _spelling(build: Build, label: Label, test: Label) -> str:
    if label.package != test.package:
        return str(label)
    return f":{label.name}" if build.tree.declares(label) else label.name


def _data_entry(build: Build, label: Label, test: Label) -> str:
    if _is_folder(build, label) and label.package == test.package:
        return f'glob(["{label.name}/**"])'
    return f'["{_spelling(build, label, test)}"]'


def _adding_data(build: Build, test: Label, labels: Sequence[Label]) -> Fix | None:
    """Only within the test's package: what another package exports is that package's decision."""
    if any(label.package != test.package or _is_folder(build, label) for label in labels):
        return None
    rule = rule_of(build, test)
    return adding_to(build, rule, "data", [_spelling(build, label, test) for label in labels]) if rule else None


@of_a_test
def path_from_package(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        return None
    for wanted in runfiles.wanted_by(source, suspicion.failure):
        if wanted.is_in_runfiles and wanted.is_misspelled:
            return Finding(facts={"opened": wanted.opened, "path": wanted.path}, location=place_of(source, test))
    return None


@of_a_test
def import_undeclared(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        return None
    for module in _modules_wanted(suspicion):
        stem = module.replace(".", "/")
        paths = (os.path.join(folder, stem + ending) for folder in ("", test.package) for ending in _MODULE_ENDINGS)
        if not (path := next((path for path in paths if files.is_file(f"{source.root}/{path}")), None)):
            continue
        if not runfiles.lacks(suspicion.failure, path):
            return None
        found = [rule for rule in owners.of_file(source, f"{source.root}/{path}", ["srcs"]) if "library" in rule.kind]
        if len(found) != 1:
            checked = f"{listing(str(rule.label) for rule in found) or 'no library'} has {path} in its srcs"
            return Finding([checked], {"module": module}, location=place_of(source, test))
        return _adding_library(source, suspicion, test, module, found[0])
    return None


def _adding_library(build: Build, suspicion: Suspicion, test: Label, module: str, library: Rule) -> Finding | None:
    """The dep goes on the rule whose source has the import. On the test, it would leave every other user broken."""
    importer = runfiles.importing_file(build, suspicion.failure, suspicion.evidence)
    tested = rule_of(build, test)
    if not tested:
        return None
    users = owners.of_file(build, f"{build.root}/{importer}", ["srcs"]) if importer else []
    if any(user.label == test for user in users):
        users = [tested]
    elif len(users) > 1:
        used = relations.reached_from(build.client, test, [user.label for user in users]) or []
        users = [user for user in users if user.label in used]
    facts = {"module": module}
    if len(users) != 1:
        advice = [f"Add {library.label} to the deps of the rule that has {importer or 'the import'}."]
        return Finding(facts=facts, advice=advice, location=place_of(build, test))
    finding = edges.missing_edge(build, users[0], [library])
    return dataclasses.replace(finding, facts={**finding.facts, **facts}, location=users[0].location)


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
