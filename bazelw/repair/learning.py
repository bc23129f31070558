"""Decides which fixes earned being remembered, and which remembered ones have turned harmful."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from bazelw.diagnose.engine import is_error
from bazelw.diagnose.findings import Diagnosis, Failure, Fix
from bazelw.diagnose.matching import search
from bazelw.repair import examine, recall, store
from bazelw.repair.session import Attempt, Session
from bazelw.repair.store import Remembered
from bazelw.system import files
from bazelw.system.deadline import TooSlowError, time_limit
from bazelw.system.masking import mask_argv, printable

_BUILT = (0, 3, 4)
_REJECTION = re.compile(
    r"(?i)cannot find|unable to find|not found|no such file|unrecognized|unknown|invalid|unsupported"
)


@dataclass(frozen=True)
class Applied:
    """`exit_code` is that of the attempt which called for the fix."""

    diagnosis: Diagnosis
    fix: Fix
    exit_code: int
    rc_paths: tuple[str, ...]


def got_past(session: Session, applied: Applied, last: Attempt, failures: Sequence[Failure]) -> bool:
    if last.status in _BUILT:
        return True
    diagnosis, fix = applied.diagnosis, applied.fix
    is_back = any(one.id == diagnosis.id for one in last.diagnoses) or any(
        diagnosis.evidence in one.text for one in failures
    )
    return (
        last.status == 1 and not is_back and not _is_blamed(session, diagnosis.id, [*fix.startup, *fix.flags], failures)
    )


def backfired(session: Session, entry: Remembered, failures: Sequence[Failure]) -> bool:
    return _is_blamed(session, entry.remedy, entry.words, failures)


def _is_blamed(session: Session, remedy_id: str, words: Sequence[str], failures: Sequence[Failure]) -> bool:
    """Only on evidence: trying every failed build again without its fixes would double the cost of each typo."""
    errors = [failure for failure in failures if is_error(failure) or failure.kind == "loose"]
    values = [re.escape(value) for word in words if len(value := word.partition("=")[2]) > 2]
    names = re.compile(rf"(?<![\w-])(?:{'|'.join([*map(re.escape, words), *values])})(?![\w+])")
    # An action's header quotes its whole command, so there only the tool's own words count.
    lines = [line for failure in errors for line in (failure.output if failure.command else failure.lines)]
    if any(names.search(line) and (_REJECTION.search(line) or "is not defined" in line) for line in lines):
        return True
    specs = [remedy.fix for remedy in examine.load_catalogue(session) if remedy.id == remedy_id and remedy.fix]
    try:
        with time_limit(1):
            return any(any(search(pattern, one)) for spec in specs for pattern in spec.backfires for one in errors)
    except TooSlowError:
        return False


def forget(session: Session, entry: Remembered) -> None:
    if session.bazel.root:
        with store.editing(session.bazel.root) as memory:
            memory.drop([entry])


def remember(session: Session, passed: Sequence[Applied]) -> list[Remembered]:
    root = session.bazel.root
    if not root or not session.settings.remember or session.settings.mode == "strict":
        return []
    entries = [(one, _entry(session, root, one)) for one in passed if _is_lasting(one)]
    if not entries:
        return []
    with store.editing(root) as memory:
        for applied, entry in entries:
            # Fewer jobs or more heap takes the place of the earlier figure. Other fixes add up.
            is_figure = applied.diagnosis.spec.transient or applied.diagnosis.spec.passing
            rivals = [old for old in memory.fixes if (old.remedy, old.scope) == (entry.remedy, entry.scope)]
            same = [
                old for old in rivals if (old.words, old.requested_targets) == (entry.words, entry.requested_targets)
            ]
            memory.drop(rivals if is_figure else same)
            memory.fixes.append(entry)
    return [entry for _, entry in entries] if memory.is_writable else []


def _is_lasting(applied: Applied) -> bool:
    words = [*applied.fix.startup, *applied.fix.flags]
    return bool(words) and applied.diagnosis.spec.remember != "never" and mask_argv(words) == words


def _entry(session: Session, root: str, applied: Applied) -> Remembered:
    invocation = session.given
    diagnosis, flags, startup = applied.diagnosis, list(applied.fix.flags), list(applied.fix.startup)
    build_file = [] if (diagnosis.spec.transient or diagnosis.spec.passing) else [diagnosis.failure.path]
    paths = [
        *applied.rc_paths,
        *applied.fix.depends_on,
        *filter(os.path.isfile, [*build_file, diagnosis.remedy.source]),
    ]
    is_per_target = diagnosis.spec.remember == "targets"
    return Remembered(
        {
            "remedy": diagnosis.id,
            "reason": printable(diagnosis.title),
            "date": date.today().isoformat(),
            "flags": flags,
            "startup": startup,
            "scope": recall.scope_of(session.bazel, invocation, flags, startup),
            "configuration": mask_argv(recall.configuration_of(invocation)) if flags else [],
            "requested_targets": recall.targets_of(invocation, root) if is_per_target else [],
            "failed_targets": [diagnosis.failure.target or diagnosis.facts["target"]] if is_per_target else [],
            "depends_on": {os.path.abspath(path): files.stamp(path) for path in paths},
        }
    )
