"""A remedy whose patterns match a failure, before any check has confirmed it."""

from __future__ import annotations

from dataclasses import dataclass

from bazelw.model.failure import Failure
from bazelw.model.remedy import Remedy


@dataclass(frozen=True)
class Suspicion:
    """`evidence` is the line that matched, `captured` has the patterns' named groups, and `symbols` those that fit."""

    remedy: Remedy
    failure: Failure
    evidence: str
    captured: dict[str, str]
    symbols: tuple[str, ...] = ()
