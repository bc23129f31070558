"""Which system libraries a failed link lacks, by trial links with the compiler, linker and flags that failed.

The libraries to try are the catalogue's: each remedy lists its own under `fix.try_linkopts`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from bazelw.catalogue import builtin
from bazelw.checks.source import Build, once
from bazelw.checks.toolchain import actions, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.checks.toolchain.trials import Linker
from bazelw.model.failure import Failure
from bazelw.model.remedy import Remedy

# No library has this one on 32-bit ARM, but bazelw can supply it.
SUPPLIABLE = "__multi3"
_STANDARD_CXX = re.compile(r"\bstd::|operator (?:new|delete)|__cxxabiv1|__gnu_cxx|typeinfo for [a-z ]+\*?$")
_CUT_SHORT = ("too many errors emitted", "DSO missing from command line")
_MOST_SYMBOLS = 500
_MOST_ROUNDS = 16


@dataclass
class Resolution:
    """`flags` and `gains` are by remedy. `unknown` is a symbol that no library had, which rules out a retry."""

    flags: dict[str, list[str]] = field(default_factory=dict)
    gains: dict[str, list[str]] = field(default_factory=dict)
    unknown: str = ""
    needs_supply: bool = False

    def all_flags(self) -> list[str]:
        """In the catalogue's order, in which the fixes will be applied."""
        return [flag for remedy in _candidates() for flag in self.flags.get(remedy.id, [])]


@once
def resolve(build: Build, failure: Failure) -> Resolution | None:
    """None if no trial can be trusted."""
    own = [symbol for symbol in failure.symbols if not _may_be_in_a_system_library(symbol)]
    if own and not any(is_typical(remedy, name) for name in failure.symbols for remedy in _candidates()):
        return Resolution(unknown=own[0])
    action = actions.local_action(build, failure)
    if not action:
        return None
    with trials.linker_of(action) as linker:
        symbols = [symbol for symbol in failure.symbols if symbol not in own]
        if not all(map(trials.is_plain_symbol, symbols)) or any(sign in failure.text for sign in _CUT_SHORT):
            symbols = linker.really_lacks() or [symbol for symbol in symbols if trials.is_plain_symbol(symbol)]
        resolution = _search(linker, symbols[:_MOST_SYMBOLS])
    if resolution and own:
        resolution.unknown = own[0]
    return resolution


def _search(linker: Linker, wanted: list[str]) -> Resolution | None:
    """Takes one symbol at a time, since a linker may stop at the first and so hide the others."""
    resolution, missing = Resolution(), linker.lacks(wanted)
    if not missing or set(missing).isdisjoint(wanted):
        return None
    # What the trial lacks for want of the real objects says nothing about the real link.
    ignored = set(missing) - set(wanted)
    for _ in range(_MOST_ROUNDS):
        if not (left := [symbol for symbol in missing if symbol not in ignored]):
            return resolution
        symbol = min(left, key=lambda name: not any(is_typical(remedy, name) for remedy in _candidates()))
        if found := _library_with(linker, symbol, resolution):
            resolution.flags.setdefault(found[0], []).extend(found[1])
            if (missing := linker.lacks(wanted, resolution.all_flags())) is None:
                return None
            resolution.gains.setdefault(found[0], []).extend(name for name in left if name not in missing)
        elif symbol == SUPPLIABLE:
            resolution.needs_supply = True
            ignored.add(symbol)
        else:
            resolution.unknown = symbol
            return resolution
    return None


def _library_with(linker: Linker, symbol: str, so_far: Resolution) -> tuple[str, list[str]] | None:
    for remedy in sorted(_candidates(), key=lambda remedy: not is_typical(remedy, symbol)):
        if remedy.match.symbols and not is_typical(remedy, symbol):
            continue  # A sanitizer's runtime defines half of libc, but only to intercept it.
        for flags in remedy.fix_spec.try_linkopts:
            missing = linker.lacks([symbol], [*so_far.all_flags(), *flags])
            if missing is not None and symbol not in missing:
                return remedy.id, list(flags)
    return None


def is_installed(action: Action, remedy: Remedy, symbol: str) -> bool:
    """If the library is there and lacks the symbol, the name only looks like one of its own."""
    with trials.linker_of(action) as linker:
        is_compilers_own = "-lgcc" in remedy.fix_spec.try_linkopts[0]  # It differs from one CPU to the next.
        return not is_compilers_own and linker.lacks([symbol], remedy.fix_spec.try_linkopts[0]) is not None


def _candidates() -> list[Remedy]:
    return [remedy for remedy in builtin.load() if remedy.fix_spec.try_linkopts]


def is_typical(remedy: Remedy, symbol: str) -> bool:
    return bool(re.match(remedy.match.symbols or remedy.match.typical_symbols, symbol))


def _may_be_in_a_system_library(symbol: str) -> bool:
    without_parameters = re.split(r"[(<]", symbol)[0]  # In those, anybody's function may mention std::.
    return trials.is_plain_symbol(symbol) or bool(_STANDARD_CXX.search(without_parameters))
