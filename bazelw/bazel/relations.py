"""How targets stand to each other, from `bazel query`. Each answer is None if Bazel could not give one."""

from __future__ import annotations

from collections.abc import Collection

from bazelw.bazel import query
from bazelw.bazel.client import Client
from bazelw.model.label import Label

_PARTIAL_RESULT = 3


def visible_to(client: Client, user: Label, labels: Collection[Label]) -> list[Label] | None:
    return _ask(client, "visible({}, {})", [user], labels)


def for_tests_only(client: Client, labels: Collection[Label]) -> list[Label] | None:
    return _ask(client, "attr(testonly, 1, {})", labels)


def reached_from(client: Client, user: Label, labels: Collection[Label]) -> list[Label] | None:
    """Those that it depends on, directly or not, in some configuration."""
    return _ask(client, "deps({}) intersect {}", [user], labels, may_be_partial=True)


def path(client: Client, starts: Collection[Label], end: Label) -> list[Label] | None:
    """A chain of dependencies from one of the starts, in order. Empty if there is none."""
    return _ask(client, "somepath({}, {})", starts, [end], may_be_partial=True)


def _ask(
    client: Client, template: str, *operands: Collection[Label], may_be_partial: bool = False
) -> list[Label] | None:
    """A walk through the graph is often partial: a select() may name a repository that this build never fetched."""
    if not all(labels and all(map(query.is_quotable, labels)) for labels in operands):
        return None
    sets = ("set(" + " ".join(f'"{label}"' for label in sorted(map(str, labels))) + ")" for labels in operands)
    options = ["--nofetch", "--noimplicit_deps", "--keep_going", "--output=label", "--order_output=deps"]
    result = client.ask("query", *client.flags_for("query"), *options, template.format(*sets), seconds=10)
    if not result.ok and not (may_be_partial and result.exit_code == _PARTIAL_RESULT):
        return None
    return list(filter(None, map(Label.parse, result.stdout.splitlines())))
