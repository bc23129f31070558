"""A glob that matches nothing, which is an error since Bazel 8."""

from __future__ import annotations

import os
from dataclasses import replace

from bazelw.checks.finding import Finding
from bazelw.checks.modules import releases
from bazelw.checks.planning import planned
from bazelw.checks.source import Build, Source
from bazelw.model.change import Level
from bazelw.model.failure import Location
from bazelw.model.suspicion import Suspicion
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.plans import globs, rules
from bazelw.workspace.plans.globs import Cause


def empty_glob(suspicion: Suspicion, source: Source) -> Finding | None:
    failure, build = suspicion.failure, source if isinstance(source, Build) else None
    location = failure.traceback[-1].location if failure.traceback else failure.location
    if not location:
        return Finding()
    owner = failure.owner
    if not owner.is_users:
        advice = [
            f"If the files should be there, check the strip_prefix and the layout of {owner}. If not, upgrade it; "
            "until then, --noincompatible_disallow_empty_glob gets past it."
        ]
        return releases.with_other_releases(Finding(advice=advice, location=location), owner, source)
    place = build.shown(location) if build else "that glob()"
    advice = [f"Correct the pattern in {place}, or add allow_empty = True if it may match nothing."]
    if not build:
        return Finding(advice=advice, location=location)
    return _with_edit(build, Finding(advice=advice, location=location), location, suspicion)


def _with_edit(build: Build, finding: Finding, place: Location, suspicion: Suspicion) -> Finding:
    """`allow_empty` silences the error, so it is offered only if no file was evidently meant."""
    pattern, traceback = suspicion.captured.get("pattern", ""), suspicion.failure.traceback
    package = os.path.dirname(traceback[0].location.path if traceback else place.path)
    causes: list[Cause] = []

    def plan_edit(draft: Draft) -> None:
        rules.refuse_if_shared(draft, place.path)
        if not (cause := globs.cause_of(draft, place.path, place.line, pattern, package)):
            globs.allow_empty(draft, place.path, place.line, pattern)
            return
        causes.append(cause)
        # A macro's pattern is that of other packages too.
        if len(cause.meant) == 1 and os.path.dirname(place.path) == package and not place.path.endswith(".bzl"):
            globs.correct(draft, place.path, place.line, cause.pattern, cause.meant[0])

    plan = planned(build, plan_edit)
    if not causes:
        return replace(finding, notes=plan.notes, fix=plan.fix("with allow_empty = True", Level.UNSAFE_EDIT))
    cause = causes[0]
    return replace(
        finding,
        checked=[f"{cause.pattern} matches nothing: {cause.reason}"],
        advice=[f"Correct that, or the pattern in {build.shown(place)}. allow_empty = True would only hide it."],
        notes=plan.notes,
        fix=plan.fix(f"with {''.join(cause.meant[:1])} in place of {cause.pattern}", Level.UNSAFE_EDIT),
    )
