"""How the tests of a command ended, from the disk: a flag can hide any line, and their logs go to stdout."""

from __future__ import annotations

import contextlib
import math
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bazelw.bazel.output_base import OutputBase
from bazelw.model.failure import Failure, Kind, Location, Phase
from bazelw.model.label import Label
from bazelw.parse.lines import LineReader
from bazelw.system import files
from bazelw.system.deadline import TooSlowError, time_limit

_MOST_TESTS = 50
_SECONDS = 3
_KEPT_OF_EACH_END = 1 << 15
_KEPT_OF_A_PASS = 1 << 10
_PART = re.compile(r"/(?:shard|run)_\d+_of_\w+$")
_RESULT_FILE = "test.cache_status"
# That file is a TestResultData message, which starts with the fields cachable, test_passed and status.
_RESULT = re.compile(rb"(?:\x08.)?\x10(?P<passed>[\x00\x01])\x18(?P<status>.)")
_STATUSES = {b"\x03": "TIMEOUT", b"\x04": "FAIL"}
_PREAMBLE = re.compile(r"Executing tests from (\S+)")


def failed_tests(output_base: OutputBase) -> list[Failure]:
    """One for each target, however many shards and runs it has. Its `location` is its log."""
    by_target: dict[Label | None, Failure] = {}
    with contextlib.suppress(TooSlowError), time_limit(_SECONDS):  # The logs of every test ever run lie there.
        for failure in _failures(output_base):
            by_target.setdefault(failure.target, failure)
            if len(by_target) == _MOST_TESTS:
                break
    return sorted(by_target.values(), key=lambda failure: str(failure.target))


@dataclass(frozen=True)
class Results:
    """By the last run of each test. One that was cut short is in neither."""

    passed: set[Label]
    failed: dict[Label, Failure]


def results(output_base: OutputBase) -> Results:
    """Of every test, however long that takes."""
    failed = {failure.target: failure for failure in _failures(output_base) if failure.target}
    parts: dict[str, list[str]] = {}
    for path in output_base.test_files():
        result = _RESULT.match(files.read_bytes(path, 6)) if path.endswith(_RESULT_FILE) else None
        if result and result["passed"] == b"\x01":
            parts.setdefault(_PART.sub("", os.path.dirname(path)), []).append(os.path.dirname(path))
    whole = [folders[0] for folders in parts.values() if len(folders) >= _number_of_parts(folders[0])]
    passed = {_read_log(f"{folder}/test.log", "PASS", _KEPT_OF_A_PASS).target for folder in whole}
    return Results({label for label in passed if label and label not in failed}, failed)


def _number_of_parts(folder: str) -> int:
    part = _PART.search(folder)
    return math.prod(map(int, re.findall(r"_of_(\d+)", part[0]))) if part else 1


def _failures(output_base: OutputBase) -> Iterator[Failure]:
    for path in output_base.test_files():
        folder, name = os.path.split(path)
        result = _RESULT.match(files.read_bytes(path, 6)) if name == _RESULT_FILE else None
        if result and (status := _STATUSES.get(result["status"])):
            yield _read_log(f"{folder}/test.log", status)


def _read_log(path: str, status: str, size: int = _KEPT_OF_EACH_END) -> Failure:
    lines = LineReader(is_saved_log=False).feed(files.read_ends(path, size) + b"\n")
    preamble = _PREAMBLE.fullmatch(lines[1]) if len(lines) > 2 else None
    target = (Label.parse(preamble[1]) if preamble else None) or _label_by_path(path)
    output = tuple(lines[3:] if preamble else lines)
    return Failure(Kind.TEST, f"{status}: {target}", output, phase=Phase.TEST, location=Location(path), target=target)


def _label_by_path(log: str) -> Label:
    """For a test that did not get as far as its preamble. A name with a slash in it is taken for a package."""
    folder = _PART.sub("", os.path.dirname(log).partition("/testlogs/")[2])
    package, _, name = folder.rpartition("/")
    return Label(package, name)
