"""A link that lacks a symbol which a library of the workspace defines."""

from __future__ import annotations

from bazelw.bazel import relations
from bazelw.deps import definers, edges
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build

_MOST_SYMBOLS = 8


def link_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    searched = definers.of_symbols(build, suspicion.symbols[:_MOST_SYMBOLS], suspicion.failure.target)
    found = {symbol: each for symbol, each in searched.items() if each.libraries}
    users = build.project.failed_rules(suspicion.failure) if found else []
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
    return finding.as_case(symbols=symbol)
