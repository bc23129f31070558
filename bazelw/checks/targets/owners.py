"""Which of the workspace's rules has a header or defines a symbol."""

import os
import re
from collections.abc import Iterable

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build
from bazelw.checks.targets import graph
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.system.words import listing
from bazelw.workspace import tree

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm")


def of_header(build: Build, header: str) -> list[Rule]:
    header = os.path.normpath(header)
    paths = [os.path.join(build.root, header)]
    if os.path.isabs(header) or not os.path.isfile(paths[0]):
        paths = [path for path in build.tree.paths if path.endswith("/" + header)]
    return of_file(build, paths[0], ("hdrs", "textual_hdrs")) if len(paths) == 1 else []


def of_symbol(build: Build, symbol: str) -> list[Rule]:
    rules = [rule for path in sources_defining(build, symbol)[:3] for rule in of_file(build, path, ("srcs",))]
    return [rule for rule in rules if rule.kind.endswith("library")]


def sources_defining(build: Build, symbol: str) -> list[str]:
    *scopes, name = re.sub(r"\[abi:\w+\]|\(.*", "", symbol).split("::")
    if not re.fullmatch(r"~?\w+", name) or name == "main":
        return []
    definition = re.compile(
        rf"(?m)^(?!\s*(?:static|return|if|while)\b).{{0,200}}?(?<![\w.>]){name}\s*\([^;{{}}()]{{0,400}}\)[\s\w]{{0,40}}[{{:]"
    )
    found = tree.texts((path for path in build.tree.paths if path.endswith(_SOURCES)), name, seconds=0.5)
    return [path for path, text in found if definition.search(text) and all(scope in text for scope in scopes)]


def of_file(build: Build, path: str, attributes: Iterable[str]) -> list[Rule]:
    package = build.tree.package_of(path)
    if package is None:
        return []
    label = Label(package, os.path.relpath(path, os.path.join(build.root, package)))
    rules = query.rules(build.client, [Label(package, "all")])
    return [rule for rule in rules if any(label in rule.labels(attribute) for attribute in attributes)]


def missing_edge(build: Build, failure: Failure, owners: list[Rule]) -> Finding | None:
    """If the rule that failed depends on none of the owners."""
    users = graph.failed_rules(build, failure) if owners else []
    had = {label for user in users for label in (user.label, *user.inputs)}
    if not users or not had.isdisjoint(owner.label for owner in owners):
        return None
    owner, user = owners[0], users[0]
    facts = {"owner": str(owner.label), "target": str(user.label), "place": build.shown(user.location)}
    return Finding([f"{listing(str(rule.label) for rule in owners)} ({build.shown(owner.location)}) has it"], facts)
