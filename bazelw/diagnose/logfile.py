"""Diagnoses a saved log of any size, in bounded memory, with no Bazel and no workspace."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import BinaryIO

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose.engine import Engine, is_error, settle
from bazelw.diagnose.findings import Diagnosis, Failure
from bazelw.diagnose.readers import Case
from bazelw.diagnose.remedy import Remedy
from bazelw.parse.parser import Parser
from bazelw.parse.sieve import TEST_LOG_MARKS, Sieve

_CHUNK = 1 << 18
_READ_WHOLE = 1 << 22
_MARKS = (
    *(b"ERROR", b"FATAL", b"rror: ", b"ndefined reference", b"ndefined symbol", b"Server terminated", b"empty set of"),
    *(b"Build completed", b"Running command line", *TEST_LOG_MARKS),
)
_MOST_REMEMBERED = 50_000
_AFTER_A_GOOD_BUILD = {0, 4, 38, 45}
_VERSION = re.compile(r"Starting local Bazel server \((\d+)\.(\d+)|Build label: (\d+)\.(\d+)")

_Found = dict[str, Diagnosis]


def diagnose_log(
    stream: BinaryIO, remedies: Sequence[Remedy], levels: Mapping[str, str], invocation: Invocation | None
) -> list[Diagnosis]:
    reading = _Reading(remedies, levels, invocation)
    for failure in _failures(stream):
        reading.take(failure)
    return reading.conclude()


class _Reading:
    """A log may hold many commands. What was seen in one that went on to succeed was no failure."""

    def __init__(self, remedies: Sequence[Remedy], levels: Mapping[str, str], invocation: Invocation | None) -> None:
        self._version: tuple[int, ...] = ()
        self._engine = Engine(remedies, levels, Case(invocation, None, lambda: self._version), prober=None)
        self._certain: _Found = {}
        self._pending: _Found = {}
        # From warnings and successful actions: they count only in a fragment that shows no outcome.
        self._weak: _Found = {}
        self._shows_outcome = False
        self._is_first = True
        self._seen: set[int] = set()

    def take(self, failure: Failure) -> None:
        if failure.kind in ("start", "success", "program"):
            self._end_command(succeeded=failure.kind != "start")
            return
        if version := failure.kind == "loose" and _VERSION.search(failure.text):
            self._version = tuple(int(number) for number in version.groups() if number)
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.clear()
        if (key := hash(failure.text)) not in self._seen:
            self._seen.add(key)
            self._examine(failure)
        self._shows_outcome |= is_error(failure) and failure.kind != "error" and bool(failure.output)
        self._is_first &= not is_error(failure)

    def _examine(self, failure: Failure) -> None:
        is_weak = failure.kind in ("warning", "chatter")
        found = self._weak if is_weak else self._pending
        for one in self._engine.examine(failure, self._is_first, lambda remedy, _: remedy.id in found):
            outlives_success = failure.kind != "chatter" and _AFTER_A_GOOD_BUILD & set(one.remedy.match.exit_codes)
            (self._certain if outlives_success else found).setdefault(one.id, one)

    def _end_command(self, succeeded: bool) -> None:
        if succeeded and self._pending:
            self._seen.clear()
        for remedy_id, diagnosis in self._pending.items():
            if not succeeded:
                self._certain.setdefault(remedy_id, diagnosis)
        self._pending.clear()
        self._shows_outcome |= succeeded
        self._is_first = True

    def conclude(self) -> list[Diagnosis]:
        self._end_command(succeeded=False)
        return settle((self._certain or ({} if self._shows_outcome else self._weak)).values())


def _failures(stream: BinaryIO) -> Iterator[Failure]:
    sieve, parser = Sieve(_MARKS, head=_READ_WHOLE, after=1 << 14), Parser(is_saved_log=True)
    for chunk in _as_utf8(stream):
        yield from parser.feed(sieve.feed(chunk))
    yield from parser.feed(sieve.tail())
    yield from parser.finish()


def _as_utf8(stream: BinaryIO) -> Iterator[bytes]:
    chunk = stream.read(_CHUNK)
    encoding = _wide_encoding(chunk)
    decoder = codecs.getincrementaldecoder(encoding)(errors="replace") if encoding else None
    while chunk:
        yield decoder.decode(chunk).encode() if decoder else chunk
        chunk = stream.read(_CHUNK)


def _wide_encoding(start: bytes) -> str | None:
    if start.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    even, odd = start[:4096:2], start[1:4096:2]
    if abs(even.count(0) - odd.count(0)) > len(even) / 2:
        return "utf-16-be" if even.count(0) > odd.count(0) else "utf-16-le"
    return None
