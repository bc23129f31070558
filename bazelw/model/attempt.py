"""One run of Bazel once it has been examined, and what can be said of a fix between two of them."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum, auto

from bazelw.model.change import Fix, Problem
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure

BUILD_FAILED = 1
BAD_COMMAND_LINE = 2
TESTS_FAILED = 3
NO_TESTS = 4
# With these, every target that was not skipped has been built.
BUILT = (0, TESTS_FAILED, NO_TESTS)


class Obstacle(Enum):
    """Why no other attempt may follow."""

    MODE = auto()
    TEST_STARTED = auto()
    PROGRAM_STARTED = auto()
    ANSWER_STARTED = auto()
    INPUT_USED_UP = auto()
    LIMIT = auto()
    EDIT_LIMIT = auto()


class Verdict(Enum):
    FIXED = "fixed"
    PROGRESS = "progress"
    NO_EFFECT = "no effect"
    WORSE = "worse"
    NO_PROOF = "no proof"

    @property
    def keeps_fix(self) -> bool:
        return self in (Verdict.FIXED, Verdict.PROGRESS)


@dataclass(frozen=True)
class Attempt:
    """`exit_code` is as it would have been had bazelw not cut the build short. `failures` are the causes."""

    exit_code: int
    failures: tuple[Failure, ...] = ()
    diagnoses: tuple[Diagnosis, ...] = ()
    obstacle: Obstacle | None = None
    was_cut_short: bool = False

    @property
    def problems(self) -> set[Problem]:
        return {problem for diagnosis in self.diagnoses for problem in diagnosis.problems}

    @property
    def built_nothing(self) -> bool:
        return any(diagnosis.built_nothing for diagnosis in self.diagnoses)

    @property
    def is_green(self) -> bool:
        would_fail = any(diagnosis.failure.is_foreseen for diagnosis in self.diagnoses)
        return self.exit_code == 0 and not (self.built_nothing or would_fail)


@dataclass(frozen=True)
class Applied:
    """A fix in use, with the diagnosis and the attempt that called for it."""

    fix: Fix
    diagnosis: Diagnosis
    attempt: Attempt

    @property
    def failures(self) -> tuple[Failure, ...]:
        """Those that it is to cure."""
        return self.diagnosis.merged_failures or (self.diagnosis.failure,)
