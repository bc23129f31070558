"""The loop: diagnose, fix, try again, until the build works, no untried fix is left, or the limit is reached."""

from __future__ import annotations

import dataclasses
import os
import time

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose.findings import Diagnosis, Failure, Fix
from bazelw.probes import missing_target
from bazelw.repair import consent, examine, learning, recall
from bazelw.repair.learning import Applied
from bazelw.repair.session import TESTS_FAILED, Attempt, Session
from bazelw.report import blocks, messages
from bazelw.system import log, masking, notice


def obstacle(session: Session, attempt: Attempt) -> str:
    """Why no fix may follow this attempt, if none may."""
    settings = session.settings
    if settings.mode in ("explain", "off"):
        return f"the mode is {settings.mode}"
    if attempt.capture.may_have_failed_test:
        return "a test failed in this attempt, and a retry could hide that"
    if attempt.invocation.reads_once:
        return "an input of this command can be read only once"
    if len(session.attempts) >= settings.max_attempts:
        return f"the limit of {settings.max_attempts} attempts is reached"
    return ""


class Loop:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._applied: list[Applied] = []
        self._failures: list[Failure] = []
        self._obstacle = ""

    def run(self) -> int:
        session = self._session
        if os.environ.get("BAZELISK_SKIP_WRAPPER") and examine.fails_on_purpose():
            return session.attempts[-1].own_status
        while self._prepare_retry(session.attempts[-1]):
            session.attempt(self._invocation())
            if session.is_stopped:
                return session.attempts[-1].status
        return self._conclude(session.attempts[-1])

    def _invocation(self) -> Invocation:
        invocation = recall.applied_to(self._session.given, self._session.recalled)
        for one in self._applied:
            invocation = dataclasses.replace(one.fix, rewrite=None).apply(invocation)
        return invocation

    def _prepare_retry(self, attempt: Attempt) -> bool:
        session, self._failures = self._session, []
        if not attempt.needs_diagnosis:
            return False
        masking.mask_argv(attempt.invocation.argv)
        with session.signals:
            scene = examine.scene_of(session, attempt)
            self._failures = examine.failures_in(scene, attempt.capture.whole())
            self._obstacle = obstacle(session, attempt)
            if any(failure.kind == "program" for failure in self._failures):
                self._obstacle = "the program has started"
            if attempt.status and self._drop_backfired(attempt) and not self._obstacle:
                return True
            exit_code, remedies = attempt.own_status, examine.load_catalogue(session)
            attempt.diagnoses = examine.diagnose(session, scene, self._failures, exit_code, remedies)
            if attempt.diagnoses and attempt.capture.ends_mid_line:
                notice.write("\n")
            return self._apply_fixes(attempt, scene.rc.paths) or self._resume(attempt)

    def _drop_backfired(self, attempt: Attempt) -> bool:
        session = self._session
        dropped = [entry for entry in session.recalled if learning.backfired(session, entry, self._failures)]
        for entry in dropped:
            session.recalled.remove(entry)
            learning.forget(session, entry)
            blocks.show(messages.dropped(entry.words, retrying=not self._obstacle))
        return bool(dropped)

    def _apply_fixes(self, attempt: Attempt, rc_paths: list[str]) -> bool:
        tried = {(one.diagnosis.id, str(one.fix)) for one in self._applied}
        shown: list[Diagnosis] = []
        for diagnosis in attempt.diagnoses:
            fixes = [fix for fix in diagnosis.fixes if (diagnosis.id, str(fix)) not in tried]
            # A build that succeeded is not repeated, unless it built nothing.
            is_wanted = attempt.status or diagnosis.finding.exit_code
            if is_wanted and not self._obstacle and (fixes := self._agreed(diagnosis, fixes, shown)):
                for fix in fixes:
                    self._apply(diagnosis, fix, attempt, rc_paths)
                if any(fix.rewrite for fix in fixes):
                    break  # The other diagnoses were of the command as it was.
        if attempt.applied:
            return True
        for diagnosis in attempt.diagnoses:
            was_tried = any((diagnosis.id, str(fix)) in tried for fix in diagnosis.fixes)
            withheld = "it was tried, and the failure came back" if was_tried else self._obstacle
            if diagnosis not in shown:
                has_passed = not attempt.status and not diagnosis.finding.exit_code
                blocks.show(messages.explained(diagnosis, "the build passed" if has_passed else withheld))
        return False

    def _agreed(self, diagnosis: Diagnosis, fixes: list[Fix], shown: list[Diagnosis]) -> list[Fix]:
        """Shows the diagnosis if a fix follows or the user is asked."""
        session, choices = self._session, diagnosis.finding.choices
        number = len(session.attempts) + 1
        if fixes and consent.is_given(session, diagnosis):
            blocks.show(messages.retrying(diagnosis, fixes, number, session.attempts[-1].was_cut_short))
            return fixes
        if not (fixes or choices) or not consent.can_ask(session, diagnosis):
            return []
        shown.append(diagnosis)
        blocks.show(messages.explained(diagnosis, is_prompt=True))
        if not fixes:
            label = consent.pick(choices)
            return [missing_target.adding([label])] if label else []
        return fixes if consent.ask(session, diagnosis) else []

    def _apply(self, diagnosis: Diagnosis, fix: Fix, attempt: Attempt, rc_paths: list[str]) -> None:
        if fix.prepare and not fix.prepare():
            log.warn(f"the step before the retry failed, so there is none ({fix})")
            return
        time.sleep(fix.pause)
        if fix.rewrite:
            session = self._session
            session.given = fix.rewrite(session.given)
            # With its target or its config in place, the command may be one that fixes are remembered for.
            session.recalled = recall.recall(session.bazel, session.given, announced=session.recalled)
        self._applied.append(Applied(diagnosis, fix, attempt.own_status, tuple(rc_paths)))
        attempt.applied.append(diagnosis.id)

    def _resume(self, attempt: Attempt) -> bool:
        """A build that was cut short for a fix that then did not hold is owed the rest of its work."""
        if not attempt.was_cut_short or self._obstacle:
            return False
        self._session.may_cut_short = False
        notice.say("the fix did not hold up, so the build goes on as it was")
        return True

    def _conclude(self, last: Attempt) -> int:
        session, mode = self._session, self._session.settings.mode
        codes = [one.finding.exit_code for one in last.diagnoses if one.finding.exit_code]
        status = codes[0] if codes and mode != "explain" else last.own_status
        if not self._applied:
            return status
        passed = [one for one in self._applied if learning.got_past(session, one, last, self._failures)]
        remembered = learning.remember(session, passed)
        if last.capture.ends_mid_line and not last.diagnoses:
            notice.write("\n")
        is_built = status in (0, TESTS_FAILED)
        mends = [(one.diagnosis, one.fix) for one in self._applied]
        if is_built:
            blocks.show(messages.mended(mends, bool(remembered)))
        else:
            has_more = self._obstacle and any(one.fixes for one in last.diagnoses)
            blocks.show(messages.gave_up(mends, len(session.attempts), self._obstacle if has_more else ""))
        counted = [one for one in self._applied if not (one.diagnosis.spec.transient or one.diagnosis.spec.passing)]
        if mode == "strict" and counted:
            status = counted[0].exit_code or missing_target.NOTHING_BUILT
            if is_built:
                notice.say(f"exiting with {status} all the same, since the mode is strict")
        return status
