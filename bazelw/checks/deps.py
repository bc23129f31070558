"""Checks for remedies/deps."""

from __future__ import annotations

import dataclasses

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.checks.targets import owners


@needs_build
def header_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    return owners.missing_edge(build, suspicion.failure, owners.of_header(build, suspicion.captured["header"]))


@needs_build
def link_missing_dep(suspicion: Suspicion, build: Build) -> Finding | None:
    for symbol in suspicion.symbols[:2]:
        if finding := owners.missing_edge(build, suspicion.failure, owners.of_symbol(build, symbol)):
            return dataclasses.replace(finding, facts={**finding.facts, "symbols": symbol})
    return None
