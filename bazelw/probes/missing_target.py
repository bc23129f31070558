"""Evidence for the target that a command left out."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator, Sequence

from bazelw.bazel import workspace
from bazelw.bazel.invocation import Argument, Invocation, words_of
from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.diagnose.remedy import fill
from bazelw.probes import documented, graph, tree
from bazelw.probes.scene import Scene, once
from bazelw.system import environ

NOTHING_BUILT = 2
_MOST_LISTED = 10
_TAKES_LABELS = re.compile(
    r"^(?:no)?[/@]|platform|toolchain|javabase|_top$|run_under|aspects|malloc|plugin|launcher|(?:n|t)_filter$|per_file"
    r"|override|alias|xcode|proto|fdo|sdk|generator|support|libc|environment|config$|compiler$|_debug$|stl|wrapper"
)
_SWALLOWED = re.compile(r"(?:(.*[^\s=,:@/])\s*)?((?:@[\w.-]+)?//[\w./+-]*(?::[\w./+-]+)?)|()(:[\w./+-]+)")


def missing_target(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if scene.options.named("", "target_pattern_file"):
        return None
    command = suspicion.facts["command"]
    if command == "run":
        return Finding(advice=_examples(scene, _likely_targets(scene)))
    exit_code = NOTHING_BUILT if command == "build" else None
    if found := next(_evidence(scene), None):
        return Finding([found[0]], fix=found[1], exit_code=exit_code)
    checked = "no default in .bazelw.toml, no documented command with these flags, no single top-level target"
    if environ.in_ci():
        checked = "with CI set, only default_targets in .bazelw.toml may supply one"
    likely = _likely_targets(scene)
    ways_to_allow = [fill(line, suspicion.facts) for line in suspicion.remedy.advice[1:]]
    return Finding([checked], advice=[*_examples(scene, likely), *ways_to_allow], choices=likely, exit_code=exit_code)


def _examples(scene: Scene, labels: Sequence[str]) -> list[str]:
    if not labels:
        return ["Name a target. To list them:", "$ bazel query //..."]
    return ["Name a target, such as:", *(f"$ {shlex.join(['bazel', *scene.given.argv, label])}" for label in labels)]


def adding(labels: Sequence[str]) -> Fix:
    return Fix("adding " + " ".join(labels), rewrite=lambda invocation: invocation.adding(labels))


def _evidence(scene: Scene) -> Iterator[tuple[str, Fix | None]]:
    """The strongest first. A default that is wrong ends the search, since it was meant to be the answer."""
    if default := scene.default_targets.get("build" if scene.invocation.command == "build" else "test"):
        labels = [workspace.absolute_label(label) for label in default]
        # A wildcard is the team's own choice, and may take long to list.
        exact = [label for label in labels if not re.search(r"\.\.\.|:(?:all|\*)$", label)]
        if exact and not _exist(scene, exact):
            yield f"default_targets names {' '.join(exact)}, which Bazel does not find", None
        yield "default_targets in the settings names it", adding(labels)
    if environ.in_ci():
        return
    yield from _swallowed(scene)
    yield from _from_manuals(scene)
    candidates = _top_level(scene)
    if len(candidates) == 1 and "manual" not in candidates[0].list("tags"):
        kind = "top-level target" if scene.invocation.command == "build" else "test"
        yield f"it is the only {kind} in the workspace", adding([candidates[0].label])


def _exist(scene: Scene, labels: Sequence[str]) -> bool:
    if graph.exist(scene, labels, graph.seconds_allowed(scene)):
        return True
    # The query may have failed only because it is slow or must not fetch.
    return all((place := tree.declaration(scene, label)) and place[1] for label in labels)


def _swallowed(scene: Scene) -> Iterator[tuple[str, Fix]]:
    for index, flag in enumerate(scene.given.arguments):
        found = None if _TAKES_LABELS.search(flag.name) else _SWALLOWED.fullmatch(flag.value or "")
        if not found or not (found[1] or len(flag.words) == 2):
            continue
        label = found[2] or found[4]
        package = workspace.current_package(scene.root)
        if "..." not in label and _exist(scene, [workspace.absolute_label(label, package)]):
            kept = [f"--{flag.name}={found[1]}"] if found[1] else []
            yield f"--{flag.name} swallowed it as its value", _splitting(index, flag, [*kept, label])


def _splitting(index: int, flag: Argument, words: list[str]) -> Fix:
    def rewrite(invocation: Invocation) -> Invocation:
        arguments = invocation.arguments
        return invocation.with_arguments([*words_of(arguments[:index]), *words, *words_of(arguments[index + 1 :])])

    return Fix(f"with {shlex.join(words)} in place of {shlex.join(flag.words)}", rewrite=rewrite)


@once
def _documented(scene: Scene) -> list[tuple[documented.Documented, list[str]]]:
    return [(one, labels) for one in documented.commands(scene)[:2000] if (labels := documented.labels_of(scene, one))]


def _from_manuals(scene: Scene) -> Iterator[tuple[str, Fix]]:
    wanted = sorted(map(str, scene.given.flags))
    same = {
        tuple(labels): one
        for one, labels in reversed(_documented(scene))
        if sorted(map(str, one.invocation.flags)) == wanted
    }
    by_length = sorted(same, key=_length)[:3]
    for labels in (labels for labels in by_length if _exist(scene, labels)):
        if any(other != labels and _length(other) == _length(labels) and _exist(scene, other) for other in by_length):
            return  # No command is the shortest, so none is evidence.
        place = scene.shown(same[labels].path, same[labels].line)
        yield f"{place} has this command, ending in {' '.join(labels)}", adding(labels)


def _length(labels: Sequence[str]) -> tuple[int, int]:
    return len(labels), len("".join(labels))


def _top_level(scene: Scene) -> list[graph.Rule]:
    rules = graph.all_rules(scene)
    if scene.invocation.command == "run":
        return [rule for rule in rules if rule.kind.endswith("_binary")]
    return graph.top_level(rules) if scene.invocation.command == "build" else [rule for rule in rules if rule.is_test]


def _likely_targets(scene: Scene) -> list[str]:
    given = set(map(str, scene.given.flags))
    closest = sorted(_documented(scene), key=lambda pair: len(given ^ set(map(str, pair[0].invocation.flags))))
    from_manuals = [
        label for _, labels in closest[:50] for label in labels if (tree.declaration(scene, label) or (0, 0))[1]
    ]
    from_graph = [rule.label for rule in _top_level(scene)]
    is_unread = not graph.all_rules(scene) and scene.invocation.command == "build"
    from_build_files = tree.declared_labels(scene) if is_unread else []
    return list(dict.fromkeys([*from_manuals, *from_graph, *from_build_files]))[:_MOST_LISTED]
