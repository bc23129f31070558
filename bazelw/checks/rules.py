"""Rule sets that have no language of their own."""

from __future__ import annotations

import re

from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes import leftovers
from bazelw.probes.build import Build
from bazelw.system.words import listing

_NOT_CREATED = re.compile(r"output '([^']+)' was not created")


def installed_instead(suspicion: Suspicion, build: Build) -> Finding | None:
    """What a build of rules_foreign_cc has installed."""
    outputs = _NOT_CREATED.findall("\n".join(suspicion.failure.context))
    written = leftovers.written_instead(build, outputs[-1]) if outputs else []
    return Finding("other-name", {"written": listing(map(leftovers.as_declared, written))}) if written else Finding()
