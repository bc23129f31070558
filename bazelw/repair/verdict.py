"""Whether a fix helped: a pure function of the attempt that called for it and the attempt that had it."""

from __future__ import annotations

import difflib
import re
from collections.abc import Sequence

from bazelw.catalogue.matching import search
from bazelw.model.attempt import Applied, Attempt, Verdict
from bazelw.model.change import Fix
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, Phase, with_consequences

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
_MISSING_LABEL = re.compile(r"(?:no such target|cannot load|file) '[^'/]*(//[^']+)'(?:: | does not contain symbol)")
_LINE_AND_COLUMN = re.compile(r":\d+(?::\d+)?|line \d+, column \d+")


def judge(applied: Applied, after: Attempt) -> Verdict:
    if after.is_green:
        return Verdict.FIXED
    if caused_by(applied, after):
        return Verdict.WORSE
    problems, text = applied.fix.problems, _without_lines(applied.diagnosis.failure)
    is_word_for_word = any(_without_lines(failure) == text for failure in with_consequences(after.failures))
    remaining = {
        problem for found in after.diagnoses if not _is_on_another_line(found, applied) for problem in found.problems
    }
    if remaining.issuperset(problems) or (is_word_for_word and after.problems.isdisjoint(problems)):
        return Verdict.NO_EFFECT
    return Verdict.PROGRESS


def _is_on_another_line(found: Diagnosis, applied: Applied) -> bool:
    """Bazel stops at the first fault of a file, so its twin further down shows only after the edit."""
    old, new = applied.diagnosis.location, found.location
    edit = next((edit for edit in applied.fix.edits if old and new and edit.path == old.path == new.path), None)
    if not (edit and old and new and old.line):
        return False
    matcher = difflib.SequenceMatcher(None, (edit.before or b"").splitlines(), edit.after.splitlines())
    return any(
        0 < new.line - new_start <= size and new.line - new_start != old.line - old_start
        for old_start, new_start, size in matcher.get_matching_blocks()
    )


def caused_by(applied: Applied, after: Attempt) -> Failure | None:
    """A new failure for which the fix is to blame."""
    fix, diagnosis = applied.fix, applied.diagnosis
    flags = [*fix.startup, *fix.flags]
    # Waiting, or correcting the command, cannot break anything: what shows then was only hidden, or is chance.
    if not (flags or fix.writes_files):
        return None
    old = set(map(_without_lines, applied.attempt.failures))
    for failure in after.failures:
        if _without_lines(failure) in old:
            continue
        is_named = points_at(flags, diagnosis.remedy.fix_spec.backfires, [failure]) or _lacks_added_label(failure, fix)
        if is_named or _comes_before(failure, diagnosis.failure):
            return failure
    return None


def _without_lines(failure: Failure) -> str:
    """An edit moves the lines below it."""
    return _LINE_AND_COLUMN.sub("", failure.text)


def _comes_before(first: Failure, second: Failure) -> bool:
    return bool(first.phase and second.phase and _STAGES[first.phase] < _STAGES[second.phase])


def _lacks_added_label(failure: Failure, fix: Fix) -> bool:
    labels = [f'{label}"'.encode() for label in _MISSING_LABEL.findall(failure.text)]
    return any(label in edit.after and label not in (edit.before or b"") for label in labels for edit in fix.edits)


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
