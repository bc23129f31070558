"""Java's versions, its strict deps, and the attributes of its rules."""

from __future__ import annotations

import os
import re

from bazelw.bazel import query, relations
from bazelw.deps import edges, jvm, mending
from bazelw.deps.languages import java
from bazelw.model.change import Level
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog, Source
from bazelw.project.plans import rules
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
    # The class itself leads to the rule that generates it, which the compiler does not name.
    edge = mending.finding(build, failure, java) if found.facts["proto"] else None
    if not edge or not edge.fix:
        edge = edges.missing_edge(build, rule, owners[:1], owners[1:]) if owners else None
    if not edge:
        return found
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


def test_class(suspicion: Suspicion, build: Build) -> Finding | None:
    """The class is evident if the rule has one source, or one that is named like a test."""
    rule = next(iter(build.project.failed_rules(suspicion.failure)), None)
    sources = [label for label in rule.labels("srcs") if label.name.endswith((".java", ".kt"))] if rule else []
    sources = [label for label in sources if "Test" in os.path.basename(label.name)] or sources
    if not rule or len(sources) != 1 or not rule.label.repo.is_main:
        return Finding()
    package, simple = jvm.read(build, sources[0].path).package, os.path.splitext(os.path.basename(sources[0].name))[0]
    if (name := f"{package}.{simple}".lstrip(".")) == suspicion.captured["name"]:
        return Finding()
    plan = build.project.plan(lambda draft: rules.set_in_rule(draft, rule, "test_class", name))
    return Finding("known", {"meant": name, "place": build.shown(rule.location)}, plan.fix(), notes=plan.notes)


def deps_without_srcs(suspicion: Suspicion, build: Build) -> Finding | None:
    """`exports` serves whoever uses the rule, at compile time and at run time. A program has no such users."""
    rule = next(iter(build.project.failed_rules(suspicion.failure)), None)
    if not rule or not rule.label.repo.is_main:
        return None
    attribute = "runtime_deps" if rule.is_program or rule.is_test else "exports"
    plan = build.project.plan(lambda draft: rules.rename_attribute(draft, rule, "deps", attribute))
    return Finding(facts={"attribute": attribute}, fix=plan.fix(level=Level.UNSAFE_EDIT), notes=plan.notes)
