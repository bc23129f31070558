"""Where a compiler says that an error is, and what an action's paths are called outside its sandbox."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.model.failure import Location

_PATH = r"(?P<path>(?:[A-Za-z]:)?[^\s:<][^:]{0,1000}?)"
_LINE_AND_COLUMN = r":(?P<line>\d{1,9})(?::(?P<column>\d{1,9}))?"
_ON_ONE_LINE = (
    re.compile(rf"{_PATH}{_LINE_AND_COLUMN}(?::| -) (?:fatal )?[Ee]rror:? (?P<message>.+)"),  # gcc, clang, javac, tsc
    re.compile(
        rf"{_PATH}\((?P<line>\d{{1,9}})(?:,(?P<column>\d{{1,9}}))?\): (?:fatal )?error:? (?P<message>.+)"
    ),  # tsc
    # go and protoc leave out the word "error".
    re.compile(rf"(?:\w+: )*(?P<path>[^\s:]{{1,1000}}\.(?:go|proto)){_LINE_AND_COLUMN}: (?!warning:)(?P<message>.+)"),
)
_RUST_ERROR = re.compile(r"error(?:\[\w+\])?: (?P<message>.+)")
_RUST_PLACE = re.compile(rf" *--> {_PATH}{_LINE_AND_COLUMN}$")
_PYTHON_FRAME = re.compile(r' +File "(?P<path>[^"<][^"]*)", line (?P<line>\d{1,9})')
_PYTHON_EXCEPTION = re.compile(r"[A-Za-z_][\w.]*(?:: .*)?$")
_PYTHON_LIBRARY = re.compile(r"/(?:site|dist)-packages/|/lib/python\d|(?:^|/)external/")

_RUNFILES = re.compile(r".*\.runfiles/([^/]+)/")
_EXECUTION_ROOT = re.compile(r".*/(?:execroot|bazel-workers/[^/]+)/([^/]+)/|/proc/self/cwd/")
_NAMES_OF_MAIN = ("_main", "__main__")


@dataclass(frozen=True)
class ToolError:
    location: Location
    message: str


def errors_in(output: Sequence[str]) -> list[ToolError]:
    """In the order printed, without warnings and notes. A path is relative to the execution root if it can be."""
    errors = []
    for previous, line in zip(["", *output], output, strict=False):
        if (place := _RUST_PLACE.match(line)) and (error := _RUST_ERROR.match(previous)):
            errors.append(ToolError(_location(place), error["message"]))
        elif found := next(filter(None, (pattern.match(line) for pattern in _ON_ONE_LINE)), None):
            errors.append(ToolError(_location(found), found["message"]))
    return list(dict.fromkeys(errors)) or _python_errors(output)


def _python_errors(output: Sequence[str]) -> list[ToolError]:
    """The last exception, at its innermost call that is not in a library."""
    errors: list[ToolError] = []
    calls: list[Location] = []
    for line in output:
        if frame := _PYTHON_FRAME.match(line):
            calls.append(_location(frame))
        elif calls and _PYTHON_EXCEPTION.match(line):
            own = [call for call in calls if not _PYTHON_LIBRARY.search(call.path)]
            errors, calls = [ToolError((own or calls)[-1], line)], []
    return errors


def _location(found: re.Match[str]) -> Location:
    return Location(outside_sandbox(found["path"]), int(found["line"]), int(found.groupdict().get("column") or 0))


def outside_sandbox(path: str) -> str:
    """A sandbox is gone when the build ends, and each action has another."""
    path = path.replace("\\", "/")
    root = _EXECUTION_ROOT.match(path)
    if runfiles := _RUNFILES.match(path):
        is_main = runfiles[1] in _NAMES_OF_MAIN or bool(root and root[1] == runfiles[1])
        return ("" if is_main else f"external/{runfiles[1]}/") + path[runfiles.end() :]
    return path[root.end() :] if root else path
