"""Whether a failure's text raises a remedy's suspicion. Patterns see one line at a time."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from bazelw.diagnose.findings import Failure, Suspicion
from bazelw.diagnose.remedy import Remedy
from bazelw.parse.symbols import missing_symbols
from bazelw.system.words import listing

_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{[\d,]*\}|.", re.DOTALL)
_compile = functools.cache(re.compile)


def suspect(remedy: Remedy, failure: Failure, can_probe: bool) -> Suspicion | None:
    match = remedy.match
    facts, evidence, symbols = {}, failure.header, failure.symbols
    if match.symbols or match.typical_symbols:
        # A probe knows better than any list which symbols a library has.
        if symbols and (pattern := match.symbols or ("" if can_probe else match.typical_symbols)):
            symbols = tuple(filter(_compile(pattern).match, symbols))
        if not symbols:
            return None
        facts["symbols"] = listing(symbol if len(symbol) < 60 else symbol[:57] + "..." for symbol in symbols)
        evidence = missing_symbols(line for line in failure.lines if symbols[0] in line).get(symbols[0], evidence)
    if match.any:
        if not (found := next((found for pattern in match.any for found in search(pattern, failure)), None)):
            return None
        facts |= _captured(found)
        evidence = found.string
    for pattern in match.all:
        if not (found := next(search(pattern, failure), None)):
            return None
        facts |= _captured(found)
    if any(next(search(pattern, failure), None) for pattern in match.none):
        return None
    return Suspicion(remedy, failure, evidence.strip(), remedy.facts | _facts_of(failure) | facts, symbols)


def hints_of(remedy: Remedy) -> set[str]:
    """A failure that holds none of these texts cannot match."""
    return set(map(required_literal, remedy.match.any)) or {""}


def search(pattern: str, failure: Failure) -> Iterator[re.Match[str]]:
    literal = required_literal(pattern)
    if literal in failure.text:
        regex = _compile(pattern)
        yield from (found for line in failure.lines if literal in line and (found := regex.search(line)))


@functools.cache
def required_literal(pattern: str) -> str:
    """The longest text that every match must hold. Looking for it first spares compiling most patterns."""
    if re.match(r"\(\?[a-zA-Z]+\)", pattern) or re.search(r"\\[xuUN0-9]", pattern):
        return ""
    runs, depth = [""], 0
    for token in _TOKEN.findall(pattern):
        depth += (token == "(") - (token == ")")
        if depth:
            runs.append("")
        elif token == "|":
            return ""
        elif token in ("?", "*") or token.startswith("{"):
            runs[-1:] = [runs[-1][:-1], ""]
        elif token in ".^$+)" or token.startswith("[") or token[1:].isalpha():
            runs.append("")
        else:
            runs[-1] += token[-1]
    return max(runs, key=len)


def _captured(found: re.Match[str]) -> dict[str, str]:
    return {name: value[:300] for name, value in found.groupdict().items() if value}


def _facts_of(failure: Failure) -> dict[str, str]:
    output = re.match(r"(?:Linking|Compiling) (?!of )(\S+)", failure.description)
    return {
        "target": failure.target or (output[1] if output else "the target"),
        "host_": "host_" if failure.for_tool else "",
    }
