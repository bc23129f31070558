"""Facts about targets, from this workspace's BUILD files: what is near, who owns what, which line to edit."""

from __future__ import annotations

import itertools
import os
import re
from collections.abc import Iterable

from bazelw.bazel import workspace
from bazelw.diagnose.findings import Failure, Finding, Suspicion
from bazelw.diagnose.readers.build_files import load_facts
from bazelw.probes import graph, tree
from bazelw.probes.scene import Scene
from bazelw.system import files
from bazelw.system.words import listing, nearest

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm")


def nearest_target(scene: Scene, suspicion: Suspicion) -> Finding | None:
    wanted = suspicion.facts.get("label") or "//" + suspicion.facts["package"]
    if wanted.lstrip("@")[:2] != "//":
        return Finding()
    package, name = workspace.split_label(wanted)
    if "label" not in suspicion.facts:
        typed = (
            workspace.split_label(label) for label in re.findall(r"//[\w./+-]*:[\w./+-]+", suspicion.failure.header)
        )
        name = next((typed_name for typed_package, typed_name in typed if typed_package == package), name)
    labels = [rule.label for rule in graph.all_rules(scene)] or tree.declared_labels(scene)
    labels = [label for label in labels if label != f"//{package}:{name}"]
    by_name = {workspace.split_label(label)[1]: label for label in labels}
    neighbours = {one: label for label in labels if (one := label.removeprefix(f"//{package}:")) != label}
    same_name = sorted((label for label in labels if label.endswith(f":{name}")), key=lambda one: package not in one)
    guess = neighbours.get(nearest(name, neighbours) or "") or by_name.get(nearest(name, by_name, cutoff=0.8) or "")
    if guesses := list(dict.fromkeys(filter(None, [*same_name[:3], guess]))):
        return Finding(advice=[f"Did you mean {' or '.join(guesses)}?"])
    return Finding([f"//{package} has {listing(neighbours.values(), 6)}"] if neighbours else [])


def tests_elsewhere(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if not scene.invocation.targets:
        return None  # Empty on purpose, or else the matter of missing-target.
    tests = [rule.label for rule in graph.all_rules(scene) if rule.is_test]
    filters = scene.options.named("test_tag_filters", "test_size_filters", "test_lang_filters", "test_timeout_filters")
    checked = [f"{scene.origin(option)} sets {option.argument}" for option in filters]
    return Finding([*checked, f"the workspace's tests are {listing(tests, 5)}"] if tests else checked)


def runnable_targets(scene: Scene, suspicion: Suspicion) -> Finding | None:
    package = workspace.split_label(suspicion.facts["label"])[0]
    binaries = [rule.label for rule in graph.rules(scene, [f"//{package}:all"]) if rule.kind.endswith("_binary")]
    return Finding([f"the programs of //{package} are {listing(binaries, 5)}"] if binaries else [])


def visibility(scene: Scene, suspicion: Suspicion) -> Finding | None:
    place = tree.declaration(scene, suspicion.facts["hidden"])
    return Finding(facts={"build_file": scene.shown(*place)} if place else {})


def cycle(scene: Scene, suspicion: Suspicion) -> Finding | None:
    ring, edges = suspicion.facts["ring"].split(" -> "), []
    for label, successor in itertools.pairwise(ring):
        if place := tree.declaration(scene, label):
            edges.append(f"{scene.shown(place[0], _line_of_edge(*place, successor))}: {label} depends on {successor}")
    return Finding(edges)


def _line_of_edge(path: str, start: int, label: str) -> int:
    package, name = workspace.split_label(label)
    spellings = [f'"{one}"' for one in (label, f":{name}", name, *[f"//{package}"] * package.endswith(name))]
    lines = files.read_text(path).replace("'", '"').splitlines()
    for number in range(start or 1, len(lines) + 1):
        line = re.sub(r'\bname\s*=\s*"[^"]*"', "", lines[number - 1])
        if any(spelling in line for spelling in spellings):
            return number
    return start


def removed_rule(scene: Scene, suspicion: Suspicion) -> Finding | None:
    frames = re.findall(r'File "(/[^"]+)", line (\d+)', suspicion.failure.text)
    frames = [(path, int(line)) for path, line in frames if not path.startswith("/virtual_builtins")]
    path, line = frames[-1] if frames else (suspicion.failure.path, suspicion.failure.line)
    called = re.search(r"(\w+)\(", "".join(files.read_text(path).splitlines()[line - 1 : line]))
    facts = (load_facts(called[1]) if called else None) or {}
    checked = [] if path.startswith(scene.root + "/") else ["the file is a dependency's, so upgrade that dependency"]
    return Finding(checked, facts | {"file": scene.shown(path, line)}, place=(path, line)) if path else Finding()


def header_owner(scene: Scene, suspicion: Suspicion) -> Finding | None:
    header = os.path.normpath(suspicion.facts["header"])
    paths = [path for path in tree.of_workspace(scene).paths if path.endswith("/" + header)]
    exact = os.path.join(scene.root, header)
    path = exact if not os.path.isabs(header) and os.path.isfile(exact) else paths[0] if len(paths) == 1 else None
    owners = _owners(scene, path, ("hdrs", "textual_hdrs")) if path else []
    return _missing_edge(scene, suspicion.failure, owners, {})


def symbol_owner(scene: Scene, suspicion: Suspicion) -> Finding | None:
    sources = [path for path in tree.of_workspace(scene).paths if path.endswith(_SOURCES)]
    for symbol in suspicion.symbols[:2]:
        *scopes, name = re.sub(r"\[abi:\w+\]|\(.*", "", symbol).split("::")
        if not re.fullmatch(r"~?\w+", name) or name == "main":
            continue
        definition = re.compile(
            rf"(?m)^(?!\s*(?:static|return|if|while)\b).{{0,200}}?(?<![\w.>]){name}\s*\([^;{{}}()]{{0,400}}\)[\s\w]{{0,40}}[{{:]"
        )
        found = tree.texts(sources, name, seconds=0.5)
        paths = [path for path, text in found if definition.search(text) and all(scope in text for scope in scopes)]
        owners = [
            rule for path in paths[:3] for rule in _owners(scene, path, ("srcs",)) if rule.kind.endswith("library")
        ]
        if finding := _missing_edge(scene, suspicion.failure, owners, {"symbols": symbol}):
            return finding
    return None


def _owners(scene: Scene, path: str, attributes: Iterable[str]) -> list[graph.Rule]:
    package = tree.package_of(scene, path)
    if package is None:
        return []
    label = f"//{package}:{os.path.relpath(path, os.path.join(scene.root, package))}"
    rules = graph.rules(scene, [f"//{package}:all"])
    return [rule for rule in rules if any(label in rule.list(attribute) for attribute in attributes)]


def _missing_edge(scene: Scene, failure: Failure, owners: list[graph.Rule], facts: dict[str, str]) -> Finding | None:
    users = graph.failed_rules(scene, failure) if owners else []
    had = {label for user in users for label in (user.label, *user.files("input"))}
    if not users or not had.isdisjoint(owner.label for owner in owners):
        return None
    owner, user = owners[0], users[0]
    facts |= {"owner": owner.label, "target": user.label, "place": scene.shown(user.path, user.line)}
    return Finding([f"{listing(one.label for one in owners)} ({scene.shown(owner.path, owner.line)}) has it"], facts)
