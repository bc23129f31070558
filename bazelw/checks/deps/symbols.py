"""A link that lacks a symbol which a library of the workspace defines."""

from __future__ import annotations

import dataclasses

from bazelw.bazel import relations
from bazelw.bazel.query import Rule
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.deps import edges
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.checks.targets import graph, owners

_MOST_SYMBOLS = 8


@needs_build
def link_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    found = {
        symbol: rules for symbol in suspicion.symbols[:_MOST_SYMBOLS] if (rules := owners.of_symbol(build, symbol))
    }
    users = graph.failed_rules(build, suspicion.failure) if found else []
    if not users:
        return None
    user = users[0]
    lacking = {symbol: rules for symbol, rules in found.items() if not _is_linked(build, user, rules)}
    if not lacking:
        return None
    # The symbols that have one owner come first, since they lead to an edit.
    symbol, *others = sorted(lacking, key=lambda symbol: len(lacking[symbol]) > 1)
    further = [lacking[other][0] for other in others if len(lacking[other]) == 1]
    finding = edges.missing_edge(build, user, lacking[symbol], further)
    return dataclasses.replace(finding, facts={**finding.facts, "symbols": symbol})


def _is_linked(build: Build, user: Rule, libraries: list[Rule]) -> bool:
    labels = {library.label for library in libraries}
    if not labels.isdisjoint([user.label, *user.inputs]):
        return True
    return bool(relations.reached_from(build.client, user.label, labels))
