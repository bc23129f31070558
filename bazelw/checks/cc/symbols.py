"""A link that lacks a symbol which the workspace defines."""

from __future__ import annotations

from bazelw.bazel import relations
from bazelw.deps import definers, edges, homes
from bazelw.deps.edges import Entry
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build
from bazelw.project import git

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


def source_in_no_rule(suspicion: Suspicion, build: Build) -> Finding | None:
    searched = definers.of_symbols(build, suspicion.symbols[:_MOST_SYMBOLS], suspicion.failure.target)
    only_unlisted = {symbol: each.unlisted for symbol, each in searched.items() if not each.libraries}
    paths = {symbol: sources[0] for symbol, sources in only_unlisted.items() if len(sources) == 1}
    users = build.project.failed_rules(suspicion.failure) if paths else []
    entries, found = list[Entry](), None
    for symbol, path in paths.items() if users else ():
        if not (file := build.project.label_of(path)) or git.ignores(build.root, path):
            continue
        found = found or Finding(facts={"symbols": symbol, "file": file.path})
        if home := homes.with_its_header(build, file) or homes.home_of(build, file, users[0]):
            entries.append(Entry(home, "srcs", file, is_file=True))
            entries += [Entry(users[0], "deps", home.label)] if edges.is_lacking_and_free(build, users[0], home) else []
    return edges.adding(build, entries).as_case("", **found.facts) if found and entries else found
