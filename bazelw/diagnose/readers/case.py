"""What a reader is given, and what it returns."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from bazelw.bazel.invocation import Invocation

Facts = dict[str, str] | None


@dataclass(frozen=True)
class Case:
    """What is known beside the text. A saved log may leave all of it unknown: None, None and ()."""

    invocation: Invocation | None
    exit_code: int | None
    version: Callable[[], tuple[int, ...]]
