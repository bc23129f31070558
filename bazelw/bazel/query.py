"""The rules of the workspace, from `bazel query`, which keeps the analysis cache."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from bazelw.bazel.client import Client
from bazelw.model.attempt import BAD_COMMAND_LINE
from bazelw.model.failure import Location
from bazelw.model.label import Label

_NOTHING_TO_BUILD = re.compile(
    r"config_setting|constraint_\w+|platform|\w*toolchain\w*|\w+_(?:flag|setting)|test_suite"
)


@dataclass(frozen=True)
class Rule:
    label: Label
    kind: str
    location: Location
    element: ElementTree.Element

    def string(self, attribute: str) -> str:
        element = self.element.find(f"string[@name='{attribute}']")
        return "" if element is None else element.get("value", "")

    def strings(self, attribute: str) -> list[str]:
        return [item.get("value", "") for item in self.element.iterfind(f"list[@name='{attribute}']/*")]

    def labels(self, attribute: str) -> set[Label]:
        return _parsed(self.strings(attribute))

    @property
    def inputs(self) -> set[Label]:
        return _parsed(item.get("name", "") for item in self.element.iterfind("rule-input"))

    @property
    def outputs(self) -> set[Label]:
        return _parsed(item.get("name", "") for item in self.element.iterfind("rule-output"))

    @property
    def is_test(self) -> bool:
        return self.kind.endswith("_test")

    @property
    def is_program(self) -> bool:
        return self.kind.endswith("_binary")


def _parsed(texts: Iterable[str]) -> set[Label]:
    return set(filter(None, map(Label.parse, texts)))


def is_quotable(label: Label) -> bool:
    """Safe to put in a query between double quotes."""
    return bool(re.fullmatch(r"[\w./+=,@~ :*-]+", str(label)))


def _query(client: Client, patterns: list[Label], seconds: float) -> ElementTree.Element | None:
    """None unless every pattern resolves."""
    if not patterns or not all(map(is_quotable, patterns)):
        return None
    arguments = ["--nofetch", "--noimplicit_deps", "--output=xml", " + ".join(f'"{label}"' for label in patterns)]
    result = client.ask("query", *client.flags_for("query"), *arguments, seconds=seconds)
    if result.exit_code == BAD_COMMAND_LINE:  # An older query lacks flags that a newer one shares with build.
        result = client.ask("query", *arguments, seconds=seconds)
    try:
        return ElementTree.fromstring(result.stdout.partition("?>")[2]) if result.ok else None
    except (ElementTree.ParseError, ValueError):
        return None


def exist(client: Client, labels: Iterable[Label], seconds: float = 10) -> bool:
    return _query(client, list(labels), seconds) is not None


def rules(client: Client, patterns: Iterable[Label], seconds: float = 10) -> list[Rule]:
    root, found = _query(client, list(patterns), seconds), []
    for element in root.iterfind("rule") if root is not None else ():
        label, place = Label.parse(element.get("name", "")), re.match(r"(.*?):(\d+)", element.get("location", ""))
        if label:
            location = Location(place[1], int(place[2])) if place else Location("")
            found.append(Rule(label, element.get("class", ""), location, element))
    return found


def top_level(everything: list[Rule]) -> list[Rule]:
    """Those that nothing else depends on."""
    buildable = [rule for rule in everything if not _NOTHING_TO_BUILD.fullmatch(rule.kind)]
    used = {label for rule in buildable for label in rule.inputs}
    return [rule for rule in buildable if used.isdisjoint({rule.label, *rule.outputs})]
