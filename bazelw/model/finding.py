"""What a check has learned. A check that refutes its suspicion returns None instead."""

from __future__ import annotations

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass, field

from bazelw.model.change import Fix
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Location
from bazelw.model.remedy import Facts


@dataclass(frozen=True)
class Finding:
    """`case` names the words of the remedy that apply, and `facts` fill their placeholders. See Diagnosis for the rest.

    `notes` are rows that several remedies share, such as why there is no edit.
    `subject` tells this problem from others of the same
    remedy; by default that is the target or file, with what the patterns captured.
    """

    case: str = ""
    facts: Facts = field(default_factory=dict)
    fix: Fix | None = None
    alternatives: Sequence[Fix] = ()
    choices: Sequence[Fix] = ()
    notes: Sequence[Note] = ()
    location: Location | None = None
    subject: str = ""
    built_nothing: bool = False

    def as_case(self, case: str = "", **facts: str | Sequence[str] | None) -> Finding:
        """The same with more facts, and perhaps another case."""
        return dataclasses.replace(self, case=case or self.case, facts={**self.facts, **facts})


class InconclusiveError(Exception):
    """A trial could not be run, or its control did not behave. That says nothing about the fix.

    A check may let it pass, and the remedy then has the fact `doubt`.
    """

    @property
    def finding(self) -> Finding:
        return Finding(facts={"doubt": str(self)})
