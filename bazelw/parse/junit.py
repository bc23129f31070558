"""The failing cases of a test, from the test.xml that it or Bazel wrote."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from xml.etree import ElementTree

from bazelw.model.failure import Location
from bazelw.parse import places

# GoogleTest begins a message with the place of the assertion, and pytest ends it so.
_PLACE = re.compile(r"(?m)^([^\s:]{1,1000}\.\w{1,5}):(\d{1,9})(?:: \w+)?$")
_NUMBER = re.compile(r"\d{1,9}")


@dataclass(frozen=True)
class FailedCase:
    name: str
    message: str
    location: Location | None


def failed_cases(xml: bytes) -> list[FailedCase]:
    """A file that is cut short or malformed gives the cases before that point."""
    cases = []
    with suppress(ElementTree.ParseError, ValueError, LookupError):  # The last two are for an unknown encoding.
        for case in _cases(xml):
            if problems := [child for child in case if child.tag in ("failure", "error")]:
                cases.append(_failed_case(case, problems[0]))
    return cases


def _cases(xml: bytes) -> Iterator[ElementTree.Element]:
    parser: ElementTree.XMLPullParser[ElementTree.Element] = ElementTree.XMLPullParser()
    parser.feed(xml)
    for *_, element in parser.read_events():
        if isinstance(element, ElementTree.Element) and element.tag == "testcase":
            yield element


def _failed_case(case: ElementTree.Element, problem: ElementTree.Element) -> FailedCase:
    name = ".".join(filter(None, [case.get("classname"), case.get("name")]))
    text = problem.text or ""
    message = _PLACE.sub("", problem.get("message") or text)
    return FailedCase(name, " ".join(message.split()), _place_in(text) or _declaration(case))


def _place_in(text: str) -> Location | None:
    if found := _PLACE.search(text):
        return Location(places.outside_sandbox(found[1]), int(found[2]))
    return next((error.location for error in places.errors_in(text.splitlines())), None)


def _declaration(case: ElementTree.Element) -> Location | None:
    path, line = case.get("file"), _NUMBER.fullmatch(case.get("line", ""))
    return Location(places.outside_sandbox(path), int(line[0]) if line else 0) if path else None
