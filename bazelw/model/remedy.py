"""The format of a remedy, for the catalogue and for a team's own. docs/writing-remedies.md describes each key."""

from __future__ import annotations

import re
from collections.abc import Mapping
from enum import Enum

from msgspec import Struct

from bazelw.model.change import Level
from bazelw.model.failure import Kind

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


class Where(Enum):
    ANYWHERE = "anywhere"
    LIVE = "live"
    LOG = "log"


class Remember(Enum):
    """The first two do the same, since every remembered flag holds for some targets only."""

    CONFIGURATION = "configuration"
    TARGETS = "targets"
    NEVER = "never"


class Match(Struct, frozen=True, forbid_unknown_fields=True):
    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()
    symbols: str = ""
    typical_symbols: str = ""
    kinds: tuple[Kind, ...] = (Kind.LINK, Kind.COMPILE, Kind.ACTION, Kind.ERROR)
    exit_codes: tuple[int, ...] = ()
    min_bazel: int = 0
    max_bazel: int = 0
    where: Where = Where.ANYWHERE
    first_error_only: bool = False
    yields_to: tuple[str, ...] = ()
    fallback: bool = False


class FixSpec(Struct, frozen=True, forbid_unknown_fields=True):
    level: Level = Level.ASK
    summary: str = ""
    flags: tuple[str, ...] = ()
    startup: tuple[str, ...] = ()
    try_linkopts: tuple[tuple[str, ...], ...] = ()
    condition: str = ""
    note: str = ""
    keep: str = ""
    remember: Remember = Remember.CONFIGURATION
    backfires: tuple[str, ...] = ()
    restarts: bool = False
    replaces_defaults: bool = False
    transient: bool = False
    passing: bool = False  # Another name for `transient`, which teams' files may use.
    deletes: bool = False

    @property
    def is_transient(self) -> bool:
        return self.transient or self.passing


class Examples(Struct, frozen=True, forbid_unknown_fields=True):
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()
    command: str = ""


class Remedy(Struct, frozen=True, forbid_unknown_fields=True):
    """`theme` is its folder in the catalogue, and `source` the settings file of a team's own. No file sets either."""

    id: str
    title: str
    match: Match
    cause: str = ""
    advice: tuple[str, ...] = ()
    check: str = ""
    facts: dict[str, str] = {}
    fix: FixSpec | None = None
    examples: Examples = Examples()
    theme: str = ""
    source: str = ""

    @property
    def fix_spec(self) -> FixSpec:
        return self.fix or _NO_FIX

    @property
    def patterns(self) -> list[str]:
        match = self.match
        symbols = filter(None, [match.symbols, match.typical_symbols])
        return [*match.any, *match.all, *match.none, *self.fix_spec.backfires, *symbols]


_NO_FIX = FixSpec(level=Level.ADVICE)


def fill(template: str, facts: Mapping[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: facts.get(found[1], found[0]), template)
