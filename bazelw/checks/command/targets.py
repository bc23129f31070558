"""Commands that have nothing to build, test or run."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence

from bazelw.bazel import query, workspace
from bazelw.bazel.invocation import Invocation
from bazelw.checks.command.flag_facts import (
    pasteable,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.checks.targets import graph, missing
from bazelw.model.attempt import BUILD_FAILED
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import environ
from bazelw.system.words import listing


def missing_target(suspicion: Suspicion, source: Source) -> Finding | None:
    invocation = source.invocation
    if invocation is None:
        follows_error = any(line.startswith("ERROR") for line in suspicion.failure.context)
        is_consequence = "No test targets" in suspicion.evidence or ("Found 0" in suspicion.evidence and follows_error)
        return None if is_consequence else Finding()
    if not missing.names_none(invocation):
        return None
    command = invocation.command or "build"
    facts = {"command": command}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    if source.options.named("", "target_pattern_file"):
        return None
    if command == "run":
        return Finding(facts=facts, advice=_example_commands(source.typed, missing.likely_targets(source)))
    evidence, built_nothing = next(missing.evidence(source), None), source.exit_code == 0
    if not evidence:
        return dataclasses.replace(_without_evidence(source), facts=facts, built_nothing=built_nothing)
    if evidence.is_default:
        facts["keep"] = ""
    replacement = evidence.fix.replacement if evidence.fix else None
    if replacement and source.exit_code == BUILD_FAILED:
        # Something else failed too, and would fail a retry.
        return Finding([evidence.reason], facts, ["Name it:", pasteable(replacement.after)])
    if replacement and evidence.fix and not (built_nothing or evidence.is_default):
        # Bare Bazel fails here, as it must when a script's list of tests comes out empty. Only a person can tell.
        return Finding([evidence.reason], facts, ["Name it:", pasteable(replacement.after)], choices=[evidence.fix])
    return Finding([evidence.reason], facts, fix=evidence.fix, built_nothing=built_nothing)


def _without_evidence(build: Build) -> Finding:
    checked = list(filter(None, [missing.closest_manual(build)]))
    if environ.in_ci():
        checked.append("with CI set, only default_targets in .bazelw.toml may supply one")
    likely = missing.likely_targets(build)
    advice = [
        *_example_commands(build.typed, likely),
        'If an empty list is fine, set missing-target = "off" under [remedies] in .bazelw.toml, or write:',
        f"$ bazel {build.typed.command} -- $TARGETS",
    ]
    choices = [] if build.exit_code == BUILD_FAILED else [missing.adding(build.typed, [label]) for label in likely]
    return Finding(checked, advice=advice, choices=choices)


def _example_commands(typed: Invocation, labels: Sequence[Label]) -> list[str]:
    if not labels:
        return ["Name a target. To list them:", "$ bazel query //..."]
    return ["Name a target, such as:", *(pasteable([*typed.argv, str(label)]) for label in labels)]


@needs_build
def no_test_targets(suspicion: Suspicion, build: Build) -> Finding | None:
    if not build.invocation.targets:
        return None  # Empty on purpose, or else the matter of missing-target.
    filters = build.options.named("test_tag_filters", "test_size_filters", "test_lang_filters", "test_timeout_filters")
    checked = [f"{build.origin(option)} sets {option.argument}" for option in filters]
    if filters and any("excluded by filters" in failure.text for failure in build.failures):
        return Finding(
            checked, advice=[f"That leaves out every test. An empty --{filters[-1].argument.name}= lifts it."]
        )
    here = workspace.current_package(build.root)
    patterns = list(filter(None, (Label.parse(target, here) for target in build.invocation.targets[:100])))
    tests = [rule for rule in graph.all_rules(build) if rule.is_test]
    manual = [rule.label for rule in tests if "manual" in rule.strings("tags")]
    if skipped := [label for label in manual if any(pattern.covers(label) for pattern in patterns)]:
        advice = ["A wildcard leaves out tests that are tagged manual. Name them:", f"$ bazel test {skipped[0]}"]
        return Finding(checked, advice=advice)
    if tests:
        checked.append(f"the workspace's tests are {listing((str(rule.label) for rule in tests), 5)}")
    return Finding(checked)


@needs_build
def run_not_executable(suspicion: Suspicion, build: Build) -> Finding | None:
    label = Label.parse(suspicion.captured["label"])
    return _with_programs(build, dataclasses.replace(label, name="all") if label else None)


@needs_build
def run_needs_one_target(suspicion: Suspicion, build: Build) -> Finding | None:
    targets = build.invocation.targets
    pattern = Label.parse(targets[0], workspace.current_package(build.root)) if targets else None
    return _with_programs(build, pattern) if pattern and pattern.is_wildcard else None


def _with_programs(build: Build, pattern: Label | None) -> Finding:
    rules = query.rules(build.client, [pattern], graph.seconds_allowed(build.tree)) if pattern else []
    programs = [str(rule.label) for rule in rules if rule.is_program]
    return Finding([f"the programs in {pattern} are {listing(programs, 5)}"] if programs else [])
