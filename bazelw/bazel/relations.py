"""Which targets depend on which, from `bazel query`. Each answer is None if Bazel could not give one."""

from __future__ import annotations

from collections import deque
from collections.abc import Collection, Iterable

from bazelw.bazel import query
from bazelw.bazel.client import Client
from bazelw.model.label import Label

_SECONDS = 30

_Pair = tuple[Label, Label]


def reached_from(client: Client, user: Label, labels: Collection[Label]) -> list[Label] | None:
    """Those that it depends on, directly or not, in some configuration. They are spelled as Bazel does."""
    pairs = [(user, label) for label in labels]
    # Whether a dep on one of the others would make a cycle is asked next, and so shares the call.
    _chains(client, [*pairs, *((end, start) for start, end in pairs)])
    chains = _chains(client, pairs)
    return None if chains is None else [chain[-1] for chain in chains]


def path(client: Client, starts: Collection[Label], end: Label) -> list[Label] | None:
    """A chain of dependencies from one of the starts, in order. Empty if there is none."""
    chains = _chains(client, [(start, end) for start in starts])
    return None if chains is None else next(iter(chains), [])


def _chains(client: Client, pairs: list[_Pair]) -> list[list[Label]] | None:
    if not pairs or not all(query.is_quotable(label) for pair in pairs for label in pair):
        return None
    answers = client.batch.ask(_chains_between, client, pairs)
    return None if None in answers else list(filter(None, answers))


def _chains_between(client: Client, pairs: list[_Pair]) -> dict[_Pair, list[Label]]:
    """The answer is often partial: a select() may name a repository that this build never fetched."""
    starts, ends = (query.quoted(sorted(set(map(str, side)))) for side in zip(*pairs, strict=True))
    elements = query.targets(client, f"allpaths(set({starts}), set({ends}))", _SECONDS)
    if elements is None:
        return {}
    edges: dict[Label, Iterable[Label]] = {}
    for rule in query.rules_among(elements):
        edges[rule.label] = sorted(rule.inputs, key=str)
        edges |= dict.fromkeys(rule.outputs, (rule.label,))
    return {(start, end): _chain(edges, start, end) for start, end in pairs}


def _chain(edges: dict[Label, Iterable[Label]], start: Label, end: Label) -> list[Label]:
    queue, seen = deque([[start]]), {start}
    while queue:
        chain = queue.popleft()
        if chain[-1].may_be(end):
            return chain
        following = [label for label in edges.get(chain[-1], ()) if label not in seen]
        seen.update(following)
        queue += ([*chain, label] for label in following)
    return []
