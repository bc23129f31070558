"""An import that the rule's deps or srcs do not satisfy, in any language."""

from __future__ import annotations

from bazelw.deps import languages, mending
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build


def import_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    findings = (mending.finding(build, suspicion.failure, language) for language in languages.ALL)
    return next(filter(None, findings), None)
