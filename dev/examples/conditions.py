"""Whether a remedy's examples would notice the loss of any one of its patterns or conditions."""

import dataclasses
import io
import itertools
from collections.abc import Iterator, Sequence

from msgspec import structs

from bazelw.catalogue import builtin
from bazelw.cli.explain import parse_command
from bazelw.diagnose import matching, saved_log
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind
from bazelw.model.label import Repo
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.remedy import Match, Remedy, Tier, Where
from bazelw.parse import ownership, parser
from dev.examples.builds import Examples, Variation

_CONDITIONS = ("kinds", "exit_codes", "min_bazel", "max_bazel", "where", "first_error_only", "owners", "tier")
_EXIT_CODES = (None, 1, 2, 3, 0, 4, 9, 32, 33, 34, 36, 37, 38, 39, 45, 48)


def failures_in(log: str) -> list[Failure]:
    messages = parser.parse(log.encode(), is_saved_log=True)
    return [ownership.attributed(message) for message in messages if isinstance(message, Failure)]


def diagnosed(log: str, remedies: Sequence[Remedy], command: str = "") -> list[Diagnosis]:
    return saved_log.diagnose_log(io.BytesIO(log.encode()), remedies, {}, parse_command(command))


def fires(remedy: Remedy, log: str, command: str = "") -> bool:
    """In a saved log, beside the whole catalogue. One that only a live check can decide is judged by its patterns."""
    if remedy.match.where is Where.LIVE:
        return any(matching.suspect(remedy, failure, is_live=True) for failure in failures_in(log))
    remedies = [remedy if other.id == remedy.id else other for other in builtin.load()]
    return any(diagnosis.id == remedy.id for diagnosis in diagnosed(log, remedies, command))


def holds(remedy: Remedy, failure: Failure, variation: Variation) -> bool:
    """Whether the remedy would get its say on the failure, so varied."""
    owner = Owner(variation.owner, Repo("other")) if variation.owner else failure.owner
    failure = dataclasses.replace(failure, kind=variation.kind or failure.kind, owner=owner)
    if variation.beside:
        return not _by_id(variation.beside).tier.comes_before(remedy.tier)
    if variation.bazel and not matching.holds_for_version(remedy.match, variation.bazel):
        return False
    return not matching.ruled_out_by(remedy.match, failure, variation.exit_code, variation.after_error)


def gaps(remedy: Remedy, examples: Examples) -> Iterator[str]:
    """All that its examples fail to show."""
    answered = [build for build in examples.builds if f"[{remedy.id}]" in build.answer]
    if not any(build.origin != "scripted" for build in answered):
        yield "it answers no recorded or reported build"
    if any(build.origin == "reported" and not build.source.startswith("https://") for build in examples.builds):
        yield "a reported build has no https:// source"
    if not remedy.check and any(build.origin == "scripted" for build in examples.builds):
        yield "only a check needs a scripted build"
    if not examples.no_match:
        yield "it has no no_match"
    yield from (f"it does not fire on: {log}" for log in examples.match if not fires(remedy, log, examples.command))
    yield from (f"it fires on: {log}" for log in examples.no_match if fires(remedy, log, examples.command))
    yield from _untested_patterns(remedy, examples)
    if not (failure := _own_failure(remedy, examples)):
        yield "it matches none of its examples"
        return
    yield from (f"it holds for {each}" for each in examples.near_misses if holds(remedy, failure, each))
    yield from (f"it does not hold for {each}" for each in examples.near_matches if not holds(remedy, failure, each))
    yield from (f"no example depends on its {key}" for key in _untested_conditions(remedy, examples, failure))


def complete(remedy: Remedy, examples: Examples) -> None:
    """Adds the simplest variation for each condition that has none, and drops those that are stale."""
    if not (failure := _own_failure(remedy, examples)):
        return
    known = {"", *(other.id for other in builtin.load())}
    examples.near_misses = [e for e in examples.near_misses if e.beside in known and not holds(remedy, failure, e)]
    examples.near_matches = [e for e in examples.near_matches if e.beside in known and holds(remedy, failure, e)]
    for key in list(_untested_conditions(remedy, examples, failure)):
        if telling := next((each for each in _variations(remedy, key) if _tells(remedy, key, failure, each)), None):
            (examples.near_matches if holds(remedy, failure, telling) else examples.near_misses).append(telling)


def _logs(examples: Examples) -> list[str]:
    """With the files that a failed test wrote."""
    of_tests = (text for build in examples.builds for name, text in build.output_base.items() if name.endswith(".log"))
    return [*examples.match, *(build.log for build in examples.builds), *of_tests]


def _own_failure(remedy: Remedy, examples: Examples) -> Failure | None:
    failures = (failure for log in _logs(examples) for failure in failures_in(log))
    return next((failure for failure in failures if matching.suspect(remedy, failure, is_live=False)), None)


def _untested_patterns(remedy: Remedy, examples: Examples) -> Iterator[str]:
    failures = [failure for log in _logs(examples) for failure in failures_in(log)]
    own = [failure for failure in failures if matching.suspect(remedy, failure, is_live=False)]
    for pattern in (*remedy.match.any, *(pattern for case in remedy.cases.values() for pattern in case.when)):
        if not any(matching.search([pattern], failure) for failure in own):
            yield f"no example matches {pattern}"
    for key in ("all", "none"):
        # Without one that fills a placeholder, the answer would change.
        for pattern in (pattern for pattern in getattr(remedy.match, key) if "(?P<" not in pattern):
            others = tuple(other for other in getattr(remedy.match, key) if other != pattern)
            if not any(fires(_with(remedy, key, others), log, examples.command) for log in examples.no_match):
                yield f"no no_match would fire without the {key} pattern {pattern}"


def _untested_conditions(remedy: Remedy, examples: Examples, failure: Failure) -> Iterator[str]:
    variations = [*examples.near_misses, *examples.near_matches]
    for key in _CONDITIONS:
        is_set = getattr(remedy.match, key) != getattr(Match(), key)
        if is_set and not any(_tells(remedy, key, failure, variation) for variation in variations):
            yield key


def _tells(remedy: Remedy, key: str, failure: Failure, variation: Variation) -> bool:
    """Whether the outcome would be another without that key."""
    return holds(remedy, failure, variation) != holds(_with(remedy, key, getattr(Match(), key)), failure, variation)


def _variations(remedy: Remedy, key: str) -> Iterator[Variation]:
    if key == "tier":
        wanted = Tier.FIRST if remedy.tier is Tier.FIRST else Tier.SPECIFIC
        rivals = sorted(builtin.load(), key=lambda other: other.theme != remedy.theme)
        yield from (Variation(beside=other.id) for other in rivals if other.tier is wanted and other.id != remedy.id)
        return
    majors = [remedy.match.min_bazel - 1 if key == "min_bazel" else remedy.match.max_bazel + 1]
    for owner, exit_code, kind in itertools.product([None, *OwnerKind], _EXIT_CODES, [None, *Kind]):
        yield Variation(kind, exit_code, majors[0] if key.endswith("bazel") else None, owner, key == "first_error_only")


def _with(remedy: Remedy, key: str, value: object) -> Remedy:
    return structs.replace(remedy, match=structs.replace(remedy.match, **{key: value}))


def _by_id(remedy_id: str) -> Remedy:
    return next(remedy for remedy in builtin.load() if remedy.id == remedy_id)
