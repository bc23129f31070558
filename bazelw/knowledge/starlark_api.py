"""Answers which releases of Bazel have a Starlark name, from a table made of their jars (dev/starlark_table.py)."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path


class Age(Enum):
    """Of code, beside the Bazel that runs it."""

    TOO_OLD = auto()
    TOO_NEW = auto()
    UNKNOWN = auto()


@dataclass(frozen=True)
class Span:
    """The first and the last major version that has a name."""

    first: int
    last: int

    def age_for(self, version: tuple[int, ...]) -> Age:
        """Of code that uses the name, given that this Bazel lacks it. The table has only one release of each major."""
        whole = _table()["*"]
        was_removed, was_added = self.last < whole.last, self.first > whole.first
        if not version:
            return Age.UNKNOWN if was_removed == was_added else Age.TOO_OLD if was_removed else Age.TOO_NEW
        if version[0] <= self.first and (was_added or version[0] < self.first):
            return Age.TOO_NEW
        return Age.TOO_OLD if version[0] >= self.last and was_removed else Age.UNKNOWN


@functools.cache
def _table() -> dict[str, Span]:
    rows = map(str.split, Path(__file__).with_name("starlark.txt").read_text(encoding="utf-8").splitlines()[1:])
    return {name: Span(int(first), int(last)) for name, first, last in rows}


def of_name(name: str, holder: str = "") -> Span | None:
    """For a global name, or a field of the type `holder`. None if every release has it, or none."""
    # From Bazel 7 or 8 these are plain structs, which an error cannot tell apart.
    holders = ("apple_common", "cc_common", "java_common", "proto_common") if holder == "struct" else ()
    keys = (f"{each}.{name}" if each else name for each in (holder, *holders))
    return next(filter(None, map(_table().get, keys)), None)


def of_parameter(function: str, name: str) -> Span | None:
    """Also for an attribute of a built-in rule."""
    return _table().get(f"{function}({name})")
