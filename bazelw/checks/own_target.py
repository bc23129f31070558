"""A check that several languages share."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source
from bazelw.model.suspicion import Suspicion


def in_own_target(suspicion: Suspicion, source: Source) -> Finding | None:
    """For advice to edit the rule that failed, which is no use where the rule is a dependency's."""
    root = source.root if isinstance(source, Build) else None
    return Finding() if suspicion.failure.owner.is_users else None
