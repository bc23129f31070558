"""A team's own remedies, from [[remedy]] in a settings file, and the limits that hold for them."""

import re

import msgspec

from bazelw.model.change import Level
from bazelw.model.remedy import PLACEHOLDER, FixSpec, Remedy
from bazelw.system import schema
from bazelw.system.schema import FormatError


def parse(table: object, source: str) -> Remedy:
    remedy = schema.convert(table, Remedy)
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]*", remedy.id):
        raise FormatError(f"id: use lower-case letters, digits and dashes, not {remedy.id!r}")
    if remedy.check or remedy.theme or remedy.source or remedy.match.typical_symbols or remedy.fix_spec.try_linkopts:
        raise FormatError("checks, and the keys that serve them, are for the catalogue's remedies only")
    if not (remedy.match.any or remedy.match.symbols):
        raise FormatError("match: give `any` or `symbols`")
    for pattern in remedy.patterns:
        try:
            re.compile(pattern)
        except (re.error, OverflowError, RecursionError) as error:
            raise FormatError(f"{pattern!r} is no regular expression: {error}") from None
    _check_fix(remedy.fix_spec)
    return msgspec.structs.replace(remedy, source=source)


def _check_fix(fix: FixSpec) -> None:
    if fix.level not in (Level.AUTO, Level.ASK, Level.ADVICE):
        raise FormatError("fix: level: a team's remedy cannot edit files; use auto, ask or advice")
    if fix.level is not Level.ADVICE and not (fix.flags or fix.startup):
        raise FormatError("fix: give `flags` or `startup`")
    for flag in (*fix.flags, *fix.startup):
        if not re.match(r"--[\w/@{]", flag):
            raise FormatError(f"fix: write each flag as one word, --name=value, not {flag!r}")
        if set(PLACEHOLDER.findall(flag)) - {"host_"}:
            raise FormatError(f"fix: {flag!r} may use {{host_}} only, since a build's text must not choose a flag")
