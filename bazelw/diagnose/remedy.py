"""The format of a remedy, for the catalogue and for a team's own. docs/writing-remedies.md describes each key."""

from __future__ import annotations

import dataclasses
import re
from dataclasses import dataclass, field
from typing import Any, TypeVar

from bazelw.system.words import unknown

LEVELS = ("auto", "ask", "advice")
KINDS = ("link", "compile", "action", "error", "warning")
PLACEHOLDER = re.compile(r"\{([a-z_]+)\}")


class FormatError(ValueError):
    pass


@dataclass(frozen=True)
class Match:
    any: tuple[str, ...] = ()
    all: tuple[str, ...] = ()
    none: tuple[str, ...] = ()
    symbols: str = ""
    typical_symbols: str = ""
    kinds: tuple[str, ...] = KINDS[:-1]
    exit_codes: tuple[int, ...] = ()
    min_bazel: int = 0
    max_bazel: int = 0
    where: str = "anywhere"
    first_error_only: bool = False
    yields_to: tuple[str, ...] = ()


@dataclass(frozen=True)
class FixSpec:
    level: str = "ask"
    summary: str = ""
    flags: tuple[str, ...] = ()
    startup: tuple[str, ...] = ()
    condition: str = ""
    note: str = ""
    keep: str = ""
    remember: str = "configuration"
    backfires: tuple[str, ...] = ()
    restarts: bool = False
    passing: bool = False
    deletes: bool = False


@dataclass(frozen=True)
class Examples:
    match: tuple[str, ...] = ()
    no_match: tuple[str, ...] = ()
    command: str = ""


@dataclass(frozen=True)
class Remedy:
    id: str
    title: str
    match: Match
    cause: str = ""
    advice: tuple[str, ...] = ()
    reader: str = ""
    probe: str = ""
    facts: dict[str, str] = field(default_factory=dict)
    fix: FixSpec | None = None
    examples: Examples = Examples()
    source: str = ""
    """The settings file that defines it; empty for the catalogue's."""


_Table = TypeVar("_Table", Match, FixSpec, Examples, Remedy)
_TABLES: dict[str, Any] = {"Match": Match, "FixSpec | None": FixSpec, "Examples": Examples}
_SCALARS = {"str": (str, "text"), "int": (int, "a whole number"), "bool": (bool, "true or false")}
_CHOICES = {
    "level": LEVELS,
    "kinds": KINDS,
    "where": ("anywhere", "live", "log"),
    "remember": ("configuration", "targets", "never"),
}


def parse_remedy(table: object, source: str = "") -> Remedy:
    remedy = dataclasses.replace(_build(Remedy, table), source=source)
    if source:
        _check_own(remedy)
    return remedy


def _build(kind: type[_Table], table: object) -> _Table:
    if not isinstance(table, dict):
        raise FormatError(f"must be a table, not {table!r}")
    known = {one.name: one for one in dataclasses.fields(kind) if one.name != "source"}
    values = {}
    for key, value in table.items():
        if key not in known:
            raise FormatError(unknown("key", key, known))
        try:
            values[key] = _convert(value, str(known[key].type), _CHOICES.get(key))
        except FormatError as error:
            raise FormatError(f"{key}: {error}") from None
    for name, one in known.items():
        if name not in values and one.default is one.default_factory is dataclasses.MISSING:
            raise FormatError(f"the key '{name}' is missing")
    return kind(**values)


def _convert(value: object, annotation: str, choices: tuple[str, ...] | None) -> Any:
    if annotation in _TABLES:
        return _build(_TABLES[annotation], value)
    if annotation.startswith("tuple["):
        return tuple(_convert(item, annotation[6:9], choices) for item in (value if type(value) is list else [value]))
    if annotation.startswith("dict["):
        if not isinstance(value, dict):
            raise FormatError(f"must be a table, not {value!r}")
        return {key: _convert(item, "str", None) for key, item in value.items()}
    wanted, description = _SCALARS[annotation]
    if type(value) is not wanted:
        raise FormatError(f"must be {description}, not {value!r}")
    if choices and value not in choices:
        raise FormatError(unknown("value", str(value), choices))
    return value


def _check_own(remedy: Remedy) -> None:
    """The catalogue's tests hold it to the same, so that loading it need not compile every pattern."""
    match, fix = remedy.match, remedy.fix
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", remedy.id):
        raise FormatError(f"id: use lower-case letters, digits and dashes, not {remedy.id!r}")
    if remedy.probe or remedy.reader or match.typical_symbols:
        raise FormatError("probes and readers are for the catalogue's remedies only")
    if not (match.any or match.symbols):
        raise FormatError("match: give `any` or `symbols`")
    for pattern in patterns_of(remedy):
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise FormatError(f"{pattern!r} is no regular expression: {error}") from None
    if fix and fix.level != "advice" and not (fix.flags or fix.startup):
        raise FormatError("fix: give `flags` or `startup`")
    for flag in (*fix.flags, *fix.startup) if fix else ():
        if not re.match(r"--[\w/@{]", flag):
            raise FormatError(f"fix: write each flag as one word, --name=value, not {flag!r}")
        if set(PLACEHOLDER.findall(flag)) - {"host_"}:
            raise FormatError(f"fix: {flag!r} may use {{host_}} only, since a build's text must not choose a flag")


def patterns_of(remedy: Remedy) -> list[str]:
    match, backfires = remedy.match, remedy.fix.backfires if remedy.fix else ()
    return [*match.any, *match.all, *match.none, *backfires, *filter(None, [match.symbols, match.typical_symbols])]


def fill(template: str, facts: dict[str, str]) -> str:
    return PLACEHOLDER.sub(lambda found: facts.get(found[1], found[0]), template)
