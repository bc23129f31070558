"""What is left to prove when a command ends red, so that its own attempts have not shown it.

Bazel stops at the first failure, and may not have got to the target that an edit was for. And an action that fails only
now may have been hidden behind the old failure, or broken by the edit.
"""

from __future__ import annotations

import itertools
import os
from collections.abc import Sequence

from bazelw.bazel import relations
from bazelw.bazel.client import Client
from bazelw.bazel.records import NoRecordError, package_of
from bazelw.bazel.workspace import BUILD_FILES
from bazelw.model.attempt import Applied, Attempt
from bazelw.model.change import Fix
from bazelw.model.failure import Failure, Kind
from bazelw.model.label import Label
from bazelw.project.plans import labels
from bazelw.repair import effects, losses, verdict
from bazelw.repair.attempts import Examined
from bazelw.repair.rehearsal import Admitted, Bench, quietly
from bazelw.report import patch

_MOST_CONTROLS = 5


def uncured(bench: Bench, unproved: Sequence[Applied], last: Examined) -> dict[Fix, str]:
    """The reason for each fix whose failure is not shown to be gone."""
    tests = [applied for applied in unproved if applied.diagnosis.failure.kind is Kind.TEST]
    others = [applied for applied in unproved if applied not in tests]
    found = {applied.fix: reason for applied in tests if (reason := _why_test_fails(bench, applied, last))}
    try:
        return found | (_unbuilt(bench, others, last) if others else {})
    except NoRecordError as error:
        return found | {applied.fix: f"the build did not start: {error}" for applied in others}


def _why_test_fails(bench: Bench, applied: Applied, last: Examined) -> str:
    tests = {failure.target for failure in applied.failures}
    if failing := [each.target for each in last.attempt.failures if each.kind is Kind.TEST and each.target in tests]:
        return f"{failing[0]} fails all the same"
    try:
        with bench.asking("running the test that the edit is for") as client:
            attempt = quietly(client, "test", *client.flags_for("test"), "--", *map(str, tests))
    except NoRecordError as error:
        return f"the test did not start: {error}"
    return "" if attempt.exit_code == 0 else f"{applied.diagnosis.failure.target} does not pass with it"


def _unbuilt(bench: Bench, unproved: Sequence[Applied], last: Examined) -> dict[Fix, str]:
    with bench.asking("building the targets that the edits are for") as client:
        attempt = last.attempt
        if not client.options.is_on("keep_going") or attempt.was_cut_short:
            attempt = _build(client, [failure for applied in unproved for failure in applied.failures])
        blocked = {applied.fix: reason for applied in unproved if (reason := _broken_dep(client, applied, attempt))}
    return blocked | verdict.objections(unproved, attempt)


def _build(client: Client, failures: Sequence[Failure]) -> Attempt:
    """A tool, or what has no label, is built only by way of the command's own targets."""
    targets = [None if failure.for_tool else failure.target for failure in failures]
    if not all(targets):
        return quietly(client, "build", *effects.only_building(client).adding(["--keep_going"]).args)
    return quietly(client, "build", *client.flags_for("build"), "--keep_going", "--", *sorted(set(map(str, targets))))


def _broken_dep(client: Client, applied: Applied, attempt: Attempt) -> str:
    """An action that waits for what the edit has added did not run, so its silence proves nothing."""
    failing = {failure.target for failure in attempt.failures if failure.target and failure.kind.is_action}
    texts = [text for text in verdict.added_strings(applied.fix) if text.startswith(("//", "@", ":"))]
    packages = _packages_edited(applied.fix, client.bazel.root or "") or ()
    for added in filter(None, (labels.as_read(text, package) for text in texts for package in packages)):
        if failing and not added.name.startswith("__") and (broken := relations.reached_from(client, added, failing)):
            return f"it brings in {broken[0]}, which does not build"
    return ""


def broken(bench: Bench, steps: Sequence[Admitted], first: Attempt, last: Examined) -> dict[Fix, str]:
    """The fixes that reach a target which fails now, and builds without any edit."""
    failed_before = {str(verdict.target_of(failure)) for failure in first.failures}
    hidden = failed_before.union(*(losses.with_dependents(failed_before, step.rules) for step in steps))
    reached = (
        (failure, [fix for step in steps for fix in _reaching(step, failure.target, last.build.root)])
        for failure in last.attempt.failures
        if failure.kind.is_action and failure.target and not failure.for_tool and str(failure.target) not in hidden
    )
    held, found = list(bench.editor.steps), dict[Fix, str]()
    for failure, fixes in itertools.islice((pair for pair in reached if pair[1]), _MOST_CONTROLS):
        bench.editor.hold([])
        if _builds(bench, failure):
            found |= dict.fromkeys(fixes, f"{failure.target} builds without it, and fails with it")
    bench.editor.hold(held)
    return found


def _builds(bench: Bench, failure: Failure) -> bool:
    try:
        with bench.asking(f"building {failure.target} without the edits, to compare") as client:
            return _build(client, [failure]).exit_code == 0
    except NoRecordError:
        return False


def _reaching(step: Admitted, target: Label, root: str) -> list[Fix]:
    """The fixes that the target may depend on."""

    def reaches(fix: Fix) -> bool:
        if (packages := _packages_edited(fix, root)) is None:
            return not target.repo.is_main or str(target) in step.affected
        edited = (label for label in step.affected if package_of(label) in packages)
        return str(target) in losses.with_dependents(edited, step.rules)

    return list(filter(reaches, step.fixes))


def _packages_edited(fix: Fix, root: str) -> set[str] | None:
    """None if it edits more than BUILD files."""
    paths = [os.path.split(patch.relative(edit.path, root)) for edit in fix.edits]
    return {folder for folder, _ in paths} if all(name in BUILD_FILES for _, name in paths) else None
