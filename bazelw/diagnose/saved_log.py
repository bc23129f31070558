"""Diagnoses a saved log of any size, in bounded memory, with no Bazel and no workspace."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import BinaryIO

import webencodings

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose import implied, ranking
from bazelw.diagnose.engine import Engine
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, Phase
from bazelw.model.mode import Permission
from bazelw.model.remedy import Remedy, Tier
from bazelw.parse import ownership
from bazelw.parse.causes import follows_from
from bazelw.parse.excerpt import TEST_LOG_MARKS, Excerpt
from bazelw.parse.parser import Event, Parser
from bazelw.probes.build import SavedLog

_CHUNK = 1 << 18
_READ_WHOLE = 1 << 22
_MARKS = (
    *(b"ERROR", b"FATAL", b"rror: ", b"ndefined reference", b"ndefined symbol", b"Server terminated", b"empty set of"),
    *(b"Build completed", b"Running command line", b"FAIL: ", b"TIMEOUT: ", *TEST_LOG_MARKS),
)
_MOST_REMEMBERED = 50_000
_MOST_DIAGNOSES = 200
_AFTER_A_GOOD_BUILD = {0, 4, 38, 45}
_LOCK_HELD = 9
_HARMLESS = (Kind.WARNING, Kind.PRINTED)
_VERSION = re.compile(
    r"(?:Starting local Bazel server \(|Build label: |Downloading https://releases\.bazel\.build/)(\d+)\.(\d+)\.(\d+)"
)


def diagnose_log(
    stream: BinaryIO,
    remedies: Sequence[Remedy],
    permissions: Mapping[str, Permission],
    invocation: Invocation | None,
    observe: Callable[[Failure | Event], None] = lambda message: None,
) -> list[Diagnosis]:
    """`observe` is given each message too, since a stream can be read only once."""
    reading = _Reading(remedies, permissions, SavedLog(invocation))
    for message in _messages(stream):
        observe(message)
        if isinstance(message, Event):
            reading.forget_the_wait()
            reading.end_command(succeeded=message is not Event.STARTED)
        else:
            reading.take(ownership.attributed(message))
    return reading.conclude()


class _Reading:
    """A log may hold many commands. What was seen in one that went on to succeed was no failure."""

    def __init__(self, remedies: Sequence[Remedy], permissions: Mapping[str, Permission], log: SavedLog) -> None:
        self._log, self._engine = log, Engine(remedies, permissions, log)
        self._certain: list[Diagnosis] = []
        self._pending: list[Diagnosis] = []
        # From warnings and successful actions: they count only in a fragment that shows no outcome.
        self._weak: list[Diagnosis] = []
        # A fault that Bazel only warns of and works around, like a cache that is down, explains no error.
        self._worked_around: list[Diagnosis] = []
        self._shows_outcome = self._shows_error = self._shows_own_mistake = False
        self._is_telling = False
        self._seen: set[int] = set()

    def take(self, failure: Failure) -> None:
        if failure.kind is not Kind.PLAIN:
            self.forget_the_wait()
        if version := failure.kind is Kind.PLAIN and _VERSION.search(failure.text):
            self._log.version = tuple(int(number) for number in version.groups())
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        if (key := hash(failure.text)) not in self._seen:
            self._seen.add(key)
            for diagnosis in filter(self._is_news, self._engine.examine(failure)):
                _add(self._list_for(diagnosis), diagnosis)
        self._shows_error |= failure.kind.is_error
        self._is_telling = self._is_telling or implied.is_telling(failure)
        self._shows_outcome |= failure.kind.is_action and bool(failure.output)
        self._shows_own_mistake |= _is_own_mistake(failure)

    def _is_news(self, diagnosis: Diagnosis) -> bool:
        failure = diagnosis.failure
        if failure.kind in _HARMLESS:
            return diagnosis.remedy.tier is not Tier.LAST  # It knows only the shape of an error, which these have too.
        causes = [earlier.failure for earlier in self._pending if earlier.id == diagnosis.id]
        return not (causes and causes[-1].kind.is_error and follows_from(failure, causes[-1]))

    def _list_for(self, diagnosis: Diagnosis) -> list[Diagnosis]:
        kind = diagnosis.failure.kind
        outlasts_success = kind is not Kind.PRINTED and _AFTER_A_GOOD_BUILD & set(diagnosis.remedy.match.exit_codes)
        if kind is Kind.WARNING and outlasts_success and diagnosis.remedy.fix_spec.is_transient:
            return self._worked_around
        if kind is Kind.TEST or outlasts_success:
            return self._certain
        return self._weak if kind in _HARMLESS else self._pending

    def forget_the_wait(self) -> None:
        """A command that goes on has got the lock."""
        self._pending = [found for found in self._pending if found.remedy.match.exit_codes != (_LOCK_HELD,)]

    def end_command(self, succeeded: bool) -> None:
        if succeeded and self._pending:
            self._seen.clear()
        for diagnosis in [] if succeeded else self._pending:
            _add(self._certain, diagnosis)
        self._pending.clear()
        self._shows_outcome |= succeeded
        self._engine.start_command()

    def conclude(self) -> list[Diagnosis]:
        self.end_command(succeeded=False)
        self._certain += [] if self._shows_error else self._worked_around
        weak = [found for found in self._weak if not (self._shows_own_mistake and _is_an_aside(found.failure))]
        found = self._certain if self._certain or self._shows_outcome else weak
        return ranking.rank(_titled_by_problem(found)) or self._judge_command()

    def _judge_command(self) -> list[Diagnosis]:
        if self._is_telling or not self._log.invocation:
            return []
        found = [
            found for failure in implied.failures_of(self._log.invocation) for found in self._engine.examine(failure)
        ]
        return [dataclasses.replace(diagnosis, evidence=implied.EVIDENCE) for diagnosis in ranking.rank(found)]


def _is_an_aside(failure: Failure) -> bool:
    """It can explain a failed fetch or action, but no mistake in Starlark. A warning about flags can."""
    return failure.kind is Kind.PRINTED or failure.header.startswith("WARNING: Download from")


def _is_own_mistake(failure: Failure) -> bool:
    if failure.kind is not Kind.ERROR:
        return False
    if failure.traceback:
        return failure.phase in (Phase.LOADING, Phase.ANALYSIS) and failure.owner.is_users
    return failure.cause.startswith("syntax error at")


def _titled_by_problem(diagnoses: Sequence[Diagnosis]) -> list[Diagnosis]:
    """Diagnoses with one title share a message, and so should those of one problem."""
    titles = {diagnosis.problems: diagnosis.title for diagnosis in reversed(diagnoses)}
    return [dataclasses.replace(diagnosis, title=titles[diagnosis.problems]) for diagnosis in diagnoses]


def _add(diagnoses: list[Diagnosis], diagnosis: Diagnosis) -> None:
    if len(diagnoses) < _MOST_DIAGNOSES or all(other.id != diagnosis.id for other in diagnoses):
        diagnoses.append(diagnosis)


def _messages(stream: BinaryIO) -> Iterator[Failure | Event]:
    excerpt, parser = Excerpt(_MARKS, head=_READ_WHOLE, after=1 << 14), Parser(is_saved_log=True)
    for text in webencodings.iter_decode(iter(lambda: stream.read(_CHUNK), b""), "utf-8")[0]:
        yield from parser.feed(excerpt.feed(text.encode()))
    yield from parser.feed(excerpt.tail())
    yield from parser.finish()
