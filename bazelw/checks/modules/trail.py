"""The files through which an error was reached, as its text names them."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from dataclasses import dataclass

from bazelw.model.failure import Failure, Location
from bazelw.model.owner import Owner
from bazelw.parse.ownership import owner_of_path

_STARLARK_FILE = r"(?:\.bzl|\.bazel|BUILD|WORKSPACE(?:\.bzlmod)?)"
_FRAME = re.compile(rf'File "(?P<path>[^"]{{0,1000}}{_STARLARK_FILE})", line (?P<line>\d{{1,9}})')
_MENTION = re.compile(
    rf"(?<!\S)(?P<path>[^\s'\"]{{0,1000}}?{_STARLARK_FILE})(?::(?P<line>\d{{1,9}}):\d|:(?= ))"
    r"|(?:error loading package|referenced by|from target) '(?P<label>[^'\[]{0,500})'"
)
_ABSOLUTE = re.compile(r"(?:[A-Za-z]:)?[/\\][^:]*$")
_MOST_LINES = 200


@dataclass(frozen=True)
class Place:
    """`location` is None where the text names only a package or a target."""

    owner: Owner
    location: Location | None = None


def leading_to(evidence: str, failure: Failure, root: str | None) -> list[Place]:
    """The outermost first, and last the place that the line of evidence is about."""
    earlier = list(itertools.takewhile(lambda line: line.strip() != evidence, failure.lines))
    places = [place for line in earlier[-_MOST_LINES:] for place in _places_in(line, failure, root)]
    # Bazel names the file that asked for an extension before the loads that failed in it, and a referrer after them.
    statement, _, referrer = evidence.partition(" and referenced by ")
    places += _places_in(statement, failure, root)
    if referrer and not places:
        places += _places_in(f"referenced by {referrer}", failure, root)
    # A package's name says less than the file of it that was named just before.
    return [
        place
        for before, place in itertools.pairwise([None, *places])
        if place and (place.location or not before or before.owner != place.owner)
    ]


def _places_in(line: str, failure: Failure, root: str | None) -> Iterator[Place]:
    if frame := _FRAME.search(line):
        if "/" in frame["path"].replace("\\", "/"):  # A report may have shortened it to a name, which tells nothing.
            yield Place(owner_of_path(frame["path"], root), Location(frame["path"], int(frame["line"])))
        return
    for found in _MENTION.finditer(line):
        if found["label"] is not None:
            yield Place(owner_of_path(found["label"] if found["label"].startswith("@") else "", root))
        elif found["line"] or line.endswith("in ", 0, found.start()):
            # Only the header's path is known whole, if it holds a space.
            is_headers = failure.path.endswith(found["path"]) and _ABSOLUTE.match(failure.path)
            path = failure.path if is_headers else found["path"]
            yield Place(owner_of_path(path, root), Location(path, int(found["line"] or 0)))
