"""The edges of a cycle, each with its place."""

from __future__ import annotations

import itertools
import re

from bazelw.checks.finding import Finding
from bazelw.checks.source import SavedLog, Source
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.workspace import starlark
from bazelw.workspace.plans import labels


def dependency_cycle(suspicion: Suspicion, source: Source) -> Finding | None:
    named = re.findall(r"(?m)(?:\.->|\|  |`--) (@?@?[\w.~+-]*//\S+)", suspicion.failure.text)[:12]
    ring = list(filter(None, map(Label.parse, named)))
    if len(ring) == 1:
        ring.append(ring[0])
    facts = {"ring": " -> ".join(map(str, ring))} if ring else {}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    edges = []
    for label, successor in itertools.pairwise(ring):
        if declaration := source.tree.declaration(label):
            edges.append(
                f"{source.shown(_place_of_edge(declaration, label, successor))}: {label} depends on {successor}"
            )
    return Finding(edges, facts)


def _place_of_edge(declaration: Location, label: Label, successor: Label) -> Location:
    source = starlark.read(declaration.path)
    call = source.declaration(label.name) if source else None
    values = [keyword.value for keyword in call.node.keywords if keyword.arg != "name"] if call else []
    for node, text in (literal for value in values for literal in starlark.strings(value)):
        if labels.as_read(text, label.package) == successor:
            return Location(declaration.path, node.lineno)
    return declaration
