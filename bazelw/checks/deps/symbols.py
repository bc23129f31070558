"""A link that lacks a symbol which a library of the workspace defines."""

from __future__ import annotations

import dataclasses

from bazelw.bazel import relations
from bazelw.checks.deps import definers, edges
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.checks.targets import graph
from bazelw.model.suspicion import Suspicion

_MOST_SYMBOLS = 8


@needs_build
def link_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    searched = definers.of_symbols(build, suspicion.symbols[:_MOST_SYMBOLS], suspicion.failure.target)
    found = {symbol: each for symbol, each in searched.items() if each.libraries}
    users = graph.failed_rules(build, suspicion.failure) if found else []
    if not users:
        return None
    user, libraries = users[0], {rule.label for each in found.values() for rule in each.libraries}
    linked = {user.label, *user.inputs}
    linked.update(relations.reached_from(build.client, user.label, libraries - linked) or ())
    lacking = {
        symbol: each for symbol, each in found.items() if linked.isdisjoint(rule.label for rule in each.libraries)
    }
    if not lacking:
        return None
    # The symbols whose owner is certain come first, since they lead to an edit.
    symbol, *others = sorted(lacking, key=lambda symbol: not lacking[symbol].is_certain)
    further = [lacking[other].libraries[0] for other in others if lacking[other].is_certain]
    finding = edges.missing_edge(build, user, lacking[symbol].libraries, further, lacking[symbol].doubt)
    return dataclasses.replace(finding, facts={**finding.facts, "symbols": symbol})
