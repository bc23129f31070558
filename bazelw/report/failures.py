"""A failure as a record: one line that says why, the place to go to, and a bounded part of its output."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence

import msgspec

from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, Location
from bazelw.model.owner import OwnerKind
from bazelw.parse import junit, places
from bazelw.parse.ownership import owner_of_path
from bazelw.parse.symbols import missing_symbols
from bazelw.project.tree import Tree
from bazelw.report.paths import LivePaths, Paths, is_in_workspace
from bazelw.report.record import CaseRecord, FailureRecord, FurtherError, Place
from bazelw.report.secrets import Secrets
from bazelw.system import files
from bazelw.system.masking import without_controls

_LONGEST_LINE = 500
_MOST_LINES = 30
_LINES_BEFORE_THE_REASON = 10
_MOST_PLACES = 20
_LINES_OF_A_SENTENCE = 2
_LARGEST_XML = 1 << 23
# An action's command line may hold anything, and explains little.
_COMMAND_LINE = re.compile(r":? ?error executing (?:\w+ )?command.*")
_FRAME = re.compile(r'\s+File "')
_PREFIX = re.compile(r"(?:ERROR|WARNING|FATAL): (?:\S.{0,1000}?:\d+:\d+: )?")


class FailureDescriber:
    def __init__(self, paths: Paths, secrets: Secrets) -> None:
        self._paths, self._secrets = paths, secrets

    def describe(self, failure: Failure, by_index: Mapping[int, Diagnosis]) -> FailureRecord:
        """`by_index` has the diagnoses of this failure."""
        diagnoses = list(by_index.values())
        is_test = failure.kind is Kind.TEST
        errors = [] if failure.kind is Kind.ERROR else places.errors_in(failure.output)
        cases = self._cases(failure) if is_test else []
        place = self._place_of(failure, errors, cases)
        if place == Place():
            place = self._place(next(filter(None, (diagnosis.location for diagnosis in diagnoses)), None), failure)
        reason = errors[0].message if errors else _reason(failure, diagnoses)
        output, is_cut = ([], False) if is_test else _excerpt(failure, reason)
        further = [] if is_test else errors[1:]
        owner = failure.owner if failure.location or failure.traceback or failure.target else None
        return FailureRecord(
            *msgspec.structs.astuple(place),
            phase=failure.phase,
            message=self._line(_test_message(failure, cases) if is_test else _message(failure, reason, bool(errors))),
            target=self._line(str(failure.target)) if failure.target else None,
            owner=owner.kind if owner else None,
            repository=str(owner) if owner and not owner.is_users else None,
            diagnoses=list(dict.fromkeys(diagnosis.id for diagnosis in diagnoses)),
            diagnosis_indexes=list(by_index),
            reached_from=self._reached_from(failure, place),
            output=list(map(self._line, output)),
            further_errors=[self._further(error, failure) for error in further[:_MOST_PLACES]],
            log=self._paths.name(failure.path) if is_test and failure.path else None,
            cases=[self._case(case, failure) for case in cases[:_MOST_PLACES]],
            truncated=is_cut or max(len(further), len(cases)) > _MOST_PLACES,
        )

    def _place_of(
        self, failure: Failure, errors: Sequence[places.ToolError], cases: Sequence[junit.FailedCase]
    ) -> Place:
        candidates = [
            *(case.location for case in cases),
            *(error.location for error in errors),
            *(self._owners_calls(failure)[-1:]),
            self._rule_of(failure),
        ]
        return self._place(next(filter(None, candidates), None), failure)

    def _owners_calls(self, failure: Failure) -> list[Location]:
        """The place must be one of the owner's, since a program takes `owner` for leave to edit that file."""
        owners = {frame.location: owner_of_path(frame.location.path, self._paths.root) for frame in failure.traceback}
        if calls := [call for call, owner in owners.items() if owner == failure.owner]:
            return [] if failure.owner.kind is OwnerKind.BAZEL else calls
        return [failure.own_line] if failure.traceback and failure.owner.is_users and failure.own_line else []

    def _reached_from(self, failure: Failure, place: Place) -> Place | None:
        callers = [self._rule_of(failure), *(frame.location for frame in failure.traceback)]
        others = (self._place(location, failure) for location in reversed(callers))
        return next((other for other in others if is_in_workspace(other) and other.file != place.file), None)

    def _rule_of(self, failure: Failure) -> Location | None:
        """Where Bazel puts the error. For a test it names the log instead."""
        if failure.kind is not Kind.TEST:
            return failure.location
        if isinstance(self._paths, LivePaths) and self._paths.root and failure.target:
            return Tree(self._paths.root).declaration(failure.target)
        return None

    def _cases(self, failure: Failure) -> list[junit.FailedCase]:
        """A saved log's test.xml is gone, or is that of a later run."""
        if not isinstance(self._paths, LivePaths) or not failure.path:
            return []
        return junit.failed_cases(files.read_bytes(f"{os.path.dirname(failure.path)}/test.xml", _LARGEST_XML))

    def _case(self, case: junit.FailedCase, failure: Failure) -> CaseRecord:
        place = msgspec.structs.astuple(self._place(case.location, failure))
        return CaseRecord(*place, name=self._line(case.name), message=self._line(case.message))

    def _further(self, error: places.ToolError, failure: Failure) -> FurtherError:
        place = msgspec.structs.astuple(self._place(error.location, failure))
        return FurtherError(*place, message=self._line(error.message))

    def _place(self, location: Location | None, failure: Failure) -> Place:
        place = self._paths.place(location, failure.target.package if failure.target else "")
        # Text that only looks like a path may hold anything.
        is_text = place.file and not files.exists(os.path.join(self._paths.root or "", place.file))
        return msgspec.structs.replace(place, file=self._line(place.file or "")) if is_text else place

    def _line(self, text: str) -> str:
        """Masked before it is cut, since half a secret is not recognised."""
        line = without_controls(self._secrets.hide_in_output(text[: 16 * _LONGEST_LINE]))
        return line if len(line) <= _LONGEST_LINE else line[: _LONGEST_LINE - 3] + "..."


def without_command(line: str) -> str:
    return _COMMAND_LINE.sub("", line)


def _statement(failure: Failure) -> str:
    prefix = _PREFIX.match(failure.header)
    return without_command(failure.header[prefix.end() if prefix else 0 :])


def _reason(failure: Failure, diagnoses: Sequence[Diagnosis]) -> str:
    """The line after the header that says most. Empty if there is none."""
    if failure.symbols:
        return next(iter(missing_symbols(failure.output).values()), "")
    if not failure.header and diagnoses:
        return diagnoses[0].evidence
    if failure.cause in map(str.strip, failure.output):
        return failure.cause
    if not failure.output:
        return ""
    ends_traceback = failure.traceback and not failure.output[-1][0].isspace()
    is_from_tool = not failure.header or _COMMAND_LINE.search(failure.header)
    return failure.output[-1].strip() if ends_traceback or is_from_tool else ""


def _message(failure: Failure, reason: str, is_compilers: bool) -> str:
    if reason and failure.action and not is_compilers:
        return f"{failure.description} failed: {reason}"
    if reason:
        return reason.removeprefix("Error: ")
    statement = _statement(failure)
    goes_on = statement.endswith(":") or not statement
    return " ".join([statement, *map(str.strip, failure.output[: _LINES_OF_A_SENTENCE if goes_on else 0])]).strip()


def _test_message(failure: Failure, cases: Sequence[junit.FailedCase]) -> str:
    outcome = f"{failure.target or 'a test'} {'timed out' if failure.header.startswith('TIMEOUT') else 'failed'}"
    # Where a test writes no test.xml, Bazel writes one with a single case named after the target.
    named = [case.name for case in cases if not failure.target or not case.name.endswith(failure.target.name)]
    return f"{outcome}: {', '.join(named[:_MOST_PLACES])}" if named else outcome


def _excerpt(failure: Failure, reason: str) -> tuple[list[str], bool]:
    """The lines around the reason, and whether there were more. The source that a traceback quotes is left out."""
    lines = [
        line
        for previous, line in zip(["", *failure.output], failure.output, strict=False)
        if not (_FRAME.match(previous) and line[:1].isspace() and not _FRAME.match(line))
    ]
    at = next((index for index, line in enumerate(lines) if reason in line), 0)
    start = max(0, min(at - _LINES_BEFORE_THE_REASON, len(lines) - _MOST_LINES))
    header = [without_command(failure.header)] if failure.header else []
    return [*header, *lines[start : start + _MOST_LINES]], len(lines) > _MOST_LINES
