"""Checks for remedies/java."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.own_target import in_own_target
from bazelw.checks.source import Source
from bazelw.model.suspicion import Suspicion

__all__ = ["in_own_target", "needed_java", "security_manager"]

_CLASS_VERSION_OF_JAVA_0 = 44
# The JDKs that rules_java can download.
_REMOTE_JDKS = (11, 17, 21, 25)


def needed_java(suspicion: Suspicion, source: Source) -> Finding | None:
    captured = suspicion.captured
    is_class_file = "class_version" in captured
    needed = int(captured["class_version"]) - _CLASS_VERSION_OF_JAVA_0 if is_class_file else int(captured["version"])
    release = next((release for release in _REMOTE_JDKS if release >= needed), None)
    facts = {"java": f"Java {needed}"}
    if release is None:
        advice = f"Install JDK {needed}, and build with --java_language_version={needed} and a newer rules_java."
        return Finding(facts=facts, advice=[advice])
    prefixes = ["tool_"] if suspicion.failure.for_tool else ["", "tool_"]
    lines = [
        f"| build --{prefix}java_language_version={release} --{prefix}java_runtime_version=remotejdk_{release}"
        for prefix in prefixes
    ]
    advice = "Add to .bazelrc" + (", or go back to a version of the library for your Java:" if is_class_file else ":")
    return Finding(facts=facts, advice=[advice, *lines])


def security_manager(suspicion: Suspicion, source: Source) -> Finding | None:
    """The flag that cures it on JDK 18 to 23 is its cause from 24."""
    if "deprecated" in suspicion.evidence:
        return Finding(facts={"state": "off unless allowed from JDK 18", "jdk": "17"})
    return Finding(facts={"state": "gone from JDK 24, which refuses -Djava.security.manager", "jdk": "21"})
