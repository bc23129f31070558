"""Cuts a stream into Bazel's messages, leaving out what tests and programs print."""

from __future__ import annotations

import re
from collections import deque

from bazelw.diagnose.findings import Failure
from bazelw.parse.lines import LineReader
from bazelw.parse.messages import read_message
from bazelw.parse.sieve import TEST_LOG_END

_MOST_CHARACTERS = 1 << 18
_HEADERS = r"""
    (?P<error>ERROR:(?:\ |$)|FATAL:\ |\[(?:bazel\ )?FATAL\ |Server\ terminated\ abruptly|Command\ '[^']*'\ not\ found\.)
  | (?P<warning>WARNING:\ )
  | (?P<chatter>INFO:\ From\ |DEBUG:\ |SUBCOMMAND:\ )
  | (?P<test>=+\ Test\ output\ for\ )
  | (?P<program>INFO:\ Running\ command\ line:|Executing\ tests\ from\ )
  | (?P<success>INFO:\ Build\ completed(?:\ successfully|,\ \d+\ tests?\ FAILED))
  | (?P<start>Loading:(?:\ |$)|Computing\ main\ repo\ mapping|Starting\ local\ Bazel\ server|INFO:\ Invocation\ ID)
  | (?P<loose>INFO:\ |FAIL(?:ED)?:\ |TIMEOUT:\ |Analyzing:\ |Target\ \S+\ (?:failed\ to\ build|up-to-date))
"""
_HEADER = re.compile(_HEADERS, re.VERBOSE)
# In a saved log anything may stand in front. Live, only a tool's last words, if it forgot its newline.
_PREFIXED_HEADER = re.compile(rf"(?<![\w\"'=-])(?:{_HEADERS})", re.VERBOSE)
# Every header holds this, and looking for it first is far quicker.
_HEADER_HINT = re.compile(r"[A-Z](?:[A-Z]{3}|erver |ommand |est o|xecuting t|oading|omputing|tarting|nalyzing|arget )")
_GLUED_HEADER = re.compile(r"(?P<error>ERROR: /\S+:\d+:\d+: )")
_LONGEST_PREFIX = 200
_LONG_WARNING = re.compile(r"Usage: bazel|Remote Cache:$|no longer being read")
_SHELL_ECHO = re.compile(r"(?:[$+]+ |##\[group\]|.{0,80}\$ )(?:Run )?\S*bazel")
_DIAGNOSTIC = re.compile(r":\d+: (?:fatal )?(?:error|warning|note): ")
_FETCH_ERROR = re.compile(r"during the fetch of|fetching \w+ rule|Error downloading")
_TRACEBACK = re.compile(r'\s*(?:Traceback|File "|\w+ = |\w*ctx\.|\.\.\.)')
_DOWNLOAD_CAUSE = re.compile(r"\] to \S+: \S+ \S")
_TEST_LOG_END = re.compile(rf"(?<!=){TEST_LOG_END.decode()}$")


class Parser:
    def __init__(self, is_saved_log: bool) -> None:
        self._is_saved_log = is_saved_log
        self._reader = LineReader(is_saved_log)
        self._done: list[Failure] = []
        self._context: deque[str] = deque(maxlen=30)
        self._skipping = ""
        self._tests_stream = False
        self._open("loose")

    def feed(self, data: bytes) -> list[Failure]:
        for line in self._reader.feed(data):
            self._take(line)
        done, self._done = self._done, []
        return done

    def finish(self) -> list[Failure]:
        done = self.feed(b"\n")
        self._close()
        return done + self.feed(b"")

    def _take(self, line: str) -> None:
        kind, start = self._classify(line)
        if self._skips(line, kind):
            return
        if line == "\0":  # Something was left out, so whose text follows is unknown.
            self._close()
            self._open("loose" if self._is_saved_log else "chatter")
        elif kind == "warning" and not _LONG_WARNING.search(line):
            # It may stand in the middle of a tool's output, which goes on after it.
            self._tests_stream |= "Streamed test output requested" in line
            self._done.append(read_message(kind, line[start:], (), ()))
            self._context.append(line[start:])
        elif kind:
            self._close()
            self._begin(kind, line[start:])
        else:
            self._append(line)

    def _classify(self, line: str) -> tuple[str, int]:
        found = _HEADER.match(line)
        if not found and self._is_saved_log and _HEADER_HINT.search(line):
            found = _PREFIXED_HEADER.search(line, 0, _LONGEST_PREFIX)
            if found and _DIAGNOSTIC.search(line, 0, found.start()):
                found = None
        found = found or ("ERROR: /" in line and _GLUED_HEADER.search(line)) or None
        return (found.lastgroup or "", found.start()) if found else ("", 0)

    def _skips(self, line: str, kind: str) -> bool:
        if self._skipping == "test" and _TEST_LOG_END.search(line):
            self._skipping = ""
            return True
        if self._skipping == "program" and self._is_saved_log and (kind == "start" or _SHELL_ECHO.match(line)):
            self._skipping = ""
        return bool(self._skipping)

    def _begin(self, kind: str, header: str) -> None:
        if kind in ("test", "program"):
            self._skipping = kind
        if kind in ("start", "success", "program"):
            self._done.append(Failure(kind))
        if kind in ("error", "warning", "chatter"):
            self._open(kind, header)
        else:
            self._open("chatter" if self._tests_stream and kind != "success" else "loose")
            self._append(header)

    def _open(self, kind: str, header: str = "") -> None:
        self._kind, self._header, self._size = kind, header, 0
        self._lines: list[str] = []

    def _append(self, line: str) -> None:
        if self._size > _MOST_CHARACTERS:
            if self._header and not self._is_saved_log:
                return
            kind = self._kind if self._kind == "chatter" else "loose"
            self._close()
            self._open(kind)
        self._lines.append(line)
        self._size += len(line) + 50

    def _close(self) -> None:
        if self._kind == "chatter" and not self._is_saved_log:
            return
        if self._header or self._lines:
            lines = [*self._lines, *self._lost_download_causes()]
            self._done.append(read_message(self._kind, self._header, lines, tuple(self._context)))
        if self._kind == "loose":
            self._context.extend(self._lines)
        elif self._kind == "error":
            self._context.append(self._header)

    def _lost_download_causes(self) -> list[str]:
        """A fetch error that was cut off before its cause borrows it from the last warnings."""
        if not self._is_saved_log or not _FETCH_ERROR.search(self._header):
            return []
        text = "\n".join([self._header, *self._lines])
        is_all_traceback = all(_TRACEBACK.match(line) for line in self._lines) and "no such package" not in text
        if not _DOWNLOAD_CAUSE.search(text) and (is_all_traceback or "Error downloading" in text):
            return [line for line in self._context if line.startswith("WARNING: Download from")][-1:]
        return []


def parse(data: bytes, is_saved_log: bool = False) -> list[Failure]:
    parser = Parser(is_saved_log)
    return parser.feed(data) + parser.finish()
