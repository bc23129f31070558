"""Where a test's time limit comes from."""

from __future__ import annotations

from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build

_SECONDS = {"short": 60, "moderate": 300, "long": 900, "eternal": 3600}
_BY_SIZE = {"small": "short", "large": "long", "enormous": "eternal"}


def timed_out(suspicion: Suspicion, build: Build) -> Finding | None:
    failure, names = suspicion.failure, list(_SECONDS)
    if not failure.header.startswith("TIMEOUT") or not failure.target:
        return None
    if limits := build.options.named("test_timeout"):
        return build.about(limits[-1], "by-flag")
    if not (rule := build.project.rule(failure.target)):
        return Finding()
    timeout = rule.string("timeout") or _BY_SIZE.get(rule.string("size"), "moderate")
    if timeout not in names[:-1]:
        return Finding()
    longer = names[names.index(timeout) + 1]
    facts = {"timeout": timeout, "seconds": str(_SECONDS[timeout]), "longer": longer, "more": str(_SECONDS[longer])}
    return Finding("by-rule", facts | {"place": build.shown(rule.location)}, location=rule.location)
