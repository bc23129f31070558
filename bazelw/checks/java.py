"""Java's versions, and its strict deps."""

from __future__ import annotations

import re

from bazelw.bazel import query, relations
from bazelw.deps import edges
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog, Source
from bazelw.system.words import listing

_CLASS_VERSION_OF_JAVA_0 = 44
_HAS_RECORDS = 16
# The JDKs that rules_java can download.
_REMOTE_JDKS = (11, 17, 21, 25)
_COMMAND = re.compile(r"buildozer 'add deps ([^']+)' (\S+)")
_WRAPPED = re.compile(r'TOOL_INFO: "(\S+) wrapped in (\w+)"')
_MOST_DEPS = 50


def needed_java(suspicion: Suspicion, source: Source) -> Finding | None:
    class_version = suspicion.captured.get("class_version")
    needed = (
        int(class_version) - _CLASS_VERSION_OF_JAVA_0
        if class_version
        else int(suspicion.captured.get("version", _HAS_RECORDS))
    )
    if not (release := next((release for release in _REMOTE_JDKS if release >= needed), None)):
        return Finding("newest", {"needed": str(needed)})
    prefixes = ["tool_"] if suspicion.failure.for_tool else ["", "tool_"]
    return Finding(
        "library" if class_version else "", {"needed": str(needed), "release": str(release), "tool_": prefixes}
    )


def strict_deps_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    return _by_the_text(suspicion)[0]


def strict_deps(suspicion: Suspicion, build: Build) -> Finding | None:
    """The compiler's words only say which labels to ask Bazel about. A dep is added only if it is an indirect one."""
    (found, user, named), failure = _by_the_text(suspicion), suspicion.failure
    rule = build.project.rule(user) if user and found.case == "named" else None
    # The rule must be the one whose action failed.
    if (
        not rule
        or not failure.location
        or (rule.location.path, rule.location.line) != (failure.path, failure.location.line)
    ):
        return found
    reached = relations.reached_from(build.client, rule.label, named)
    owners = [
        each for each in query.rules(build.client, reached or ()) if each.label not in (user, *rule.labels("deps"))
    ]
    if not owners:
        return found
    edge = edges.missing_edge(build, rule, owners[:1], owners[1:])
    return edge.as_case("found", rule=found.facts["rule"], code=found.facts["code"])


def _by_the_text(suspicion: Suspicion) -> tuple[Finding, Label | None, list[Label]]:
    """With the rule that lacks deps, and those which it may name as they are."""
    command = _COMMAND.search(suspicion.failure.text)
    if not command or not (user := Label.parse(command[2])):
        return Finding(), None, []
    named = list(filter(None, (Label.parse(text, user.package) for text in command[1].split()[:_MOST_DEPS])))
    # For generated code the compiler names the proto_library, which is no Java library.
    wrapped = {Label.parse(label): kind for label, kind in _WRAPPED.findall(suspicion.failure.text)}
    plain = [label for label in named if label not in wrapped]
    facts = {
        "rule": str(user),
        "code": listing(map(str, named)),
        "deps": listing((f'"{label}"' for label in plain), 8) or None,
        "proto": [str(label) for label in named if label in wrapped],
        "wrapper": next(iter(wrapped.values()), None),
        "repository": str(user.repo),
    }
    return Finding("named" if user.repo.is_main else "of-dependency", facts), user, plain
