"""What failed tests printed, in a saved log. Live, their own logs are read from the disk."""

from __future__ import annotations

import re
from collections import deque

from bazelw.model.failure import Failure, Kind, Phase
from bazelw.model.label import Label

_MOST_TESTS = 50
_LINES_OF_EACH_END = 200
_LABEL = r"@{0,2}[\w.~+-]*//[^\s:]*:[^\s:]+"
_HINT = re.compile("Test output|Executing tests|FAIL|TIMEOUT|PASS|FLAKY")  # Far quicker than a search for a label.
_START = re.compile(rf"(?:= Test output for|Executing tests from) ({_LABEL})")
_FAILED = re.compile(rf"\b(?:FAIL|TIMEOUT): ({_LABEL})|({_LABEL}) +(?:FAILED|TIMEOUT) in ")
_PASSED = re.compile(rf"\b(?:PASS|FLAKY): ({_LABEL})|({_LABEL}) +(?:\(.{{1,20}}\) +)?(?:PASSED|FLAKY)\b")


class _Output:
    def __init__(self) -> None:
        self.start: list[str] = []
        self.end: deque[str] = deque(maxlen=_LINES_OF_EACH_END)

    def add(self, line: str) -> None:
        (self.start if len(self.start) < _LINES_OF_EACH_END else self.end).append(line)


class ShownTests:
    """--test_output=all shows those of passed tests too, and only the end of the log may tell them apart."""

    def __init__(self) -> None:
        self._outputs: dict[str, _Output] = {}
        self._current: _Output | None = None
        self._failed: set[str] = set()
        self._shows_a_pass = False

    def take(self, line: str, is_output: bool) -> None:
        """`is_output` is true of the lines that a test or a program printed."""
        if is_output:
            if self._current and line.strip("=-"):
                self._current.add(line)
            return
        self._current = None
        self._shows_a_pass |= "Build completed successfully" in line
        if "//" not in line or not _HINT.search(line):
            return
        if started := _START.search(line):
            self._begin(started[1])
        elif failed := _FAILED.search(line):
            if len(self._failed) < _MOST_TESTS:
                self._failed.add(failed[1] or failed[2])
        elif passed := _PASSED.search(line):
            self._shows_a_pass = True
            self._outputs.pop(passed[1] or passed[2], None)

    def _begin(self, label: str) -> None:
        if label in self._failed or len(self._outputs) < _MOST_TESTS:
            self._current = self._outputs.setdefault(label, _Output())

    def failures(self) -> list[Failure]:
        """A fragment that shows no outcome is taken to be of a test that failed."""
        return [
            Failure(
                Kind.TEST,
                f"Test output for {label}:",
                (*output.start, *output.end),
                phase=Phase.TEST,
                target=Label.parse(label),
            )
            for label, output in self._outputs.items()
            if label in self._failed or not self._shows_a_pass
        ]
