"""The outcome of planning an edit."""

from __future__ import annotations

from dataclasses import dataclass

from bazelw.catalogue.phrases import say
from bazelw.model.change import EditFile, Fix, Level
from bazelw.model.diagnosis import LEFT, Note

_MOST_LEFT = 6


@dataclass(frozen=True)
class Plan:
    """`left` is what the edits leave for a person. `refusal` says why there are no edits at all."""

    edits: tuple[EditFile, ...] = ()
    left: tuple[str, ...] = ()
    refusal: str = ""

    def fix(self, summary: str = "", level: Level = Level.SAFE_EDIT) -> Fix | None:
        """Without a summary of its own, it gets the remedy's `retry`."""
        return Fix(self.edits, summary, level) if self.edits else None

    @property
    def notes(self) -> list[Note]:
        notes = [Note(LEFT, text) for text in self.left[:_MOST_LEFT]]
        if len(self.left) > _MOST_LEFT:
            notes.append(Note(LEFT, say("and-more", count=len(self.left) - _MOST_LEFT)))
        return [Note("no edit", self.refusal)] if self.refusal else notes
