"""Bytes to clean lines: no colour, cursor codes, timestamps or CI prefixes, and none of them long."""

from __future__ import annotations

import re

_KEPT_OF_LONG_LINE = 2048
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[@-Z\\-_])")
# Colour codes whose ESC was lost or spelled out on the way to a forum.
_PASTED_ESCAPE = re.compile(
    r"(?:\ufffd|\u241b|\^\[|\\e|\\033|\\x1b|\\u001b|ESC)?\[(?:\d{1,2}(?:;\d{1,3})*m|1A|K)(?!\])"
)
_BAZEL_TIMESTAMP = re.compile(r"\(\d\d:\d\d:\d\d(?:\.\d+)?\) ")
_CI_PREFIX = re.compile(
    r"""(?:
        [^\t]{1,80}\t[^\t]{1,80}\t(?=\d{4}-)                            # gh run view --log
      | \[?\d{4}[-/]\d\d[-/]\d\d[T ]\d\d:\d\d:\d\d[\d.,:+Z-]*\]?:?\s?
      | [\[(]?\d\d:\d\d:\d\d[\d.,]*[\])]?:?\s
      | \#\d+\ \d+\.\d+\                                                # docker build
      | Step\ \#\d+(?:\ -\ "[^"]*")?:\                                  # Cloud Build
      | [A-Za-z][\w.-]{0,60}\ +\|\                                      # docker compose
      | \#\#\[(?:error|warning)\]
      | \x1b?_bk;t=\d+\x07?
      | >\                                                              # quoted in a reply
      | \ufeff
    ){1,6}""",
    re.VERBOSE,
)
_ENTITIES = {"&#39;": "'", "&#x27;": "'", "&quot;": '"', "&lt;": "<", "&gt;": ">"}


class LineReader:
    def __init__(self, is_saved_log: bool) -> None:
        self._is_saved_log = is_saved_log
        self._unfinished = b""

    def feed(self, data: bytes) -> list[str]:
        *lines, unfinished = (self._unfinished + data).replace(b"\r", b"\n").split(b"\n")
        self._unfinished = _clip(unfinished)
        return [text for line in lines if line and (text := self._clean(_clip(line).decode(errors="replace")))]

    def _clean(self, line: str) -> str:
        if "\x1b" in line:
            line = _ESCAPE.sub("", line.replace("\x1b_bk;", "_bk;"))
        if self._is_saved_log:
            line = _unpaste(line)
        prefix = (_CI_PREFIX if self._is_saved_log else _BAZEL_TIMESTAMP).match(line)
        return (line[prefix.end() :] if prefix else line).rstrip()


def _unpaste(line: str) -> str:
    line = line.replace("\u00a0", " ")
    if "[" in line:
        line = _PASTED_ESCAPE.sub("", line)
    if "&" in line:
        for entity, character in _ENTITIES.items():
            line = line.replace(entity, character)
    return line


def _clip(line: bytes) -> bytes:
    """Keeps both ends: a long line starts with what failed and ends with why."""
    if len(line) <= 2 * _KEPT_OF_LONG_LINE:
        return line
    return line[: _KEPT_OF_LONG_LINE - 1] + b" " + line[-_KEPT_OF_LONG_LINE:]
