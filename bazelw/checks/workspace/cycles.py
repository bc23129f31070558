"""The edges of a cycle, each with its place."""

from __future__ import annotations

import itertools
import re

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import SavedLog, Source
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.system import files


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
            edges.append(f"{source.shown(_place_of_edge(declaration, successor))}: {label} depends on {successor}")
    return Finding(edges, facts)


def _place_of_edge(declaration: Location, label: Label) -> Location:
    spellings = [str(label), f":{label.name}", label.name]
    if label.package.endswith(label.name):
        spellings.append(f"//{label.package}")
    lines = files.read_text(declaration.path).replace("'", '"').splitlines()
    for number in range(declaration.line or 1, len(lines) + 1):
        line = re.sub(r'\bname\s*=\s*"[^"]*"', "", lines[number - 1])
        if any(f'"{spelling}"' in line for spelling in spellings):
            return Location(declaration.path, number)
    return declaration
