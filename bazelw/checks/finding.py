"""What a check returns."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bazelw.model.change import Fix
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Location


@dataclass(frozen=True)
class Finding:
    """A check returns None to refute a suspicion, and otherwise what it learned. See Diagnosis for most fields.

    `facts` only fill the remedy's placeholders. `advice` replaces the remedy's own. `subject` tells this problem from
    others of the same remedy; by default that is the target or file, with what the patterns captured.
    """

    checked: Sequence[str] = ()
    facts: Mapping[str, str] = field(default_factory=dict)
    advice: Sequence[str] = ()
    notes: Sequence[Note] = ()
    fix: Fix | None = None
    alternatives: Sequence[Fix] = ()
    choices: Sequence[Fix] = ()
    location: Location | None = None
    subject: str = ""
    built_nothing: bool = False
    case: str = ""
