"""The decisions of the loop, as pure functions: whether a fix helped, and what to do next."""

from __future__ import annotations

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bazelw.catalogue.matching import search
from bazelw.model.attempt import Applied, Attempt, Obstacle, Verdict
from bazelw.model.change import Fix, Level
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, Phase, with_consequences
from bazelw.model.mode import Mode

# How far a build has come. Bazel fetches, loads and analyses by turns, so those three count the same.
_STAGES = {
    Phase.OPTIONS: 0,
    Phase.MODULES: 1,
    Phase.FETCH: 2,
    Phase.LOADING: 2,
    Phase.ANALYSIS: 2,
    Phase.EXECUTION: 3,
    Phase.TEST: 4,
}
_REJECTION = re.compile(
    r"(?i)cannot find|unable to find|not found|no such file|unrecognized|unknown|invalid|unsupported|is not defined"
)


@dataclass(frozen=True)
class Rules:
    """What the user allows. `always` are the remedies for which that was the answer at a prompt."""

    mode: Mode = Mode.AUTO
    max_attempts: int = 4
    can_ask: bool = False
    always: Collection[str] = ()


@dataclass(frozen=True)
class Offer:
    """With no `fixes`, the user picks one of the diagnosis's choices."""

    diagnosis: Diagnosis
    fixes: tuple[Fix, ...]
    must_ask: bool


def obstacle(attempt: Attempt, attempts_made: int, rules: Rules) -> Obstacle | None:
    if rules.mode in (Mode.EXPLAIN, Mode.OFF):
        return Obstacle.MODE
    if attempt.obstacle:
        return attempt.obstacle
    return Obstacle.LIMIT if attempts_made >= rules.max_attempts else None


def next_step(attempt: Attempt, attempts_made: int, tried: Collection[Fix], rules: Rules) -> list[Offer]:
    """The fixes that may follow an attempt. With none, the command ends."""
    if attempt.is_green or obstacle(attempt, attempts_made, rules):
        return []
    offers = []
    for diagnosis in attempt.diagnoses:
        fixes = untried_fixes(diagnosis, tried)
        levels = {fix.level for fix in fixes or diagnosis.choices}
        is_allowed = bool(fixes) and all(_is_allowed(level, diagnosis.id, rules) for level in levels)
        if is_allowed or (levels and Level.ADVICE not in levels and rules.can_ask):
            offers.append(Offer(diagnosis, fixes, must_ask=not is_allowed))
    return offers


def untried_fixes(diagnosis: Diagnosis, tried: Collection[Fix]) -> tuple[Fix, ...]:
    fixes = tuple(fix for fix in diagnosis.fixes if fix not in tried)
    return fixes or tuple(fix for fix in diagnosis.alternatives if fix not in tried)[:1]


def _is_allowed(level: Level, remedy_id: str, rules: Rules) -> bool:
    return level is Level.AUTO and (rules.mode is not Mode.ASK or remedy_id in rules.always)


def judge(applied: Applied, after: Attempt) -> Verdict:
    """Compares the attempt that called for a fix with the one that had it."""
    fix, diagnosis = applied.fix, applied.diagnosis
    if after.is_green:
        return Verdict.FIXED
    if points_at(
        [*fix.startup, *fix.flags], diagnosis.remedy.fix_spec.backfires, _new_failures(applied.attempt, after)
    ):
        return Verdict.WORSE
    stage_before, stage_after = _stage_of(applied.attempt.failures), _stage_of(after.failures)
    # Waiting, or correcting the command, cannot break what comes before: that was only hidden, or is chance.
    can_harm = bool(fix.flags or fix.startup or fix.edits)
    if can_harm and stage_before is not None and stage_after is not None and stage_after < stage_before:
        return Verdict.WORSE
    is_word_for_word = any(failure.text == diagnosis.failure.text for failure in with_consequences(after.failures))
    if after.problems.issuperset(fix.problems) or (is_word_for_word and after.problems.isdisjoint(fix.problems)):
        return Verdict.NO_EFFECT
    return Verdict.PROGRESS


def _new_failures(before: Attempt, after: Attempt) -> list[Failure]:
    old = {failure.text for failure in before.failures}
    return [failure for failure in after.failures if failure.text not in old]


def _stage_of(failures: Sequence[Failure]) -> int | None:
    return min((_STAGES[failure.phase] for failure in failures if failure.phase), default=None)


def points_at(flags: Sequence[str], backfires: Sequence[str], failures: Sequence[Failure]) -> bool:
    """Whether an error rejects one of the flags by name, or is one that their remedy is known to cause."""
    errors = [failure for failure in with_consequences(failures) if failure.kind.is_error or failure.kind is Kind.PLAIN]
    if any(search(backfires, failure) for failure in errors):
        return True
    values = [value for flag in flags if len(value := flag.partition("=")[2]) > 2]
    names = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, [*flags, *values]))})(?![\w+])")
    # An action's header quotes its whole command, so there only the tool's own words count.
    lines = [line for failure in errors for line in (failure.output if failure.action else failure.lines)]
    return bool(flags) and any(names.search(line) and _REJECTION.search(line) for line in lines)
