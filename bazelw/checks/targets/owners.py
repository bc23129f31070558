"""Which of the workspace's rules lists a file."""

import os
from collections.abc import Iterable

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks.source import Build
from bazelw.model.label import Label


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
    return query.rules(build.client, [Label(label.package, "all", label.repo)])


def load(build: Build, labels: Iterable[Label | None]) -> None:
    """Asks for the packages of all these at once, ahead of a look at each."""
    query.rules(
        build.client, dict.fromkeys(Label(each.package, "all") for each in labels if each and each.repo.is_main)
    )
