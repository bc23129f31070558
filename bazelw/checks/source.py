"""Where a failure came from: a build on this machine, which can be looked into, or a saved log, which cannot."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from bazelw.bazel import output_base, workspace
from bazelw.bazel.client import Client
from bazelw.bazel.invocation import Invocation
from bazelw.bazel.output_base import OutputBase
from bazelw.bazel.rc import Option, Options
from bazelw.checks.finding import Finding
from bazelw.model.failure import Failure, Location
from bazelw.model.suspicion import Suspicion
from bazelw.workspace.tree import Tree


@dataclass
class SavedLog:
    """The command is known if the user gave it, and Bazel's version once the log has shown it."""

    invocation: Invocation | None
    version: tuple[int, ...] = ()


@dataclass(eq=False)
class Build:
    """One attempt. `typed` is its command without the flags of fixes. `history` counts each remedy's fixes so far.

    Only if the user `wants_edits` may a check take long to work one out.
    """

    client: Client
    typed: Invocation
    exit_code: int
    started: float
    default_targets: Mapping[str, Sequence[str]] = field(default_factory=dict)
    history: Counter[str] = field(default_factory=Counter)
    wants_edits: bool = False
    allows_unsafe_edits: bool = False
    oom_kills_before: int | None = None
    failures: Sequence[Failure] = ()
    answers: dict[object, Any] = field(default_factory=dict)

    @property
    def invocation(self) -> Invocation:
        return self.client.invocation

    @property
    def version(self) -> tuple[int, ...]:
        return self.client.version

    @property
    def options(self) -> Options:
        return self.client.options

    @property
    def root(self) -> str:
        return self.client.bazel.root or workspace.working_folder()

    @property
    def is_pin_unmet(self) -> bool:
        pin = self.client.bazel.pin
        return bool(pin and pin.rejects(self.client.release))

    @property
    def runs_remotely(self) -> bool:
        return bool(self.options.last("remote_executor"))

    @cached_property
    def tree(self) -> Tree:
        return Tree(self.root, is_thorough=self.wants_edits)

    @cached_property
    def locked_output_base(self) -> OutputBase | None:
        """Found without asking Bazel, and so None if the attempt did not get as far as taking the lock."""
        return output_base.locked_since(self.started, self.root, self.client.startup.last("output_base"))

    @cached_property
    def output_base(self) -> OutputBase | None:
        if self.locked_output_base:
            return self.locked_output_base
        folder = self.client.ask("info", "output_base").stdout.strip()
        return OutputBase(folder, self.started) if os.path.isdir(folder) else None

    def shown(self, place: Location | str) -> str:
        """As short as a reader in the workspace needs it."""
        location = Location(place) if isinstance(place, str) else place
        return workspace.shown(location.path, self.root) + (f":{location.line}" if location.line else "")

    def origin(self, option: Option) -> str:
        location = location_of(option)
        return self.shown(location) if location else "the command line"


def location_of(option: Option) -> Location | None:
    return Location(option.path, option.line) if option.path else None


Source = Build | SavedLog
Check = Callable[[Suspicion, Source], Finding | None]


def needs_build(check: Callable[[Suspicion, Build], Finding | None]) -> Check:
    """For a check that has nothing to add to a saved log, which then gets the remedy's text as it stands."""

    @wraps(check)
    def checking(suspicion: Suspicion, source: Source) -> Finding | None:
        return check(suspicion, source) if isinstance(source, Build) else Finding()

    return checking


_P = ParamSpec("_P")
_R = TypeVar("_R")


def once(ask: Callable[Concatenate[Build, _P], _R]) -> Callable[Concatenate[Build, _P], _R]:
    """Keeps the answer for as long as the build is examined, since several checks put the same question."""

    @wraps(ask)
    def remembering(build: Build, /, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        key = (ask, args, tuple(kwargs.items()))
        if key not in build.answers:
            build.answers[key] = ask(build, *args, **kwargs)
        answer: _R = build.answers[key]
        return answer

    return remembering
