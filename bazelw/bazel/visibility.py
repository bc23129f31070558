"""Whether a rule is visible to a package of the workspace. Bazel's `visible()` would cost a call for each pair."""

from __future__ import annotations

from dataclasses import dataclass

from bazelw.bazel import query
from bazelw.bazel.client import Client
from bazelw.bazel.query import Rule
from bazelw.model.label import Label


@dataclass(frozen=True)
class _Group:
    packages: list[str]
    includes: list[str]


def is_visible(client: Client, rule: Rule, package: str) -> bool:
    if not client.options.is_on("check_visibility", default=True):
        return True
    # Bazel lets the tests in javatests/ see their counterpart in java/.
    if rule.label.repo.is_main and rule.label.package in (package, package.replace("javatests/", "java/", 1)):
        return True
    return _admits(client, rule.strings("visibility"), package, seen=set())


def _admits(client: Client, entries: list[str], package: str, seen: set[Label]) -> bool:
    groups = []
    for entry in filter(None, map(Label.parse, entries)):
        if entry.package == "visibility":
            if entry.name == "public":
                return True
        elif entry.name in ("__pkg__", "__subpackages__"):
            if entry.repo.is_main and _holds(entry.package, package, entry.name == "__subpackages__"):
                return True
        elif entry not in seen and query.is_quotable(entry):
            groups.append(entry)
    seen.update(groups)
    return any(
        _lists(group, label, package) or _admits(client, group.includes, package, seen)
        for label, group in zip(groups, client.batch.ask(_groups, client, groups), strict=True)
        if group
    )


def _lists(group: _Group, label: Label, package: str) -> bool:
    def names(specification: str) -> bool:
        repository, _, path = specification.partition("//")
        is_ours = repository in ("@", "@@") or (not repository and label.repo.is_main)
        return specification == "public" or (
            is_ours and _holds(path.removesuffix("...").rstrip("/"), package, path.endswith("..."))
        )

    is_excepted = any(names(each[1:]) for each in group.packages if each.startswith("-"))
    return any(map(names, group.packages)) and not is_excepted


def _holds(folder: str, package: str, is_recursive: bool) -> bool:
    return folder == package or (is_recursive and (not folder or package.startswith(f"{folder}/")))


def _groups(client: Client, labels: list[Label]) -> dict[Label, _Group]:
    found = {}
    for element in query.targets(client, query.quoted(labels, " + ")) or []:
        if label := Label.parse(element.get("name", "")):
            lists = (element.iterfind(f"list[@name='{name}']/*") for name in ("packages", "includes"))
            found[label] = _Group(*([item.get("value", "") for item in items] for items in lists))
    return found
