"""Runs a planner of edits for a check."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bazelw.bazel.query import Rule
from bazelw.checks.source import Build
from bazelw.model.change import EditFile, Fix, Level
from bazelw.model.diagnosis import LEFT, Note
from bazelw.system.words import listing
from bazelw.workspace.edit.draft import Draft, TooCostlyError
from bazelw.workspace.edit.layout import NoEditError
from bazelw.workspace.plans import rules

_MOST_LEFT = 6
TOO_COSTLY = "it takes a while to work out here, so only bazelw --fix or --diff does that"


@dataclass(frozen=True)
class Plan:
    """`left` is what the edits leave for a person. `refusal` says why there are no edits at all."""

    edits: tuple[EditFile, ...] = ()
    left: tuple[str, ...] = ()
    refusal: str = ""

    def fix(self, summary: str, level: Level = Level.SAFE_EDIT) -> Fix | None:
        return Fix(self.edits, summary, level) if self.edits else None

    @property
    def notes(self) -> list[Note]:
        notes = [Note(LEFT, text) for text in self.left[:_MOST_LEFT]]
        if len(self.left) > _MOST_LEFT:
            notes.append(Note(LEFT, f"and {len(self.left) - _MOST_LEFT} more"))
        return [Note("no edit", self.refusal)] if self.refusal else notes


def planned(build: Build, planner: Callable[[Draft], Sequence[str] | None]) -> Plan:
    """The planner may return what it leaves for a person."""
    listed = (name for value in build.options.values("deleted_packages") for name in value.split(","))
    draft = Draft(build.root, [name.lstrip("/") for name in listed if name], is_asked_for=build.wants_edits)
    try:
        left = planner(draft)
    except TooCostlyError:
        return Plan(refusal=TOO_COSTLY)
    except RecursionError:
        return Plan(refusal="a file is nested too deeply")
    except NoEditError as error:
        return Plan(refusal=str(error))
    return Plan(tuple(draft.edits), tuple(left or ()))


def adding_to(build: Build, rule: Rule, attribute: str, entries: Sequence[str]) -> Fix | None:
    """The safe edit that puts entries into a list of one of the workspace's rules."""

    def planner(draft: Draft) -> None:
        for entry in entries:
            rules.add_to_rule(draft, rule.location.path, rule.label.name, rule.kind, attribute, entry)

    return planned(build, planner).fix(f"with {listing(entries)} in the {attribute} of {rule.label}")
