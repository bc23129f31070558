"""Which system libraries a failed link lacks, by trial links with the compiler, linker and flags that failed.

The libraries to try are the catalogue's: each remedy that names this probe lists its own under `facts.link_with`.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from bazelw.diagnose import catalogue
from bazelw.diagnose.findings import Failure, Finding, Suspicion
from bazelw.diagnose.remedy import Remedy
from bazelw.probes import actions, compiler
from bazelw.probes.actions import Action
from bazelw.probes.compiler import Linker
from bazelw.probes.scene import Scene, once
from bazelw.system.words import listing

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


def system_library(scene: Scene, suspicion: Suspicion) -> Finding | None:
    remedy, failure = suspicion.remedy, suspicion.failure
    typical = [symbol for symbol in failure.symbols if _is_typical(remedy, symbol)]
    facts = {"symbols": listing(typical)} if typical else {}
    resolution = resolve(scene, failure)
    if resolution is None:
        return Finding([why_unproved(scene)], facts) if typical else None
    action = actions.failed_action(scene, failure)
    if not action or remedy.id not in resolution.flags:
        is_absent = resolution.unknown in typical and action and not _is_installed(action, remedy, resolution.unknown)
        return Finding([f"{action.compiler} finds no library that has it"], facts) if action and is_absent else None
    flags = resolution.flags[remedy.id]
    facts = facts or {"symbols": listing(resolution.gains[remedy.id])}
    checked = [f"{action.compiler} finds it with {' '.join(flags)}"]
    if resolution.unknown:
        return Finding([*checked, f"no system library has {resolution.unknown}, so a retry would fail too"], facts)
    fix = compiler.proved_fix(action, *(f"--{action.side}linkopt={flag}" for flag in flags))
    facts |= {"linkopts": ", ".join(f'"{flag}"' for flag in flags), "place": scene.shown(failure.path, failure.line)}
    return Finding(checked, facts, fix=fix)


def why_unproved(scene: Scene) -> str:
    if scene.runs_remotely:
        return "nothing: the action runs remotely, so a trial on this machine would prove nothing"
    return "nothing: the failure could not be reproduced from Bazel's records"


@once
def resolve(scene: Scene, failure: Failure) -> Resolution | None:
    """None if no trial can be trusted."""
    own = [one for one in failure.symbols if not (compiler.is_plain_symbol(one) or _STANDARD_CXX.search(_name(one)))]
    if own and not any(_is_typical(remedy, one) for one in failure.symbols for remedy in _candidates()):
        return Resolution(unknown=own[0])
    action = actions.local_action(scene, failure)
    if not action:
        return None
    with compiler.linker_of(action) as linker:
        symbols = [symbol for symbol in failure.symbols if symbol not in own]
        if not all(map(compiler.is_plain_symbol, symbols)) or any(sign in failure.text for sign in _CUT_SHORT):
            symbols = linker.really_lacks() or [symbol for symbol in symbols if compiler.is_plain_symbol(symbol)]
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
        symbol = min(left, key=lambda one: not any(_is_typical(remedy, one) for remedy in _candidates()))
        if found := _library_with(linker, symbol, resolution):
            resolution.flags.setdefault(found[0], []).extend(found[1])
            if (missing := linker.lacks(wanted, resolution.all_flags())) is None:
                return None
            resolution.gains.setdefault(found[0], []).extend(one for one in left if one not in missing)
        elif symbol == SUPPLIABLE:
            resolution.needs_supply = True
            ignored.add(symbol)
        else:
            resolution.unknown = symbol
            return resolution
    return None


def _library_with(linker: Linker, symbol: str, so_far: Resolution) -> tuple[str, list[str]] | None:
    for remedy in sorted(_candidates(), key=lambda remedy: not _is_typical(remedy, symbol)):
        if remedy.match.symbols and not _is_typical(remedy, symbol):
            continue  # A sanitizer's runtime defines half of libc, but only to intercept it.
        for flags in _alternatives(remedy):
            missing = linker.lacks([symbol], [*so_far.all_flags(), *flags])
            if missing is not None and symbol not in missing:
                return remedy.id, flags
    return None


def _is_installed(action: Action, remedy: Remedy, symbol: str) -> bool:
    """If the library is there and lacks the symbol, the name only looks like one of its own."""
    with compiler.linker_of(action) as linker:
        return "libgcc" not in remedy.id and linker.lacks([symbol], _alternatives(remedy)[0]) is not None


def _candidates() -> list[Remedy]:
    return [remedy for remedy in catalogue.load() if remedy.probe == "system-library"]


def _alternatives(remedy: Remedy) -> list[list[str]]:
    return [flags.split() for flags in remedy.facts["link_with"].split(" or ")]


def _is_typical(remedy: Remedy, symbol: str) -> bool:
    return bool(re.match(remedy.match.symbols or remedy.match.typical_symbols, symbol))


def _name(symbol: str) -> str:
    """Without the parameters, where anybody's function may mention std::."""
    return re.split(r"[(<]", symbol)[0]
