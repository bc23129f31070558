"""Which of the workspace's rules lists a file or defines a symbol."""

import os
import re
from collections.abc import Iterable

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks.source import Build, once
from bazelw.model.label import Label
from bazelw.workspace import tree

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm")
_MOST_SOURCES = 6


def of_symbol(build: Build, symbol: str) -> list[Rule]:
    paths = sources_defining(build, symbol)[:_MOST_SOURCES]
    rules = {rule.label: rule for path in paths for rule in of_file(build, path, ("srcs",))}
    return [rule for rule in rules.values() if rule.kind.endswith("library")]


def sources_defining(build: Build, symbol: str) -> list[str]:
    *scopes, name = re.sub(r"\[abi:\w+\]|\(.*", "", symbol).split("::")
    if not re.fullmatch(r"~?\w+", name) or name == "main":
        return []
    signature = rf"(?<![\w.>]){name}\s*\([^;{{}}()]{{0,400}}\)"
    function = rf"^(?!\s*(?:static|return|if|while)\b)[^=?\n]{{0,200}}?{signature}[\s\w]{{0,40}}[{{:]"
    # An `extern` defines a variable only with a value. One that is indented is taken for a local.
    variable = rf"^(?!static\b|typedef\b|extern\b[^=\n]*;)\w[\w:<>*& ]{{0,100}}[ *&:]{name}(?:\[\w*\])* *[=;]"
    definition = re.compile(f"(?m){function}|{variable}")
    found = tree.texts((path for path in build.tree.paths if path.endswith(_SOURCES)), name, seconds=0.5)
    return [path for path, text in found if definition.search(text) and all(scope in text for scope in scopes)]


def label_of(build: Build, path: str) -> Label | None:
    package = build.tree.package_of(path)
    return None if package is None else Label(package, os.path.relpath(path, os.path.join(build.root, package)))


def of_file(build: Build, path: str, attributes: Iterable[str]) -> list[Rule]:
    label = label_of(build, path)
    return listing_it(build, label, attributes) if label else []


def listing_it(build: Build, file: Label, attributes: Iterable[str]) -> list[Rule]:
    """The rules of its package that have it in one of these attributes, also through a filegroup."""
    rules = neighbours(build, file)
    names = {file, *(rule.label for rule in rules if rule.kind == "filegroup" and file in rule.labels("srcs"))}
    return [
        rule
        for rule in rules
        if rule.kind != "filegroup" and any(not names.isdisjoint(rule.labels(attribute)) for attribute in attributes)
    ]


def neighbours(build: Build, label: Label) -> list[Rule]:
    """The rules of its package."""
    return _rules(build, Label(label.package, "all", label.repo))


@once
def _rules(build: Build, pattern: Label) -> list[Rule]:
    return query.rules(build.client, [pattern])
