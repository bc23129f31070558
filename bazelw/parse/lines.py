"""Bytes to clean lines: no colour, cursor codes, timestamps or CI prefixes, and none of them long."""

from __future__ import annotations

import re

_KEPT_OF_LONG_LINE = 2048
_ESCAPE = re.compile(r"\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b]*(?:\x07|\x1b\\)|[@-Z\\-_])")
# Colour codes whose ESC was lost or spelled out on the way to a forum.
_PASTED_ESCAPE = re.compile(
    r"(?:\ufffd|\u241b|\^\[|\\e|\\033|\\x1b|\\u001b|ESC)\[(?:[\d;]{0,20}m|1A|K)"
    r"|\[(?:\d{1,2}(?:;\d{1,3})*m|1A|K)(?![\w ]{0,40}\])"  # Not the start of `[Killed]`.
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
      | \ \ \|(?:\ |$)                                                  # copied from Buildkite's page
      | \ufeff
    ){1,6}""",
    re.VERBOSE,
)
_ENTITIES = {"&#39;": "'", "&#x27;": "'", "&quot;": '"', "&lt;": "<", "&gt;": ">"}
_CURLED_FRAME = re.compile("File \u201c(.{1,1000}?)\u201d")
# A CI page numbers its lines as compilers number the source that they quote. Only the first rows tell the two apart.
_LINE_NUMBER = re.compile(r"\d{1,7} \| ")
_STARTS_NUMBERING = re.compile(r"--$|\d{1,7} \| (?:\(.{8}\) )?(?:ERROR|FATAL|WARNING|INFO): ")
# Some terminals copy the blank rest of a row in place of its newline.
_PADDING = re.compile(r'(?<=\S)\s{3,}(?=(?:ERROR|INFO|Error|Error in \w+): |File "|Traceback \()')
_SHORTEST_PADDED_LINE = 200


class LineReader:
    def __init__(self, is_saved_log: bool) -> None:
        self._is_saved_log = is_saved_log
        self._unfinished = b""
        self._is_numbered = False

    def feed(self, data: bytes) -> list[str]:
        *lines, unfinished = (self._unfinished + data).replace(b"\r", b"\n").split(b"\n")
        self._unfinished = _clip(unfinished)
        texts = [text for line in lines if line and (text := self._clean(_clip(line).decode(errors="replace")))]
        return [row for text in texts for row in _rows_of(text)] if self._is_saved_log else texts

    def _clean(self, line: str) -> str:
        if "\x1b" in line:
            line = _ESCAPE.sub("", line.replace("\x1b_bk;", "_bk;"))
        if self._is_saved_log:
            line = self._without_number(_unpaste(line))
        prefix = (_CI_PREFIX if self._is_saved_log else _BAZEL_TIMESTAMP).match(line)
        return (line[prefix.end() :] if prefix else line).rstrip()

    def _without_number(self, line: str) -> str:
        self._is_numbered = self._is_numbered or bool(_STARTS_NUMBERING.match(line))
        number = _LINE_NUMBER.match(line) if self._is_numbered else None
        return line[number.end() :] if number else line


def _rows_of(line: str) -> list[str]:
    return _PADDING.split(line) if len(line) >= _SHORTEST_PADDED_LINE else [line]


def _unpaste(line: str) -> str:
    line = line.replace("\u00a0", " ").replace("**ERROR:**", "ERROR:")
    if not line.isascii():
        line = _uncurled(line)
    if "[" in line:
        line = _PASTED_ESCAPE.sub("", line)
    if "&" in line:
        for entity, character in _ENTITIES.items():
            line = line.replace(entity, character)
    return line


def _uncurled(line: str) -> str:
    """A forum curls every quote. Curled ones beside straight ones were typed, and a translated message has its own."""
    straight = _CURLED_FRAME.sub(r'File "\1"', line).replace("\u2018", "'").replace("\u2019", "'")
    return straight if "'" not in line and straight.isascii() else line


def _clip(line: bytes) -> bytes:
    """Keeps both ends: a long line starts with what failed and ends with why."""
    if len(line) <= 2 * _KEPT_OF_LONG_LINE:
        return line
    return line[: _KEPT_OF_LONG_LINE - 1] + b" " + line[-_KEPT_OF_LONG_LINE:]
