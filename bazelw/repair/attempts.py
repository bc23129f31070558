"""Makes the attempts of one command: runs Bazel with some fixes, and examines what came of it."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Protocol

from bazelw.bazel.client import Client
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.locate import Bazel
from bazelw.checks.source import Build
from bazelw.config.settings import Settings
from bazelw.model.attempt import Attempt, Obstacle
from bazelw.model.change import Fix
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.mode import Permission
from bazelw.repair import effects, examine, recall
from bazelw.repair.run import Run
from bazelw.repair.store import Remembered
from bazelw.report.secrets import Secrets
from bazelw.system import notice


class Runner(Protocol):
    """What the loop needs of the relay."""

    bazel: Bazel
    runs: list[Run]
    may_cut_short: bool

    @property
    def is_stopped(self) -> bool: ...

    def run(self, typed: Invocation, invocation: Invocation) -> Run: ...

    def interruptible(self) -> AbstractContextManager[None]: ...


class StoppedError(Exception):
    """The user stopped an attempt, which is final."""


@dataclass(frozen=True)
class Examined:
    run: Run
    build: Build
    attempt: Attempt

    @property
    def secrets(self) -> Secrets:
        flags = [option.argument for option in (*self.build.client.startup, *self.build.options) if option.path]
        return Secrets(self.run.invocation, flags, for_file=False)

    def for_screen(self, diagnosis: Diagnosis) -> Diagnosis:
        return self.secrets.hidden_in(diagnosis)


class Attempts:
    """`recalled` are the remembered fixes in use. Once a test has started, `tested` is that attempt."""

    def __init__(
        self,
        runner: Runner,
        settings: Settings,
        permissions: Mapping[str, Permission],
        recalled: Sequence[Remembered],
        allows_unsafe_edits: bool,
    ) -> None:
        self.runner, self.bazel, self.recalled = runner, runner.bazel, list(recalled)
        self.tested: Examined | None = None
        self._settings, self._permissions, self._allows_unsafe_edits = settings, permissions, allows_unsafe_edits
        self._typed = runner.runs[0].typed

    def __len__(self) -> int:
        return len(self.runner.runs)

    def first(self) -> Examined:
        return self._examine(self.runner.runs[0])

    def make(self, fixes: Sequence[Fix], with_remembered: bool = True) -> Examined:
        typed = effects.corrected(self._typed, fixes)
        if with_remembered and typed.argv != self.runner.runs[-1].typed.argv:
            # With its target or its config in place, the command may be one that fixes are remembered for.
            self.recalled = recall.recall(self.bazel, typed, announced=self.recalled)
        invocation = effects.with_flags(recall.applied_to(typed, self.recalled) if with_remembered else typed, fixes)
        if self.tested:
            invocation = effects.without_tests(Client(self.bazel, invocation))
        retry = effects.with_own_id(Client(self.bazel, invocation))
        if retry is not invocation:
            notice.say(f"each build needs an id of its own, so this one has {retry.flags[-1]}")
        run = self.runner.run(typed, retry)
        if self.runner.is_stopped:
            raise StoppedError
        return self._examine(run)

    def _examine(self, run: Run) -> Examined:
        history = Counter(diagnosis.id for earlier in self.runner.runs for diagnosis in earlier.applied)
        build = examine.build_of(run, self.bazel, self._settings, history)
        build.allows_unsafe_edits = self._allows_unsafe_edits
        with self.runner.interruptible():
            attempt = examine.examine(run, build, self._settings, self._permissions)
        if self.tested:
            attempt = dataclasses.replace(attempt, obstacle=Obstacle.TEST_STARTED)
        run.failures, run.diagnoses, run.is_examined = attempt.failures, attempt.diagnoses, True
        if run.capture.ends_mid_line and (attempt.diagnoses or run.number > 1):
            notice.write("\n")
        examined = Examined(run, build, attempt)
        if attempt.obstacle is Obstacle.TEST_STARTED:
            self.tested = self.tested or examined
        return examined
