"""Checks for remedies/workspace."""

from __future__ import annotations

import itertools
import os
import re

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.checks.targets import graph
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.system.words import listing, nearest


@needs_build
def nearest_target(suspicion: Suspicion, build: Build) -> Finding | None:
    wanted = _wanted_label(suspicion)
    if not wanted or not wanted.repo.is_main:
        return Finding()
    labels = [rule.label for rule in graph.all_rules(build)] or build.tree.declared_labels
    by_name = {label.name: label for label in labels if label != wanted}
    neighbours = {label.name: label for label in labels if label.package == wanted.package and label != wanted}
    guesses = [label for label in labels if label.name == wanted.name and label != wanted]
    guesses = sorted(guesses, key=lambda label: wanted.package not in label.package)[:3]
    if similar := nearest(wanted.name, neighbours):
        guesses.append(neighbours[similar])
    elif similar := nearest(wanted.name, by_name, cutoff=0.8):
        guesses.append(by_name[similar])
    if guesses:
        return Finding(advice=[f"Did you mean {' or '.join(dict.fromkeys(map(str, guesses)))}?"])
    return Finding([f"//{wanted.package} has {listing(map(str, neighbours.values()), 6)}"] if neighbours else [])


def _wanted_label(suspicion: Suspicion) -> Label | None:
    if "label" in suspicion.captured:
        return Label.parse(suspicion.captured["label"])
    package = suspicion.captured.get("package", "")
    named = map(Label.parse, re.findall(r"//[\w./+-]*:[\w./+-]+", suspicion.failure.header))
    return next((label for label in named if label and label.package == package), Label.parse(f"//{package}"))


def visibility(suspicion: Suspicion, source: Source) -> Finding | None:
    pair = re.search(r"'([^'\s]+)' is not visible from\s[^']{0,80}'([^'\s]+)'", suspicion.failure.text)
    hidden, user = (Label.parse(pair[1]), Label.parse(pair[2])) if pair else (None, None)
    if not hidden or not user:
        return Finding()
    declaration = source.tree.declaration(hidden) if isinstance(source, Build) else None
    facts = {
        "hidden": str(hidden),
        "user": str(user),
        "entry": Label(user.package, "__pkg__", user.repo).spelled_in(hidden.repo),
        "name": hidden.name,
        "build_file": f"the BUILD file of {hidden.repo}//{hidden.package}",
    }
    if declaration and isinstance(source, Build):
        facts["build_file"] = source.shown(declaration)
    return Finding(facts=facts)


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


@needs_build
def not_in_workspace(suspicion: Suspicion, build: Build) -> Finding | None:
    if build.client.bazel.root:
        return Finding([f"{build.root} has a marker file that Bazel {build.client.release} is too old to know"])
    below = sorted(build.tree.listing.workspaces, key=lambda path: (path.count("/"), path))[:5]
    if not below:
        return Finding()
    return Finding(advice=["There is a workspace further down:", *(f"$ cd {build.shown(path)}" for path in below)])


@needs_build
def configure_not_run(suspicion: Suspicion, build: Build) -> Finding | None:
    script = next((name for name in ("configure", "configure.py") if os.path.isfile(f"{build.root}/{name}")), None)
    awaited = [path for path in build.client.rc.paths if "configure" in os.path.basename(path)]
    if not awaited and os.path.isfile(f"{build.root}/configure.py"):
        awaited = [f"{build.root}/.tf_configure.bazelrc"]
    if not script or not awaited or any(map(os.path.exists, awaited)):
        return None
    return Finding([f"./{script} is there, and {build.shown(awaited[0])}, which it writes, is not"])
