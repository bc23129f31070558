"""The rules of the workspace, from `bazel query`, which keeps the analysis cache."""

from __future__ import annotations

import builtins
import re
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree import ElementTree

from bazelw.diagnose.findings import Failure
from bazelw.probes import tree
from bazelw.probes.scene import Scene, once

_MOST_PACKAGES = 200
_LARGE_TREE = 5000
_NOTHING_TO_BUILD = re.compile(
    r"config_setting|constraint_\w+|platform|\w*toolchain\w*|\w+_(?:flag|setting)|test_suite"
)


@dataclass(frozen=True)
class Rule:
    label: str
    kind: str
    path: str
    line: int
    element: ElementTree.Element

    def list(self, attribute: str) -> builtins.list[str]:
        return [item.get("value", "") for item in self.element.iterfind(f"list[@name='{attribute}']/*")]

    def files(self, role: str) -> set[str]:
        """The labels of its "input" or "output" files and targets."""
        return {item.get("name", "") for item in self.element.iterfind(f"rule-{role}")}

    @property
    def is_test(self) -> bool:
        return self.kind.endswith("_test")


def is_label(text: str) -> bool:
    """Safe to put in a query between double quotes."""
    return bool(re.fullmatch(r"@?@?[\w.~+-]*//[\w./+=,@~ -]*(?::[\w./+=,@~*-]+)?", text))


@once
def _query(scene: Scene, patterns: tuple[str, ...], seconds: float) -> ElementTree.Element | None:
    """None unless every pattern resolves."""
    if not patterns or not all(map(is_label, patterns)):
        return None
    words = ["--nofetch", "--noimplicit_deps", "--output=xml", " + ".join(f'"{pattern}"' for pattern in patterns)]
    result = scene.ask("query", *scene.flags_for("query"), *words, seconds=seconds)
    if result.exit_code == 2:  # An older query does not know all the flags that a newer one shares with build.
        result = scene.ask("query", *words, seconds=seconds)
    try:
        return ElementTree.fromstring(result.stdout.partition("?>")[2]) if result.ok else None
    except (ElementTree.ParseError, ValueError):
        return None


def seconds_allowed(scene: Scene) -> float:
    """A small workspace can wait for a slow machine. In a large one the query itself may be what is slow."""
    workspace = tree.of_workspace(scene)
    return 10 if workspace.is_whole and len(workspace.paths) < _LARGE_TREE else 1.0


def exist(scene: Scene, labels: Iterable[str], seconds: float = 10) -> bool:
    return _query(scene, tuple(labels), seconds) is not None


def rules(scene: Scene, patterns: Iterable[str], seconds: float = 10) -> list[Rule]:
    found = []
    for element in root.iterfind("rule") if (root := _query(scene, tuple(patterns), seconds)) is not None else ():
        place = re.match(r"(.*?):(\d+)", element.get("location", ""))
        path, line = (place[1], int(place[2])) if place else ("", 0)
        found.append(Rule(element.get("name", ""), element.get("class", ""), path, line, element))
    return found


def all_rules(scene: Scene) -> list[Rule]:
    """Every rule, or none where the workspace is too large or does not load."""
    packages = [f"//{tree.package_of(scene, path)}:all" for path in tree.build_files(scene)]
    is_small = tree.of_workspace(scene).is_whole and len(packages) <= _MOST_PACKAGES
    return rules(scene, packages, seconds_allowed(scene)) if is_small else []


def top_level(everything: list[Rule]) -> list[Rule]:
    """Those that nothing else depends on."""
    buildable = [rule for rule in everything if not _NOTHING_TO_BUILD.fullmatch(rule.kind)]
    used = {label for rule in buildable for label in rule.files("input")}
    return [rule for rule in buildable if used.isdisjoint({rule.label, *rule.files("output")})]


def failed_rules(scene: Scene, failure: Failure) -> list[Rule]:
    """Some releases name no target in an error, only the line of its BUILD file."""
    if failure.target:
        return rules(scene, [failure.target])
    repository = re.search(r"/external/([^/]+)/(.*?)/?BUILD[.\w]*$", failure.path)
    package = f"@{repository[1]}//{repository[2]}" if repository else f"//{tree.package_of(scene, failure.path)}"
    return [rule for rule in rules(scene, [f"{package}:all"]) if rule.line == failure.line]
