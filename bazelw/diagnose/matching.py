"""Whether a failure's text raises a remedy's suspicion. Patterns see one line at a time."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from bazelw.model.attempt import TESTS_FAILED
from bazelw.model.failure import Failure, Kind
from bazelw.model.remedy import Case, Match, Remedy, Where
from bazelw.model.suspicion import Suspicion
from bazelw.parse.symbols import SYMBOL_HINTS, missing_symbols
from bazelw.system.patterns import required_texts

_LONGEST_CAPTURE = 300
_UNFILLED = re.compile(r"%[sr]\b|^.?\{\}$")
compiled = functools.cache(re.compile)


def suspect(remedy: Remedy, failure: Failure, is_live: bool) -> Suspicion | None:
    match = remedy.match
    captured: dict[str, str] = {}
    evidence, symbols = failure.header, failure.symbols
    if match.symbols or match.typical_symbols:
        # A trial link knows better than any list which symbols a library has.
        if pattern := match.symbols or ("" if is_live else match.typical_symbols):
            symbols = tuple(symbol for symbol in symbols if compiled(pattern).match(symbol))
        if not symbols:
            return None
        evidence = missing_symbols(line for line in failure.lines if symbols[0] in line).get(symbols[0], evidence)
    if match.any:
        if not (found := search(match.any, failure)):
            return None
        captured |= _groups_of(found)
        evidence = found.string
    for pattern in match.all:
        if not (found := search([pattern], failure)):
            return None
        captured |= _groups_of(found)
    if search(match.none, failure):
        return None
    return Suspicion(remedy, failure, evidence.strip(), captured, symbols)


def search(patterns: Iterable[str], failure: Failure) -> re.Match[str] | None:
    """The first line that the first matching pattern matches."""
    for pattern in patterns:
        texts = [text for text in required_texts(pattern) if text in failure.text]
        for line in failure.lines if texts else ():
            found = compiled(pattern).search(line) if any(text in line for text in texts) else None
            # A traceback quotes the call of fail() above its message, with no values filled in.
            if found and not _is_unfilled(found):
                return found
    return None


def _is_unfilled(found: re.Match[str]) -> bool:
    """The % may stand just before a group."""
    spans = (found.span(name) for name, value in found.groupdict().items() if value)
    return any(_UNFILLED.search(found.string[max(start - 1, 0) : end]) for start, end in spans)


def hints_of(match: Match) -> set[str]:
    """A failure that holds none of these texts cannot match."""
    for patterns in (match.any, *([pattern] for pattern in match.all)):
        texts = {text for pattern in patterns for text in required_texts(pattern)}
        if texts and "" not in texts:
            return texts
    return set(SYMBOL_HINTS) if match.symbols or match.typical_symbols else {""}


def case_by_text(remedy: Remedy, failure: Failure) -> tuple[Case, dict[str, str]]:
    """The first case whose conditions hold, with what its pattern captured. Those without any are for checks."""
    for case in remedy.cases.values():
        if (not case.when and not case.owners) or (case.owners and failure.owner.kind not in case.owners):
            continue
        if not case.when:
            return case, {}
        if found := search(case.when, failure):
            return case, _groups_of(found)
    return Case(), {}


def ruled_out_by(match: Match, failure: Failure, exit_code: int | None, follows_error: bool) -> str:
    """The key of a condition that does not hold, whatever the text says. A saved log has no exit code."""
    is_live = exit_code is not None
    if match.where is (Where.LOG if is_live else Where.LIVE):
        return "where"
    if exit_code is not None and not holds_for_exit_code(match, exit_code):
        return "exit_codes"
    kind = Kind.ERROR if failure.kind is Kind.PLAIN else failure.kind
    # A pasted fragment may have lost the header that told its kind.
    is_kind_known = is_live or kind in (Kind.WARNING, Kind.TEST) or match.kinds == (Kind.TEST,)
    is_tools_output = kind.is_action and not any(other.is_action for other in match.kinds)
    if kind not in match.kinds and (is_kind_known or is_tools_output):
        return "kinds"
    if match.owners and failure.owner.kind not in match.owners:
        return "owners"
    return "first_error_only" if match.first_error_only and follows_error else ""


def holds_for_exit_code(match: Match, exit_code: int) -> bool:
    return exit_code in match.exit_codes if match.exit_codes else exit_code not in (0, TESTS_FAILED)


def holds_for_version(match: Match, major: int) -> bool:
    return match.min_bazel <= major <= (match.max_bazel or major)


def hints_after_success(remedies: Iterable[Remedy]) -> set[str]:
    """The output of a command that exited 0 is worth a look only if it holds one of these."""
    return {hint for remedy in remedies if holds_for_exit_code(remedy.match, 0) for hint in hints_of(remedy.match)}


def _groups_of(found: re.Match[str]) -> dict[str, str]:
    return {name: value[:_LONGEST_CAPTURE] for name, value in found.groupdict().items() if value}
