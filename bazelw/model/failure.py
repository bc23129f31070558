"""One of Bazel's errors, as the parser read it. All of it is untrusted text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from bazelw.model.label import Label, Repo


class Phase(Enum):
    OPTIONS = "options"
    MODULES = "modules"
    FETCH = "fetch"
    LOADING = "loading"
    ANALYSIS = "analysis"
    EXECUTION = "execution"
    TEST = "test"


class Kind(Enum):
    LINK = "link"
    COMPILE = "compile"
    ACTION = "action"  # Any other failed action.
    ERROR = "error"  # Any other error.
    WARNING = "warning"
    TEST = "test"  # The log of a failed test.
    PLAIN = "plain"  # Text under no header.
    PRINTED = "printed"  # What a successful action or a `print` said.

    @property
    def is_action(self) -> bool:
        return self in (Kind.LINK, Kind.COMPILE, Kind.ACTION)

    @property
    def is_error(self) -> bool:
        return self.is_action or self is Kind.ERROR


@dataclass(frozen=True)
class Location:
    """A line or column of 0 is unknown."""

    path: str
    line: int = 0
    column: int = 0


@dataclass(frozen=True)
class Frame:
    location: Location
    function: str


@dataclass(frozen=True)
class FailedAction:
    """`command` is as much of it as the message shows."""

    description: str
    mnemonic: str = ""
    command: tuple[str, ...] = ()


@dataclass(frozen=True)
class Failure:
    """`header` and `output` are the whole message, and `context` is what Bazel said just before it.

    `cause` is the part of the message that says why. The errors that only follow from this one are its `consequences`.
    `traceback` ends with the innermost call. `symbols` are those that a link lacks.
    """

    kind: Kind
    header: str = ""
    output: tuple[str, ...] = ()
    context: tuple[str, ...] = field(default=(), compare=False)
    phase: Phase | None = None
    location: Location | None = None
    target: Label | None = None
    rule_kind: str = ""
    traceback: tuple[Frame, ...] = ()
    action: FailedAction | None = None
    for_tool: bool = False
    symbols: tuple[str, ...] = ()
    cause: str = ""
    consequences: tuple[Failure, ...] = field(default=(), compare=False)

    @property
    def lines(self) -> tuple[str, ...]:
        return (self.header, *self.output) if self.header else self.output

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def path(self) -> str:
        return self.location.path if self.location else ""

    @property
    def description(self) -> str:
        return self.action.description if self.action else ""

    @property
    def command(self) -> tuple[str, ...]:
        return self.action.command if self.action else ()

    @property
    def is_external(self) -> bool:
        """Whether its target, or else its file, is in another repository."""
        if self.target:
            return not self.target.repo.is_main
        return Repo.of_path(self.path) is not None


def with_consequences(causes: Iterable[Failure]) -> Iterator[Failure]:
    for cause in causes:
        yield cause
        yield from cause.consequences
