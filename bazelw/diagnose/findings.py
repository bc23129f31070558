"""What passes between the parts: a Failure raises a Suspicion, a probe makes it a Finding, and that a Diagnosis."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose.remedy import FixSpec, Remedy

ACTION_KINDS = ("link", "compile", "action")


@dataclass(frozen=True)
class Failure:
    """One message from the output. All of it is untrusted text.

    `kind` is one of ACTION_KINDS, "error" or "warning"; "loose" for text under no header; "chatter" for what a
    successful action or a `print` said; or "start" and "success", which only mark where a command begins and ends.
    """

    kind: str
    header: str = ""
    output: tuple[str, ...] = ()
    context: tuple[str, ...] = field(default=(), compare=False)
    path: str = ""
    line: int = 0
    description: str = ""
    target: str = ""
    for_tool: bool = False
    command: tuple[str, ...] = ()
    symbols: tuple[str, ...] = ()

    @property
    def lines(self) -> tuple[str, ...]:
        return (self.header, *self.output) if self.header else self.output

    @cached_property
    def text(self) -> str:
        return "\n".join(self.lines)

    @property
    def is_external(self) -> bool:
        return self.target.lstrip("@")[:1] not in ("", "/") or (not self.target and "/external/" in self.path)


@dataclass(frozen=True)
class Suspicion:
    """`facts` fill the remedy's placeholders."""

    remedy: Remedy
    failure: Failure
    evidence: str
    facts: dict[str, str]
    symbols: tuple[str, ...] = ()


@dataclass(frozen=True)
class Fix:
    """A change to the invocation. `prepare` is what must happen first, and says whether it went well."""

    summary: str = ""
    flags: tuple[str, ...] = ()
    startup: tuple[str, ...] = ()
    rewrite: Callable[[Invocation], Invocation] | None = None
    pause: float = 0
    prepare: Callable[[], bool] | None = None
    depends_on: tuple[str, ...] = ()
    is_guess: bool = False

    def __str__(self) -> str:
        return self.summary or "adding " + " ".join([*self.startup, *self.flags])

    def apply(self, invocation: Invocation) -> Invocation:
        rewritten = self.rewrite(invocation) if self.rewrite else invocation
        return rewritten.with_startup(self.startup).adding(self.flags)


@dataclass(frozen=True)
class Finding:
    """What a probe learned. `advice` replaces the remedy's own. `choices` are targets for the user to pick from."""

    checked: Sequence[str] = ()
    facts: dict[str, str] = field(default_factory=dict)
    advice: Sequence[str] = ()
    fix: Fix | None = None
    choices: Sequence[str] = ()
    place: tuple[str, int] | None = None
    exit_code: int | None = None


@dataclass(frozen=True)
class Diagnosis:
    """`level` is the fix's, after the settings. `place` is the BUILD or rc line to blame."""

    remedy: Remedy
    failure: Failure
    title: str
    cause: str
    evidence: str
    advice: tuple[str, ...]
    facts: dict[str, str]
    finding: Finding
    fixes: tuple[Fix, ...]
    level: str
    place: tuple[str, int]

    @property
    def id(self) -> str:
        return self.remedy.id

    @property
    def spec(self) -> FixSpec:
        return self.remedy.fix or FixSpec(level="advice")
