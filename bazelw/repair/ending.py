"""The end of the loop: what is left to say, what is remembered, and the exit code."""

from __future__ import annotations

import dataclasses
from collections.abc import Collection, Sequence

from bazelw.config.settings import Settings
from bazelw.model.attempt import BAD_COMMAND_LINE, TESTS_FAILED, Applied, Obstacle
from bazelw.model.change import Fix
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.mode import Mode
from bazelw.repair import learning, policy, recall
from bazelw.repair.attempts import Examined
from bazelw.repair.scope import Request
from bazelw.repair.store import Remembered
from bazelw.report import blocks, messages
from bazelw.system import notice


def explain(last: Examined, diagnoses: Sequence[Diagnosis], tried: Collection[Fix], obstacle: Obstacle | None) -> None:
    for diagnosis in diagnoses:
        untried = dataclasses.replace(diagnosis, fixes=policy.untried_fixes(diagnosis, tried))
        blocks.show(messages.explained(last.for_screen(untried), obstacle, offers_fix=not last.attempt.is_green))


def conclude(
    last: Examined,
    kept: Sequence[Applied],
    tried: Sequence[Applied],
    attempts: int,
    settings: Settings,
    obstacle: Obstacle | None,
) -> int:
    """Returns the exit code."""
    exit_code = last.attempt.exit_code
    if last.attempt.built_nothing and settings.mode is not Mode.EXPLAIN:
        exit_code = BAD_COMMAND_LINE  # Bazel says 0, which would leave CI green on nothing.
    if not tried:
        return exit_code
    shown = [last.for_screen(dataclasses.replace(applied.diagnosis, fixes=(applied.fix,))) for applied in kept]
    is_built = exit_code in (0, TESTS_FAILED)
    if is_built and kept:
        remembered = _remember(last, kept, settings)
        can_be_saved = not all(entry.is_for_this_machine for entry in remembered)
        blocks.show(messages.built(shown, recall.arguments_of(remembered), can_be_saved))
    elif not is_built and attempts > 1:
        fixes = [applied.fix for applied in tried]
        has_more = any(policy.untried_fixes(diagnosis, fixes) for diagnosis in last.attempt.diagnoses)
        blocks.show(messages.gave_up(shown, attempts, obstacle if has_more else None))
    counted = [applied for applied in tried if not applied.diagnosis.remedy.fix_spec.is_transient]
    if settings.mode is Mode.STRICT and counted:
        exit_code = counted[0].attempt.exit_code or BAD_COMMAND_LINE
        if is_built:
            notice.say(f"exiting with {exit_code} all the same, since the mode is strict")
    return exit_code


def _remember(last: Examined, kept: Sequence[Applied], settings: Settings) -> list[Remembered]:
    bazel = last.build.client.bazel
    if not (last.attempt.is_green and bazel.root and settings.remember) or settings.mode is Mode.STRICT:
        return []
    return learning.remember(bazel.root, Request(bazel, last.run.typed), kept)
