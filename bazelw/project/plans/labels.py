"""Labels that have moved, or that have a typo."""

import ast
import re

from bazelw.model.label import Label
from bazelw.project import starlark
from bazelw.project.edit import attributes
from bazelw.project.edit.draft import Draft
from bazelw.project.edit.layout import NoEditError
from bazelw.project.modules import Graph
from bazelw.project.plans import dependencies, own_files, rules
from bazelw.project.starlark import Source

_CONSTRAINTS = {
    "cpu": ("cpu", "aarch64", "arm", "ppc", "s390x", "x86_32", "x86_64"),
    "os": ("os", "android", "freebsd", "ios", "linux", "openbsd", "osx", "windows"),
}
# By the first release in which each must move.
_HOST_PLATFORM = {
    8: {"@bazel_tools//platforms:host_platform": "host"},
    9: {"@local_config_platform//:host": "host", "@local_config_platform//:constraints.bzl": "host:constraints.bzl"},
}
_LABEL_STARTS = ("//", "@", ":")
_NO_LABELS = ("name", "tags", "out", "outs", "args", "cmd")
_OLD_CC_CONFIGURE = "@bazel_tools//tools/cpp:cc_configure.bzl"


def as_read(text: str, package: str) -> Label | None:
    """What a string means in a BUILD file. There, a plain path is a file of the package."""
    return Label.parse(text if text.startswith(_LABEL_STARTS) else f":{text}", package)


def correct(draft: Draft, path: str, package: str, wrong: Label, right: Label) -> None:
    """In one file, however it spells the label."""

    def edit(source: Source) -> bytes:
        # A rule's name or its tags may be the same word.
        keywords = (keyword for call in source.all_calls for keyword in call.node.keywords)
        values = [keyword.value for keyword in keywords if keyword.arg not in _NO_LABELS]
        values += [load.node.args[0] for load in source.loads]
        changes: dict[ast.expr, str] = {
            node: right.written_in(package) if text.startswith(_LABEL_STARTS) else right.name
            for value in values
            for node, text in starlark.strings(value)
            if as_read(text, package) == wrong
        }
        if not changes:
            raise NoEditError(f"it does not spell out {wrong}")
        return attributes.replace_literals(source, changes)

    rules.refuse_if_shared(draft, path)
    draft.change(path, edit)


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
    for release, host_labels in _HOST_PLATFORM.items():
        if bazel_major >= release:
            moves |= host_labels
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
