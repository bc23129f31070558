"""Checks for remedies/remote."""

from __future__ import annotations

from bazelw.catalogue.matching import Suspicion
from bazelw.checks import network
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, location_of, needs_build
from bazelw.model.change import Fix
from bazelw.model.failure import Kind


@needs_build
def remote_cache_evicted(suspicion: Suspicion, build: Build) -> Finding | None:
    return network.retry_after_a_pause(build.history[suspicion.remedy.id])


@needs_build
def remote_unavailable(suspicion: Suspicion, build: Build) -> Finding | None:
    options = build.options.named("remote_executor" if build.runs_remotely else "remote_cache")
    if not options or not (endpoint := options[-1].argument.value):
        return Finding() if suspicion.failure.kind is Kind.ERROR else None
    checked = [f"{build.origin(options[-1])} sets {options[-1].argument}"]
    fix = None if build.runs_remotely else Fix.adding("--remote_cache=")
    return Finding(checked, {"endpoint": endpoint}, fix=fix, location=location_of(options[-1]))
