"""The format of a remedy, for the catalogue and for a team's own. docs/writing-remedies.md describes each key."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from enum import Enum

from msgspec import Struct

from bazelw.model.change import Level
from bazelw.model.failure import Kind
from bazelw.model.owner import OwnerKind

PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")
# What fills placeholders. None is no value.
Facts = Mapping[str, str | Sequence[str] | None]


class Tier(Enum):
    """Of the remedies that know one error, only those of the first tier among them speak."""

    FIRST = "first"  # A cause that makes every other reading pointless, such as a full disk.
    SPECIFIC = "specific"
    COMMON = "common"
    GENERAL = "general"
    LAST = "last"  # It knows only the shape of an error.

    def comes_before(self, other: Tier) -> bool:
        return list(Tier).index(self) < list(Tier).index(other)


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
    owners: tuple[OwnerKind, ...] = ()
    tier: Tier | None = None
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


class Case(Struct, frozen=True, forbid_unknown_fields=True):
    """Other words for one variant of a failure, which `when` and `owners` choose, or else the check by its name."""

    when: tuple[str, ...] = ()
    owners: tuple[OwnerKind, ...] = ()
    title: str | None = None
    cause: str | None = None
    advice: tuple[str, ...] | None = None
    retry: str | None = None
    checked: tuple[str, ...] = ()
    notes: dict[str, str] = {}
    facts: dict[str, str | list[str]] = {}


class Examples(Struct, frozen=True, forbid_unknown_fields=True):
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()
    command: str = ""


class Remedy(Struct, frozen=True, forbid_unknown_fields=True):
    """A known failure: how to recognise it, and all that is said of it.

    `theme` is its folder in the catalogue, and `source` the settings file of a team's own. No file sets either.
    """

    id: str
    title: str
    match: Match
    cause: str = ""
    advice: tuple[str, ...] = ()
    check: str = ""
    checked: tuple[str, ...] = ()
    notes: dict[str, str] = {}
    retry: str = ""
    facts: dict[str, str | list[str]] = {}
    cases: dict[str, Case] = {}
    fix: FixSpec | None = None
    examples: Examples = Examples()
    theme: str = ""
    source: str = ""

    @property
    def fix_spec(self) -> FixSpec:
        return self.fix or _NO_FIX

    @property
    def tier(self) -> Tier:
        return Tier.LAST if self.match.fallback else self.match.tier or Tier.SPECIFIC

    @property
    def patterns(self) -> list[str]:
        match = self.match
        symbols = filter(None, [match.symbols, match.typical_symbols])
        of_cases = (pattern for case in self.cases.values() for pattern in case.when)
        return [*match.any, *match.all, *match.none, *of_cases, *self.fix_spec.backfires, *symbols]


_NO_FIX = FixSpec(level=Level.ADVICE)


def fill(template: str, facts: Facts) -> str:
    """A placeholder that has no value stays as it is."""
    return PLACEHOLDER.sub(lambda found: value if isinstance(value := facts.get(found[1]), str) else found[0], template)


def fill_lines(templates: Iterable[str], facts: Facts) -> list[str]:
    """A line is left out if a placeholder has no value, and repeated for each item if the value is a list."""
    lines = []
    for template in templates:
        values = {name: facts.get(name) for name in PLACEHOLDER.findall(template)}
        if None in values.values():
            continue
        name = next((name for name, value in values.items() if not isinstance(value, str)), "")
        lines += [fill(template, values | {name: item}) for item in values.get(name, [""]) or ()]
    return list(filter(None, lines))
