"""The edges of a cycle, each with its place."""

from __future__ import annotations

import itertools

from bazelw.catalogue.phrases import say
from bazelw.checks.bazel.modules.mismatch import IN_A_CYCLE, of_cycle
from bazelw.model.failure import Location
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import SavedLog, Source
from bazelw.project import starlark
from bazelw.project.plans import labels


def dependency_cycle(suspicion: Suspicion, source: Source) -> Finding | None:
    if of_cycle(suspicion.failure):
        return None  # The user has no edge to remove.
    ring = Label.all_in(suspicion.failure.text, after=IN_A_CYCLE)[:12]
    if len(ring) == 1:
        ring.append(ring[0])
    facts = {"ring": " -> ".join(map(str, ring))} if ring else {}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    edges = [
        say("depends-on", place=source.shown(_place_of_edge(declaration, label, successor)), user=label, dep=successor)
        for label, successor in itertools.pairwise(ring)
        if (declaration := source.project.declaration(label))
    ]
    return Finding(facts={**facts, "edge": edges})


def _place_of_edge(declaration: Location, label: Label, successor: Label) -> Location:
    source = starlark.read(declaration.path)
    call = source.declaration(label.name) if source else None
    values = [keyword.value for keyword in call.node.keywords if keyword.arg != "name"] if call else []
    for node, text in (literal for value in values for literal in starlark.strings(value)):
        if labels.as_read(text, label.package) == successor:
            return Location(declaration.path, node.lineno)
    return declaration
