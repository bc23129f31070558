"""The loop: try a fix, judge it, keep it or take it back; until the build works or no fix is left."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from contextlib import ExitStack

import psutil

from bazelw.config import settings
from bazelw.config.options import Options
from bazelw.config.settings import Settings
from bazelw.model.attempt import Applied, Verdict
from bazelw.model.change import Fix
from bazelw.model.mode import Mode
from bazelw.repair import consent, effects, ending, policy, unlearning, verdict
from bazelw.repair.attempts import Attempts, Examined, Runner, StoppedError
from bazelw.repair.editing import Editor
from bazelw.repair.ending import Outcome
from bazelw.repair.journal import JournalError
from bazelw.repair.offering import Offering
from bazelw.repair.policy import Rules, SoFar
from bazelw.repair.store import Remembered
from bazelw.report import blocks, edit_messages, messages
from bazelw.system import crash, log, notice
from bazelw.system.deadline import time_limit
from bazelw.system.masking import mask, printable


def repair(runner: Runner, recalled: Sequence[Remembered], options: Options) -> int:
    """Goes on from the runner's first run, and returns the status to end with."""
    root = runner.bazel.root
    in_force = settings.with_options(settings.in_force(root), options)
    if in_force.mode is Mode.OFF or _fails_on_purpose():
        return runner.runs[0].exit_code
    answers = consent.answers(root, in_force)
    attempts = Attempts(runner, in_force, consent.permissions(in_force, answers), recalled, options.unsafe_fixes)
    try:
        with ExitStack() as held:
            outcome = Loop(
                attempts, in_force, consent.rules(in_force, answers, options), Editor(root or "", held)
            ).run()
        if options.diff:
            ending.write_patch(outcome.last, options)
        return ending.conclude(outcome, in_force)
    except StoppedError:
        return runner.runs[-1].status
    except JournalError as error:
        notice.say(printable(str(error)))
    except Exception as error:
        crash.report("the diagnosis", error)
    is_first_final = in_force.mode is Mode.STRICT or attempts.tested or any(run.taken_back for run in runner.runs)
    return runner.runs[0 if is_first_final else -1].exit_code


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
    def __init__(self, attempts: Attempts, in_force: Settings, rules: Rules, editor: Editor) -> None:
        self._attempts, self._settings, self._rules, self._editor = attempts, in_force, rules, editor
        self._offering = Offering()
        self._tried: list[Applied] = []
        self._kept: list[Applied] = []
        self._edit_attempts = 0

    def run(self) -> Outcome:
        try:
            current = self._attempts.first()
            while following := self._step(current):
                current = following
        except BaseException:
            self._stop_editing()
            raise
        current.run.is_final = True
        so_far = self._so_far()
        ending.explain(current, self._offering, so_far, self._rules)
        obstacle = ending.obstacle_to_the_rest(current.attempt, so_far, self._rules)
        tested = self._attempts.tested
        return Outcome(current, tested, self._kept, self._tried, self._editor.changed, len(self._attempts), obstacle)

    def _stop_editing(self) -> None:
        is_unproved = self._editor.has_unproved_step
        self._editor.take_back()
        if is_unproved or self._editor.changed:
            blocks.show(edit_messages.interrupted(is_unproved, edit_messages.files_changed(self._editor.changed, [])))

    def _so_far(self) -> SoFar:
        tried = [applied.fix for applied in self._tried]
        tried += [Fix.adding(*entry.flags, startup=entry.startup) for entry in self._attempts.recalled]
        return SoFar(len(self._attempts) - self._edit_attempts, self._edit_attempts, tried)

    def _fixes(self, more: Sequence[Applied] = ()) -> list[Fix]:
        return [applied.fix for applied in (*self._kept, *more)]

    def _step(self, current: Examined) -> Examined | None:
        """The attempt to go on from, or None at the end."""
        attempts, attempt = self._attempts, current.attempt
        if attempt.is_green:
            return None
        if attempts.recalled and unlearning.forget_named(attempts, current, self._settings) and not attempt.obstacle:
            return attempts.make(self._fixes())
        with attempts.runner.interruptible():
            offers = policy.next_step(attempt, self._so_far(), self._rules)
            chosen = self._offering.choose(offers, current, len(attempts) + 1)
        if chosen:
            self._tried += chosen
            return (self._try_edits if chosen[0].fix.writes_files else self._try_others)(chosen, current)
        if attempt.was_cut_short and attempts.runner.may_cut_short:
            attempts.runner.may_cut_short = False
            notice.say("the fix did not hold up, so the build goes on as it was")
            return attempts.make(self._fixes())
        if attempts.recalled:
            return unlearning.try_without(attempts, current, self._fixes())
        return None

    def _try_others(self, chosen: Sequence[Applied], before: Examined) -> Examined:
        """A failure that a fix caused is not the user's, so it is not gone on from."""
        with self._attempts.runner.interruptible():
            ready = [applied for applied in chosen if _take_steps(applied.fix, before)]
        if not ready:
            return before
        after = self._attempt_with(ready, before)
        verdicts = _verdicts(ready, after)
        for applied, judged in zip(ready, verdicts, strict=True):
            if judged.keeps_fix:
                self._kept.append(applied)
            elif applied.fix.flags or applied.fix.startup:
                _show_taken_back(applied, before, after)
        self._offering.shown.clear()
        if Verdict.WORSE not in verdicts:
            return after
        return dataclasses.replace(before, attempt=dataclasses.replace(before.attempt, obstacle=after.attempt.obstacle))

    def _try_edits(self, chosen: Sequence[Applied], before: Examined) -> Examined:
        """The edits stay only if the build proves each. Otherwise the files are as they were for `before`."""
        try:
            after = self._attempt_with_edits(chosen, before)
        except (JournalError, effects.StepFailedError) as error:
            blocks.show(edit_messages.not_made(mask(str(error))))
            self._offering.declined += [applied.diagnosis for applied in chosen]
            return before
        verdicts = _verdicts(chosen, after)
        helped = [applied for applied, judged in zip(chosen, verdicts, strict=True) if judged.keeps_fix]
        if len(helped) == len(chosen):
            if len(helped) == 1 and helped[0].fix.level in self._rules.edit_levels:  # A yes is to one diff only.
                helped[0], after = self._nearest(helped[0], before, after)
            self._editor.keep()
            self._kept += helped
            self._offering.shown.clear()
            return after
        self._editor.take_back()
        if Verdict.WORSE in verdicts and len({applied.fix for applied in chosen}) > 1 and self._split(chosen):
            blocks.show(edit_messages.one_at_a_time())
            before.run.taken_back += [applied.fix for applied in chosen]
            return before
        for applied in chosen:
            if applied not in helped:
                _show_taken_back(applied, before, after)
        return self._try_edits(helped, before) if helped else before

    def _nearest(self, best: Applied, before: Examined, after: Examined) -> tuple[Applied, Examined]:
        """Bisects the steps that were skipped on the way to an edit that helps, and leaves the smallest that does."""
        skipped, in_place, was_green = best.fix.nearer, best, after.attempt.is_green
        # The exit code is that of the attempt in which tests ran, so its edit must be the one that stays.
        while skipped and not self._attempts.tested:
            middle = len(skipped) // 2
            trial = dataclasses.replace(best, fix=skipped[middle])
            in_place, after = trial, self._swap(in_place, trial, before)
            if after.attempt.is_green or (not was_green and _verdicts([trial], after)[0].keeps_fix):
                best, skipped = trial, skipped[:middle]
            else:
                skipped = skipped[middle + 1 :]
        return best, after if in_place is best else self._swap(in_place, best, before)

    def _swap(self, old: Applied, new: Applied, before: Examined) -> Examined:
        self._editor.take_back()
        before.run.taken_back.append(old.fix)
        blocks.show(edit_messages.seeking_nearest(new.fix, len(self._attempts) + 1))
        return self._attempt_with_edits([new], before)

    def _attempt_with_edits(self, chosen: Sequence[Applied], before: Examined) -> Examined:
        self._editor.make([applied.fix for applied in chosen], before.build.client)
        self._edit_attempts += 1
        return self._attempt_with(chosen, before)

    def _split(self, chosen: Sequence[Applied]) -> bool:
        """Lets each be tried again alone, unless that is how they came."""
        if self._offering.edits_one_at_a_time:
            return False
        self._offering.edits_one_at_a_time = True
        self._tried = [applied for applied in self._tried if applied not in chosen]
        return True

    def _attempt_with(self, chosen: Sequence[Applied], before: Examined) -> Examined:
        run, fixes = before.run, [applied.fix for applied in chosen]
        run.applied += [applied.diagnosis for applied in chosen if applied.diagnosis not in run.applied]
        run.tried += fixes
        run.taken_back = [fix for fix in run.taken_back if fix not in fixes]
        try:
            return self._attempts.make(self._fixes(chosen))
        except BaseException:
            run.taken_back += fixes
            raise


def _take_steps(fix: Fix, current: Examined) -> bool:
    try:
        effects.take_steps(fix, current.build.client)
    except effects.StepFailedError as error:
        blocks.show(messages.step_failed(fix, mask(str(error))))
        return False
    return True


def _verdicts(chosen: Sequence[Applied], after: Examined) -> list[Verdict]:
    verdicts = []
    for applied in chosen:
        with time_limit(5):  # A team's patterns may be among those that tell a backfire.
            verdicts.append(verdict.judge(applied, after.attempt))
        log.debug(f"{applied.diagnosis.id}: the verdict is {verdicts[-1].value}")
    return verdicts


def _show_taken_back(applied: Applied, before: Examined, after: Examined) -> None:
    before.run.taken_back.append(applied.fix)
    failure, secrets = verdict.caused_by(applied, after.attempt), before.secrets
    caused = secrets.hide_in_output(failure.cause or failure.lines[0]) if failure else ""
    blocks.show(messages.taken_back(secrets.hidden_in_fix(applied.fix), caused))
