"""The workspace's rules, as far as asking for them is quick."""

import re

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks.source import Build, once
from bazelw.model.failure import Failure
from bazelw.model.label import Label, Repo
from bazelw.workspace.tree import Tree

_MOST_PACKAGES = 200
_LARGE_TREE = 5000


def seconds_allowed(tree: Tree) -> float:
    """A small workspace can wait for a slow machine. In a large one the query itself may be what is slow."""
    return 10 if tree.listing.is_whole and len(tree.paths) < _LARGE_TREE else 1.0


@once
def all_rules(build: Build) -> list[Rule]:
    """Every rule, or none where the workspace is too large or does not load."""
    tree = build.tree
    if not tree.listing.is_whole or len(tree.build_files) > _MOST_PACKAGES:
        return []
    packages = [Label(tree.package_of(path) or "", "all") for path in tree.build_files]
    return query.rules(build.client, packages, seconds_allowed(tree))


def failed_rules(build: Build, failure: Failure) -> list[Rule]:
    """Some releases name no target in an error, only the line of its BUILD file."""
    if failure.target:
        return query.rules(build.client, [failure.target])
    if not failure.location:
        return []
    if external := re.search(r"/external/([^/]+)/(.*?)/?BUILD[.\w]*$", failure.path):
        package = Label(external[2], "all", Repo(external[1]))
    else:
        package = Label(build.tree.package_of(failure.path) or "", "all")
    return [rule for rule in query.rules(build.client, [package]) if rule.location.line == failure.location.line]
