"""A glob that matches nothing, which is an error since Bazel 8."""

from __future__ import annotations

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.modules import releases
from bazelw.checks.ownership import owner_of
from bazelw.checks.planning import Plan, planned
from bazelw.checks.source import Build, Source
from bazelw.model.change import Level
from bazelw.workspace.plans import rules


def empty_glob(suspicion: Suspicion, source: Source) -> Finding | None:
    failure, build = suspicion.failure, source if isinstance(source, Build) else None
    location = failure.traceback[-1].location if failure.traceback else failure.location
    if not location:
        return Finding()
    owner = owner_of(failure, build.root if build else None)
    if not owner.is_users:
        advice = [
            f"If the files should be there, check the strip_prefix and the layout of {owner}. If not, upgrade it; "
            "until then, --noincompatible_disallow_empty_glob gets past it."
        ]
        return releases.with_other_releases(Finding(advice=advice, location=location), owner, source)
    place = build.shown(location) if build else "that glob()"
    advice = [f"Correct the pattern in {place}, or add allow_empty = True if it may match nothing."]
    pattern = suspicion.captured.get("pattern", "")
    plan = (
        planned(build, lambda draft: rules.allow_empty_glob(draft, location.path, location.line, pattern))
        if build
        else Plan()
    )
    fix = plan.fix("with allow_empty = True", Level.UNSAFE_EDIT)
    return Finding(advice=advice, notes=plan.notes, fix=fix, location=location)
