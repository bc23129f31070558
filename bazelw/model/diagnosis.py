"""What bazelw makes of a failure."""

from __future__ import annotations

from dataclasses import dataclass

from bazelw.model.change import Fix, Level, Problem, strictest
from bazelw.model.failure import Failure, Location
from bazelw.model.remedy import Remedy

# The label of a note on what an edit leaves for a person. Such notes are listed again at the end.
LEFT = "left"


@dataclass(frozen=True)
class Note:
    """A row of a message, such as `where` or `changed`."""

    label: str
    text: str


@dataclass(frozen=True)
class Diagnosis:
    """One message, for one or more problems of a remedy. All its text is filled in.

    `fixes` are applied together. If they do not help, the `alternatives` are tried one by one. `choices` are for the
    user to pick from. `location` is the line to blame. `built_nothing` means that Bazel's exit code 0 is no success.
    """

    remedy: Remedy
    problems: tuple[Problem, ...]
    failure: Failure
    title: str
    cause: str = ""
    evidence: str = ""
    checked: tuple[str, ...] = ()
    notes: tuple[Note, ...] = ()
    advice: tuple[str, ...] = ()
    location: Location | None = None
    fixes: tuple[Fix, ...] = ()
    alternatives: tuple[Fix, ...] = ()
    choices: tuple[Fix, ...] = ()
    fix_condition: str = ""
    fix_price: str = ""
    fix_for_good: str = ""
    built_nothing: bool = False
    merged_failures: tuple[Failure, ...] = ()  # Those of all its problems, if it has several.

    @property
    def id(self) -> str:
        return self.remedy.id

    @property
    def offers_edit(self) -> bool:
        return any(fix.level.is_edit for fix in self.fixes)

    @property
    def level(self) -> Level:
        return strictest(*(fix.level for fix in self.fixes)) if self.fixes else Level.ADVICE
