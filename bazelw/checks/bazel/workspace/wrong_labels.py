"""A label that names nothing: what was probably meant."""

from __future__ import annotations

import re

from bazelw.model.failure import Failure
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, Source
from bazelw.system.words import listing, nearest


def nearest_target(suspicion: Suspicion, build: Build) -> Finding | None:
    wanted = wanted_label(suspicion, build)
    if not wanted or not wanted.repo.is_main:
        return Finding()
    neighbours = {label.name: label for label in in_package(build, wanted.package) if label != wanted}
    if similar := nearest(wanted.name, neighbours, cutoff=0.8):
        return _unless_bazel_said(suspicion.failure, [neighbours[similar]])
    everything = [rule.label for rule in build.project.all_rules] or build.project.declared_labels
    namesakes = [label for label in everything if label.name == wanted.name and label != wanted]
    guesses = sorted(namesakes, key=lambda label: wanted.package not in label.package)[:3]
    by_name = {label.name: label for label in everything if label != wanted}
    if similar := nearest(wanted.name, neighbours):
        guesses.insert(0, neighbours[similar])
    elif not guesses and (similar := nearest(wanted.name, by_name, cutoff=0.8)):
        guesses.append(by_name[similar])
    if guesses:
        return _unless_bazel_said(suspicion.failure, guesses)
    return Finding(facts={"folder": wanted.package, "targets": listing(map(str, neighbours.values()), 6) or None})


def missing_input(suspicion: Suspicion, source: Source) -> Finding | None:
    """For a file of the workspace, Bazel's message says it all."""
    label = Label.parse(suspicion.captured["label"])
    if not label or label.repo.is_main:
        return None
    has_force = not source.version or source.version >= (7, 1)
    command = f"bazel fetch --force --repo={label.repo}" if has_force else "bazel clean --expunge"
    return Finding(facts={"repository": f"@{label.repo.apparent_name}", "command": command})


def wanted_label(suspicion: Suspicion, build: Build) -> Label | None:
    if "label" in suspicion.captured:
        return Label.parse(suspicion.captured["label"])
    package, failure = suspicion.captured.get("package", ""), suspicion.failure
    folder = build.project.current_package
    named = [*Label.all_in(failure.header), *(Label.parse(target, folder) for target in build.invocation.targets[:100])]
    if failure.referrer and (rule := build.project.rule(failure.referrer)):
        named += sorted(rule.inputs, key=str)
    return next((label for label in named if label and label.package == package), Label.parse(f"//{package}"))


def in_package(build: Build, package: str) -> list[Label]:
    if not build.project.build_file(package):
        return []
    rules = build.project.rules_beside(Label(package, ""))
    # The query may have run out of time, or the package may not load.
    return [label for rule in rules for label in (rule.label, *rule.outputs)] or build.project.declared_in(package)


def _unless_bazel_said(failure: Failure, guesses: list[Label]) -> Finding | None:
    said = re.search(r"did you mean '?([^'\s?,]+)", failure.text)
    if said and len(guesses) == 1 and said[1].lstrip(":") == guesses[0].name:
        return None
    return Finding("mistyped", {"guesses": " or ".join(dict.fromkeys(map(str, guesses)))})
