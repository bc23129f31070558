"""The symbols that a link lacks, whichever linker spelled them. Never the caller named on the same line."""

from __future__ import annotations

import re
from collections.abc import Iterable

_LEADING = re.compile(
    r"[Uu]ndefined references? (?:to(?: symbol)?|due to --no-allow-shlib-undefined):? ?"  # bfd, gold, lld
    r"|[Uu]ndefined (?:hidden |protected )?(?:symbol|reference): ?(?:\S{1,300}\.[oa]\)?: )?"  # lld, mold
    r"|[Nn]icht definierter Verweis auf |undefinierter Verweis auf |référence indéfinie vers "
    r"|riferimento non definito a |referência (?:indefinida|não definida) para |неопредел[её]нная ссылка на "
)
_ENCLOSED = re.compile(
    r'"([^"]{1,900})", referenced from:'  # ld64
    r'|^([^"]{1,900}?), referenced from:'  # Apple's newer linker
    r"|对[‘`](.{1,900}?)[’']未定义的引用|`([^`']{1,900})' に対する定義されていない参照"
    r"|referencia a `(.{1,900}?)' sin definir"
)
SYMBOL_HINTS = ("ndefined ", "referenc", "Verweis", "indéfinie", "definit", "definida", "ссылка", "未定义", "参照")
_QUOTED = re.compile(r"""[`'‘"“«»]\s*(.+?)\s*(?:['’"”»«`]|$)""")
# With its quotes lost, a symbol ends where C++ would not go on.
_BARE = re.compile(
    r"(?:(?:vtable|typeinfo name|typeinfo|VTT|guard variable) for |(?:non-)?virtual thunk to )?"
    r"(?:operator (?:new|delete)|[\w$.~]+)(?:::(?:operator ?[^\w\s(]*|~?\w+)|\[[\w:]*\]|[<(].*[>)](?: const)?)*",
    re.ASCII,
)
_VERSION = re.compile(r"@@?[A-Z][\w.]*$")


def missing_symbols(lines: Iterable[str]) -> dict[str, str]:
    """Each symbol, with the first line that names it."""
    found: dict[str, str] = {}
    for line in lines:
        if any(hint in line for hint in SYMBOL_HINTS) and (symbol := _symbol_in(line)):
            found.setdefault(symbol, line)
    return found


def _symbol_in(line: str) -> str | None:
    if leading := _LEADING.search(line):
        rest = line[leading.end() :]
        if quoted := _QUOTED.match(rest):
            return _VERSION.sub("", quoted[1])
        bare = _BARE.match(rest)
        return bare[0].rstrip(".") if bare else None
    if enclosed := _ENCLOSED.search(line):
        symbol = enclosed[enclosed.lastindex or 0].rpartition("  ")[2].strip()
        return symbol.removeprefix("_") if ", referenced from:" in line else symbol  # Mach-O adds an underscore.
    return None
