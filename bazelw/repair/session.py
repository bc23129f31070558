"""Runs Bazel and ends as it ended. All that is slow to import waits until something has gone wrong."""

from __future__ import annotations

import os
import time

from bazelw.config import settings
from bazelw.start import handover, signal
from bazelw.start.child import Child
from bazelw.start.signals import Interrupted, Signals
from bazelw.system import notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import NoReturn

    from bazelw.bazel.invocation import Invocation
    from bazelw.bazel.locate import Bazel
    from bazelw.diagnose.findings import Diagnosis
    from bazelw.repair.store import Remembered
    from bazelw.repair.watcher import Watcher
    from bazelw.start.run_script import RunScript

BUILD_FAILED = 1
TESTS_FAILED = 3
INTERRUPTED = 8
_LOCK_NOTICE_WITHIN = 4096


class Attempt:
    """`status` is the exit code, or minus the fatal signal. `applied` names the remedies whose fixes followed it."""

    def __init__(self, invocation: Invocation, started: float) -> None:
        from bazelw.start.capture import Capture  # While Bazel starts, and not before.

        self.invocation = invocation
        self.capture = Capture(runs_tests=invocation.command in ("test", "coverage"))
        self.started, self.seconds, self.status = started, 0.0, 0
        self.was_cut_short = self.lost_its_reader = False
        self.diagnoses: list[Diagnosis] = []
        self.applied: list[str] = []

    @property
    def own_status(self) -> int:
        """As it would have been, had bazelw not cancelled it."""
        return BUILD_FAILED if self.was_cut_short and self.status else self.status

    @property
    def needs_diagnosis(self) -> bool:
        return self.status != TESTS_FAILED if self.status else self.capture.is_worrying


class Session:
    """`given` is the user's words with any corrections so far. The flags of fixes go on top, and can come off again."""

    def __init__(self, bazel: Bazel, given: Invocation, recalled: list[Remembered], script: RunScript | None) -> None:
        self.bazel, self.given, self.recalled = bazel, given, recalled
        self.attempts: list[Attempt] = []
        self.may_cut_short = True
        self.signals = Signals()
        self._script = script
        self._watcher: Watcher | None = None
        self._lock_holder_named = False

    @property
    def settings(self) -> settings.Settings:
        return settings.in_force(self.bazel.root)

    def run(self, invocation: Invocation) -> NoReturn:
        try:
            status = self._mend(self._first_attempt(invocation))
        except Interrupted:
            status = -signal.SIGTERM
        if self.signals.received and (status < 0 or status == INTERRUPTED or (self._script and not status)):
            status = self._status_after_signal(self.signals.received, status)
        self.guarded("the report", lambda: self._report(status))
        if self._script and status == 0:
            self.signals.restore()
            self._script.start()
        elif self._script:
            self._script.discard()
        handover.finish(status)

    def _mend(self, first: Attempt) -> int:
        if not first.needs_diagnosis or self.is_stopped or self.settings.mode == "off":
            return first.status
        try:
            from bazelw.repair.loop import Loop

            return Loop(self).run()
        except Exception as error:
            from bazelw.system import crash

            crash.report("the diagnosis", error)
            return (first if self.settings.mode == "strict" else self.attempts[-1]).own_status

    @property
    def is_stopped(self) -> bool:
        """By the user, in whatever way. That is final."""
        last = self.attempts[-1]
        was_interrupted = (last.status < 0 or last.status == INTERRUPTED) and not last.was_cut_short
        return bool(self.signals.received) or was_interrupted or last.lost_its_reader

    def _status_after_signal(self, signum: int, status: int) -> int:
        """What bare Bazel makes of that signal, though the child got a SIGTERM in its place, or none was running."""
        if signum == signal.SIGHUP:
            return -signum
        if status < 0 and self.attempts and self.attempts[-1].status == status:
            return -signum if status == -signal.SIGTERM else status
        return INTERRUPTED

    def _first_attempt(self, invocation: Invocation) -> Attempt:
        started, child = time.time(), self._start(invocation)
        settings.in_force(self.bazel.root)  # Read while Bazel starts, so that a typo is told before its output.
        return self._follow(child, Attempt(invocation, started))

    def attempt(self, invocation: Invocation) -> Attempt:
        started = time.time()
        return self._follow(self._start(invocation), Attempt(invocation, started))

    def _start(self, invocation: Invocation) -> Child:
        argv = (self._script.requested_in(invocation) if self._script else invocation).argv
        try:
            return Child(self.bazel.program, argv, self.bazel.environment(watching=True), self.signals)
        except OSError as error:
            notice.say(f"warning: cannot watch Bazel's output, so it runs unaided: {error.strerror}")
            if self._script:
                self._script.discard()
            self.signals.restore()
            handover.become(self.bazel.program, invocation.argv, self.bazel.environment())

    def _follow(self, child: Child, attempt: Attempt) -> Attempt:
        self.attempts.append(attempt)
        attempt.status = child.relay(self._observe)
        attempt.seconds, attempt.lost_its_reader = time.time() - attempt.started, child.channel.is_broken
        if self._watcher:
            self._watcher.stop(wait=attempt.status not in (0, TESTS_FAILED) and not self.signals.received)
            self._watcher = None
        return attempt

    def _observe(self, data: bytes) -> None:
        capture = self.attempts[-1].capture
        capture.feed(data)
        if capture.has_error and not self._watcher:
            self.guarded("live detection", self._start_watcher)
        may_be_waiting = len(capture) < _LOCK_NOTICE_WITHIN and not self._lock_holder_named
        if may_be_waiting and b"Another command" in capture.so_far():
            self.guarded("the look at the lock", self._name_lock_holder)

    def _start_watcher(self) -> None:
        from bazelw.repair.watcher import Watcher

        self._watcher = Watcher(self)
        self._watcher.start()

    def _name_lock_holder(self) -> None:
        from bazelw.repair import waiting

        self._lock_holder_named = True  # It stays so if this fails.
        self._lock_holder_named = waiting.name_holder(self.attempts[-1].capture, self.settings)

    def _report(self, status: int) -> None:
        if path := os.environ.get("BAZELW_REPORT"):
            from bazelw.report import as_json

            as_json.write_report(path, handover.exit_code(status), self.attempts)
        if os.environ.get("GITHUB_ACTIONS") == "true" and any(attempt.diagnoses for attempt in self.attempts):
            from bazelw.report import github

            github.publish(self.attempts, status, self.bazel.root)

    @staticmethod
    def guarded(what: str, step: Callable[[], object]) -> None:
        try:
            step()
        except Exception as error:
            from bazelw.system import crash

            crash.report(what, error)
