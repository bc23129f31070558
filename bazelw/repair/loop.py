"""The loop: try a fix, judge it, keep it or take it back; until the build works or no fix is left."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence

import psutil

from bazelw.config import settings
from bazelw.config.settings import Settings
from bazelw.model.attempt import Applied, Verdict
from bazelw.model.change import AddFlags, Fix
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.mode import Mode
from bazelw.repair import consent, effects, ending, policy, unlearning
from bazelw.repair.attempts import Attempts, Examined, Runner, StoppedError
from bazelw.repair.policy import Offer, Rules
from bazelw.repair.store import Remembered
from bazelw.report import blocks, messages
from bazelw.system import crash, log, notice
from bazelw.system.deadline import time_limit
from bazelw.system.masking import mask


def repair(runner: Runner, recalled: Sequence[Remembered]) -> int:
    """Goes on from the runner's first run, and returns the status to end with."""
    in_force = settings.in_force(runner.bazel.root)
    if in_force.mode is Mode.OFF or _fails_on_purpose():
        return runner.runs[0].exit_code
    answers = consent.answers(runner.bazel.root, in_force)
    attempts = Attempts(runner, in_force, consent.permissions(in_force, answers), recalled)
    try:
        return Loop(attempts, in_force, consent.rules(in_force, answers)).run()
    except StoppedError:
        return runner.runs[-1].status
    except Exception as error:
        crash.report("the diagnosis", error)
        return runner.runs[0 if in_force.mode is Mode.STRICT else -1].exit_code


def _fails_on_purpose() -> bool:
    """Under Bazelisk's --migrate or --bisect the failure is the answer, and a fix would falsify that."""
    if not os.environ.get("BAZELISK_SKIP_WRAPPER"):
        return False
    try:
        callers = [parent.cmdline() for parent in psutil.Process().parents()[:3]]
    except psutil.Error:
        return False
    return any("bazel" in argv[0] and argv[1].startswith(("--migrate", "--bisect=")) for argv in callers if argv[1:])


class Loop:
    def __init__(self, attempts: Attempts, in_force: Settings, rules: Rules) -> None:
        self._attempts, self._settings, self._rules = attempts, in_force, rules
        self._tried: list[Applied] = []
        self._kept: list[Applied] = []
        self._shown: list[Diagnosis] = []

    def run(self) -> int:
        current = self._attempts.first()
        while following := self._step(current):
            current = following
        tried = [applied.fix for applied in self._tried]
        obstacle = policy.obstacle(current.attempt, len(self._attempts), self._rules)
        unshown = [diagnosis for diagnosis in current.attempt.diagnoses if diagnosis not in self._shown]
        ending.explain(current, unshown, tried, obstacle)
        return ending.conclude(current, self._kept, self._tried, len(self._attempts), self._settings, obstacle)

    def _step(self, current: Examined) -> Examined | None:
        """The attempt to go on from, or None at the end."""
        attempts, attempt = self._attempts, current.attempt
        if attempt.is_green:
            return None
        if attempts.recalled and unlearning.forget_named(attempts, current, self._settings) and not attempt.obstacle:
            return attempts.make(self._fixes())
        with attempts.runner.interruptible():
            chosen = self._choose(current)
        if chosen:
            return self._judge(chosen, current, attempts.make([*self._fixes(), *(applied.fix for applied in chosen)]))
        if attempt.was_cut_short and attempts.runner.may_cut_short:
            attempts.runner.may_cut_short = False
            notice.say("the fix did not hold up, so the build goes on as it was")
            return attempts.make(self._fixes())
        if attempts.recalled:
            return unlearning.try_without(attempts, current, self._fixes())
        return None

    def _fixes(self) -> list[Fix]:
        return [applied.fix for applied in self._kept]

    def _choose(self, current: Examined) -> list[Applied]:
        """Shows each fix that follows, and takes the steps that it needs first."""
        chosen: list[Applied] = []
        tried = [applied.fix for applied in self._tried]
        for offer in policy.next_step(current.attempt, len(self._attempts), tried, self._rules):
            if offer.diagnosis in self._shown and offer.must_ask:
                continue  # The answer was no.
            fixes = [fix for fix in self._agreed(offer, current) if self._is_ready(fix, offer.diagnosis, current)]
            chosen += [Applied(fix, offer.diagnosis, current.attempt) for fix in fixes]
            if fixes:
                current.run.applied.append(offer.diagnosis)
            if any(fix.replacement for fix in fixes):
                break  # The other diagnoses were of the command as it was.
        self._tried += chosen
        return chosen

    def _agreed(self, offer: Offer, current: Examined) -> Sequence[Fix]:
        diagnosis = offer.diagnosis
        shown = current.for_screen(dataclasses.replace(diagnosis, fixes=offer.fixes))
        self._shown.append(diagnosis)
        if not offer.must_ask:
            blocks.show(messages.retrying(shown, len(self._attempts) + 1, current.attempt.was_cut_short))
            return offer.fixes
        blocks.show(messages.asking(shown))
        if offer.fixes:
            return offer.fixes if consent.ask(self._attempts.bazel.root, diagnosis.id) else ()
        index = consent.pick([f"a retry {choice}" for choice in shown.choices])
        return () if index is None else [diagnosis.choices[index]]

    def _is_ready(self, fix: Fix, diagnosis: Diagnosis, current: Examined) -> bool:
        try:
            effects.take_steps(fix, current.build.client)
        except effects.StepFailedError as error:
            self._tried.append(Applied(fix, diagnosis, current.attempt))
            blocks.show(messages.step_failed(fix, mask(str(error))))
            return False
        return True

    def _judge(self, chosen: Sequence[Applied], before: Examined, after: Examined) -> Examined:
        """Keeps the fixes that helped. A failure that a fix caused is not the user's, so it is not gone on from."""
        with time_limit(1):  # A team's patterns may be among those that tell a backfire.
            verdicts = [policy.judge(applied, after.attempt) for applied in chosen]
        is_worse = Verdict.WORSE in verdicts
        for applied, verdict in zip(chosen, verdicts, strict=True):
            log.debug(f"{applied.diagnosis.id}: the verdict is {verdict.value}")
            if verdict.keeps_fix:
                self._kept.append(applied)
            elif all(isinstance(change, AddFlags) for change in applied.fix.changes):
                blocks.show(messages.taken_back(before.secrets.hidden_in_fix(applied.fix), verdict))
        if is_worse:
            self._shown = [diagnosis for diagnosis in self._shown if diagnosis not in before.run.applied]
            return dataclasses.replace(
                before, attempt=dataclasses.replace(before.attempt, obstacle=after.attempt.obstacle)
            )
        self._shown = []
        return after
