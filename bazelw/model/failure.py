"""One of Bazel's errors, as the parser read it. All of it is untrusted text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

from bazelw.model.label import Label
from bazelw.model.owner import WORKSPACE, Owner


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
class Step:
    """A file on the way to an error, named in line `row` of the message. A mere package has no `location`."""

    owner: Owner
    location: Location | None = None
    row: int = 0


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
    `owner` is who must change something. `steps` lead to the error, and `own_line` is the last that is the user's.
    One that `is_foreseen` is not Bazel's: it is what the program of a `run` would fail with once it started.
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
    is_foreseen: bool = False
    consequences: tuple[Failure, ...] = field(default=(), compare=False)
    owner: Owner = field(default=WORKSPACE, compare=False)
    own_line: Location | None = field(default=None, compare=False)
    steps: tuple[Step, ...] = field(default=(), compare=False)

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
    def referrer(self) -> Label | None:
        """The rule that uses a label which names nothing."""
        return next(iter(Label.all_in(self.text, after="referenced by '")), None)

    @property
    def description(self) -> str:
        return self.action.description if self.action else ""

    @property
    def command(self) -> tuple[str, ...]:
        return self.action.command if self.action else ()

    def steps_to(self, line: str) -> tuple[Step, ...]:
        """The steps up to one of its lines, since text without a header may hold several errors."""
        last = next((row for row, text in enumerate(self.lines) if text.strip() == line), len(self.lines))
        return tuple(step for step in self.steps if step.row <= last)


def with_consequences(causes: Iterable[Failure]) -> Iterator[Failure]:
    for cause in causes:
        yield cause
        yield from cause.consequences
