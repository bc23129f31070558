"""Where a test's time limit comes from."""

from __future__ import annotations

from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, location_of
from bazelw.checks.tests.subject import rule_of
from bazelw.model.failure import Kind
from bazelw.model.suspicion import Suspicion

_SECONDS = {"short": 60, "moderate": 300, "long": 900, "eternal": 3600}
_BY_SIZE = {"small": "short", "large": "long", "enormous": "eternal"}


def timed_out(suspicion: Suspicion, source: Source) -> Finding | None:
    failure = suspicion.failure
    if isinstance(source, SavedLog):
        return Finding(facts={"target": suspicion.captured.get("target") or str(failure.target or "a test")})
    if failure.kind is not Kind.TEST or not failure.header.startswith("TIMEOUT") or not failure.target:
        return None
    if limits := source.options.named("test_timeout"):
        advice = ["If it is only slow, raise that. If it hangs, --test_output=streamed shows where."]
        checked = f"{source.origin(limits[-1])} has {limits[-1].argument}"
        return Finding([checked], advice=advice, location=location_of(limits[-1]))
    rule = rule_of(source, failure.target)
    return _longer_timeout(source, rule) if rule else Finding()


def _longer_timeout(build: Build, rule: Rule) -> Finding:
    timeout, names = rule.string("timeout") or _BY_SIZE.get(rule.string("size"), "moderate"), list(_SECONDS)
    if timeout not in names[:-1]:
        return Finding()
    longer = names[names.index(timeout) + 1]
    advice = [
        f"If it hangs, --test_output=streamed shows where. If it is only slow, allow it {_SECONDS[longer]} s:",
        f'| timeout = "{longer}",',
    ]
    checked = f"{build.shown(rule.location)} gives it the timeout {timeout}, which is {_SECONDS[timeout]} s"
    return Finding([checked], advice=advice, location=rule.location)
