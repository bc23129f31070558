"""The project's own BUILD and .bzl files. For a dependency's, the cure is another version."""

from __future__ import annotations

from bazelw.checks.bazel.modules import mismatch
from bazelw.knowledge import rule_sets
from bazelw.knowledge.starlark_api import Age
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path
from bazelw.probes.build import Source


def api_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    """The table says when a name went. What is no name has its release in its case."""
    captured, found = suspicion.captured, at_innermost_call(suspicion, source)
    # A rule's result is blamed on its target, and only this line names the rule's file.
    if not found or not owner_of_path(captured.get("file", ""), source.root).is_users:
        return None
    if "name" not in captured and "parameter" not in captured:
        return found
    span = mismatch.span_of(suspicion)
    if not span or span.age_for(source.version) is not Age.TOO_OLD or captured.get("name") in rule_sets.homes():
        return None
    if "parameter" in captured:
        api = f"{captured['function']}({captured['parameter']} = ...)"
    else:
        api = ".".join(filter(None, [mismatch.holder_of(suspicion), captured["name"]]))
    return found.as_case(api=api, release=str(span.last + 1), before=str(span.last))


def at_innermost_call(suspicion: Suspicion, source: Source) -> Finding | None:
    traceback = suspicion.failure.traceback
    return Finding(location=traceback[-1].location if traceback else None)
