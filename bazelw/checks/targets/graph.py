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
    return query.rules(build.client, _packages(build, build.tree), seconds_allowed(build.tree))


def _packages(build: Build, folder: Tree) -> list[Label]:
    """None of a folder that has too many."""
    if not folder.listing.is_whole or len(folder.build_files) > _MOST_PACKAGES:
        return []
    return [Label(build.tree.package_of(path) or "", "all") for path in folder.build_files]


@once
def unpack_rule_sets(build: Build) -> None:
    """Since Bazel 8 hardly a package loads without them, and a command with no target has fetched none.

    Nothing is downloaded: this helps where they are on the machine already, as in the repository cache.
    """
    packages = list(filter(query.is_quotable, _packages(build, build.tree)))
    if packages and build.version >= (8,) and build.options.is_on("fetch", default=True):
        flags = [*build.client.flags_for("query"), "--repository_disable_download", "--output=package"]
        expression = " + ".join(f'"{package}"' for package in packages)
        build.client.ask("query", *flags, expression, seconds=seconds_allowed(build.tree))


def rules_under(build: Build, folder: str) -> list[Rule]:
    """As `all_rules`, for one folder, which may be small enough in a workspace that is not."""
    if everything := all_rules(build):
        return [rule for rule in everything if f"{rule.label.package}/".startswith(f"{folder}/")]
    inner = Tree(f"{build.root}/{folder}")
    return query.rules(build.client, _packages(build, inner), seconds_allowed(inner))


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
