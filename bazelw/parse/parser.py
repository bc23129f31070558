"""Cuts a stream into Bazel's messages, leaving out what tests and programs print."""

from __future__ import annotations

import re
from collections import deque
from enum import Enum, auto

from bazelw.model.failure import Failure, Kind
from bazelw.parse.excerpt import GAP, TEST_LOG_END
from bazelw.parse.headers import Header, find_header
from bazelw.parse.lines import LineReader
from bazelw.parse.messages import read_message
from bazelw.parse.shown_tests import ShownTests

_MOST_CHARACTERS = 1 << 18
_MOST_MESSAGES = 2000
_CHUNK = 1 << 14
_LONG_WARNING = re.compile(r"Usage: bazel|Remote Cache:$|no longer being read")
_SHELL_ECHO = re.compile(r"(?:[$+]+ |##\[group\]|.{0,80}\$ )(?:Run )?\S*bazel")
_FETCH_ERROR = re.compile(r"during the fetch of|fetching \w+ rule|Error downloading|no such package '@[^']*':[ .…]*$")
_SAYS_WHY = re.compile(r"Error(?: in \w+)?: |Exception|no such package '[^']*': \w")
# An error whose first word was not copied with it.
_CLIPPED_ERROR = re.compile(r"\s*(?:R?R?OR: )?(\S*\bBUILD(?:\.bazel)?:\d+:\d+: (?!in <toplevel>).*)")
# An editor or a narrow window broke an error's first line here.
_OPEN_END = re.compile(r"\b(?:no such (?:target|package)|from target|(?:defined|referenced) by|error executing)$")
_CONTINUATION = re.compile(
    r"\s*(?:and referenced by '|target '[^']*' not declared|BUILD file not found|error executing (?:\w+ )?command"
    r"|(?:\[[^\]]{1,200}\] )?failed: \(Exit )"
)
_LONGEST_JOINED_HEADER = 4096
# The user's own program may print anything. A line about a rule set's tool, such as Gazelle, is worth reading.
_OF_A_RULE_SET = re.compile(r"/external/[\w.-]+[~+]|/[\w.-]+(?:\+\+|~~)\w+[+~]")
_CRASH = "FATAL: bazel crashed"
_DOWNLOAD_CAUSE = re.compile(r"\] to \S+: \S+ \S")
_TEST_LOG_END = re.compile(rf"(?<!=){TEST_LOG_END.decode()}$")


class Event(Enum):
    """A step of a command, which a saved log may hold many of."""

    STARTED = auto()
    SUCCEEDED = auto()
    PROGRAM_STARTED = auto()


_EVENTS = {Header.START: Event.STARTED, Header.SUCCESS: Event.SUCCEEDED, Header.PROGRAM: Event.PROGRAM_STARTED}
_KINDS = {Header.ERROR: Kind.ERROR, Header.WARNING: Kind.WARNING, Header.PRINTED: Kind.PRINTED}


class Parser:
    def __init__(self, is_saved_log: bool) -> None:
        self._is_saved_log = is_saved_log
        self._reader = LineReader(is_saved_log)
        self._done: list[Failure | Event] = []
        self._context: deque[str] = deque(maxlen=30)
        self._skipping: Header | None = None
        self._tests_stream = False
        self._tests = ShownTests()
        self._open(Kind.PLAIN)

    def feed(self, data: bytes) -> list[Failure | Event]:
        for line in self._reader.feed(data):
            self._take(line)
        done, self._done = self._done, []
        return done

    def finish(self) -> list[Failure | Event]:
        done = self.feed(b"\n")
        self._close()
        return [*done, *self.feed(b""), *self._tests.failures()]

    def _take(self, line: str) -> None:
        if self._is_saved_log and self._kind is Kind.PLAIN and (clipped := _CLIPPED_ERROR.match(line)):
            line = f"ERROR: {clipped[1]}"
        header, start = find_header(line, self._is_saved_log)
        is_skipped = self._skips(line, header)
        if self._is_saved_log:
            self._tests.take(line, is_output=is_skipped)
        if is_skipped:
            if self._skipping is Header.PROGRAM and self._is_saved_log and _OF_A_RULE_SET.search(line):
                self._append(line)
            return
        if line == "\0":  # Something was left out, so whose text follows is unknown.
            self._close()
            self._open(Kind.PLAIN if self._is_saved_log else Kind.PRINTED)
        elif header is Header.WARNING and not _LONG_WARNING.search(line):
            # It may stand in the middle of a tool's output, which goes on after it.
            self._tests_stream |= "Streamed test output requested" in line
            self._done.append(read_message(Kind.WARNING, line[start:], (), ()))
            self._context.append(line[start:])
        elif header:
            self._close()
            self._begin(header, line[start:])
        elif self._continues_header(line):
            self._header += f" {line.strip()}"
        else:
            self._append(line)

    def _continues_header(self, line: str) -> bool:
        if not self._is_saved_log or self._kind is not Kind.ERROR or self._lines:
            return False
        is_broken = _OPEN_END.search(self._header) or _CONTINUATION.match(line)
        return bool(is_broken) and len(self._header) < _LONGEST_JOINED_HEADER

    def _skips(self, line: str, header: Header | None) -> bool:
        if self._skipping is Header.TEST_LOG and _TEST_LOG_END.search(line):
            self._skipping = None
            return True
        may_go_on = self._skipping is Header.PROGRAM and self._is_saved_log
        if may_go_on and (header is Header.START or _SHELL_ECHO.match(line) or line.startswith(_CRASH)):
            self._skipping = None
        return self._skipping is not None

    def _begin(self, header: Header, line: str) -> None:
        if header in (Header.TEST_LOG, Header.PROGRAM):
            self._skipping = header
        if header in _EVENTS:
            self._done.append(_EVENTS[header])
        if header in _KINDS:
            self._open(_KINDS[header], line)
        else:
            self._open(Kind.PRINTED if self._tests_stream and header is not Header.SUCCESS else Kind.PLAIN)
            self._append(line)

    def _open(self, kind: Kind, header: str = "") -> None:
        self._kind, self._header, self._size = kind, header, 0
        self._lines: list[str] = []

    def _append(self, line: str) -> None:
        if self._size > _MOST_CHARACTERS:
            if self._header and not self._is_saved_log:
                return
            kind = Kind.PRINTED if self._kind is Kind.PRINTED else Kind.PLAIN
            self._close()
            self._open(kind)
        self._lines.append(line)
        self._size += len(line) + 50

    def _close(self) -> None:
        if self._kind is Kind.PRINTED and not self._is_saved_log:
            return
        if self._header or self._lines:
            lines = [*self._lines, *self._lost_download_causes()]
            failure = read_message(self._kind, self._header, lines, tuple(self._context))
            if failure.lines:  # Else it was only a progress bar.
                self._done.append(failure)
        if self._kind is Kind.PLAIN:
            self._context.extend(self._lines)
        elif self._kind is Kind.ERROR:
            self._context.append(self._header)

    def _lost_download_causes(self) -> list[str]:
        """A fetch error that was cut off before its cause borrows it from the last warnings."""
        if not self._is_saved_log or not _FETCH_ERROR.search(self._header):
            return []
        text = "\n".join([self._header, *self._lines])
        if not _DOWNLOAD_CAUSE.search(text) and ("Error downloading" in text or not _SAYS_WHY.search(text)):
            return [line for line in self._context if line.startswith("WARNING: Download from")][-1:]
        return []


def parse(data: bytes, is_saved_log: bool = False) -> list[Failure | Event]:
    """After very many errors, only the end of the output is read."""
    parser, errors = Parser(is_saved_log), 0
    messages: list[Failure | Event] = []
    for start in range(0, len(data), _CHUNK):
        if errors > _MOST_MESSAGES:
            messages += parser.feed(GAP + data[max(start, len(data) - _CHUNK) :])
            break
        new = parser.feed(data[start : start + _CHUNK])
        errors += sum(isinstance(message, Failure) and message.kind.is_error for message in new)
        messages += new
    return messages + parser.finish()
