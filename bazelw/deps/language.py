"""What bazelw must know of a language to mend a missing import. Each module of deps/languages is one."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Protocol

from bazelw.bazel.query import Rule
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.probes.build import Build
from bazelw.project.module_file import Usage


class Evidence(Enum):
    REPORTED = auto()  # The tool says that it is missing, so it is worth saying if nothing has it.
    LACKING = auto()  # It is not there, but may be a typo for a variable, or something that the system has.
    IMPORTED = auto()  # A file that failed imports it, and the rule may have it already.


@dataclass(frozen=True)
class Need:
    """Something that a source uses, as the language spells it. `file` is that source, from the root, if it is known."""

    name: str
    file: str = ""
    evidence: Evidence = Evidence.REPORTED
    attribute: str = "deps"


@dataclass(frozen=True)
class ThirdParty:
    """The labels that have something, or else the advice on how to lock it.

    `usage` is the extension that makes their repository, if `use_repo` does not name that yet.
    """

    labels: Sequence[Label] = ()
    how_to_lock: Sequence[str] = ()
    usage: Usage | None = None


class Language(Protocol):
    # An edit that has never run with the language's real rule set is unsafe.
    IS_TRIED_WITH_REAL_RULES: bool

    def needs(self, build: Build, failure: Failure) -> list[Need]:
        """What the failure says is missing, and then what else its files import. Empty if it is another language's."""

    def files(self, build: Build, need: Need) -> list[Label]:
        """The sources that have it, or the BUILD files in which to look for its rule."""

    def providers(self, build: Build, need: Need, file: Label, user: Rule) -> list[Rule]:
        """The rules through which the user can have it from that file."""

    def third_party(self, build: Build, need: Need, user: Rule) -> ThirdParty:
        """Asked only if the workspace has no provider."""
