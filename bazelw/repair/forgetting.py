"""Finds out whether remembered flags broke a build, and forgets them if so."""

from __future__ import annotations

from collections.abc import Sequence

from bazelw.config.settings import Settings
from bazelw.model.attempt import TESTS_FAILED, Obstacle
from bazelw.repair import blame, recall, verdict
from bazelw.repair.attempts import Attempts, Examined
from bazelw.repair.trial import Trial
from bazelw.report import blocks, messages
from bazelw.state.store import Remembered
from bazelw.system import notice
from bazelw.system.deadline import time_limit


def forget_named(attempts: Attempts, current: Examined, settings: Settings) -> bool:
    """Forgets those that the failure points at, and says whether there were any."""
    backfires = {remedy.id: remedy.fix_spec.backfires for remedy in settings.remedies()}
    with time_limit(1):  # A team's patterns may be among them.
        named = [
            entry
            for entry in attempts.recalled
            if verdict.points_at(entry.arguments, backfires.get(entry.remedy, ()), current.attempt.failures)
        ]
    if named:
        _forget(attempts, named, "this failure points at it", is_retrying=not current.attempt.obstacle)
    return bool(named)


def try_without(attempts: Attempts, current: Examined, trial: Trial) -> Examined | None:
    """An attempt without the remembered flags, if they could have caused the failure and did."""
    # Once a test has started, the attempts only build.
    if current.attempt.obstacle not in (None, Obstacle.TEST_STARTED) or current.attempt.exit_code in (0, TESTS_FAILED):
        return None
    with attempts.runner.interruptible():
        if not blame.may_be_to_blame(attempts.recalled, current.build):
            return None
    flags = recall.arguments_of(attempts.recalled)
    blocks.show(messages.trying_without(flags))
    attempts.runner.may_cut_short, only_builds = False, bool(attempts.tested)
    control = trial.again(with_remembered=False)
    if control.attempt.exit_code not in (0, TESTS_FAILED):
        blocks.show(messages.not_to_blame(flags))
        return None
    _forget(attempts, attempts.recalled, "the build works without it")
    if only_builds:
        notice.say("a test had started, and none is started twice; run the command again")
    return control


def _forget(attempts: Attempts, entries: Sequence[Remembered], cause: str, is_retrying: bool = False) -> None:
    if attempts.bazel.root:
        recall.forget(attempts.bazel.root, entries)
    blocks.show(messages.forgot(recall.arguments_of(entries), cause, is_retrying))
    attempts.recalled = [entry for entry in attempts.recalled if entry not in entries]
