"""Labels that have moved, or that have a typo."""

import re

from bazelw.workspace.edit import attributes
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.edit.layout import NoEditError
from bazelw.workspace.modules import Graph
from bazelw.workspace.plans import dependencies, own_files

_CONSTRAINTS = {
    "cpu": ("cpu", "aarch64", "arm", "ppc", "s390x", "x86_32", "x86_64"),
    "os": ("os", "android", "freebsd", "ios", "linux", "openbsd", "osx", "windows"),
}
_HOST_PLATFORM = {
    "@bazel_tools//platforms:host_platform": "host",
    "@local_config_platform//:host": "host",
    "@local_config_platform//:constraints.bzl": "host:constraints.bzl",
}
_OLD_CC_CONFIGURE = "@bazel_tools//tools/cpp:cc_configure.bzl"


def replace_everywhere(draft: Draft, new_labels: dict[str, str]) -> list[str]:
    """In every BUILD and .bzl file. Returns what is left for a person."""
    left = []
    mention = re.compile(b"|".join(re.escape(old.encode()) for old in new_labels))
    for path, data in own_files.starlark_files(draft) if new_labels else []:
        if mention.search(data):
            try:
                draft.change(path, attributes.replace_strings, new_labels.get)
            except NoEditError as error:
                left.append(str(error))
    return left


def move_platforms(draft: Draft, graph: Graph | None, bazel_major: int) -> list[str]:
    """Without bzlmod there is no graph, and Bazel supplies @platforms itself. Returns what is left for a person."""
    name = (graph and dependencies.repository_name(graph, "platforms")) or "platforms"
    moves = {
        f"@bazel_tools//platforms:{value}": f"{package}:{value}" if value != package else package
        for package, values in _CONSTRAINTS.items()
        for value in values
    }
    if bazel_major >= 8:
        moves |= _HOST_PLATFORM
    before = draft.edits
    left = replace_everywhere(draft, {old: f"@{name}//{new}" for old, new in moves.items()})
    if graph and draft.edits != before:
        dependencies.declare_in_use(draft, graph, "platforms", name)
    return left


def move_cc_configure(draft: Draft, graph: Graph) -> None:
    name = dependencies.repository_name(graph, "rules_cc") or "rules_cc"
    for usage in graph.root.usages:
        if (usage.bzl, usage.name) == (_OLD_CC_CONFIGURE, "cc_configure_extension"):
            draft.change(usage.path, attributes.replace_strings, {usage.bzl: f"@{name}//cc:extensions.bzl"}.get)
            dependencies.declare_in_use(draft, graph, "rules_cc", name)
