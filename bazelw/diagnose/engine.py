"""From failures to diagnoses: match each remedy, let its reader and its probe have their say, give one per cause."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

from bazelw.diagnose.findings import ACTION_KINDS, Diagnosis, Failure, Finding, Fix, Suspicion
from bazelw.diagnose.matching import hints_of, suspect
from bazelw.diagnose.readers import READERS, Case
from bazelw.diagnose.remedy import Remedy, fill
from bazelw.system import crash
from bazelw.system.deadline import time_limit

Prober = Callable[[Suspicion], Finding | None]

_MOST_PROBES_OF_A_REMEDY = 8
_OWN_PATTERN_SECONDS = 1.0
_PROBE_SECONDS = 120.0


class Engine:
    """Without a `prober` it works from the text alone, and lists fixes that it cannot prove."""

    def __init__(
        self, remedies: Sequence[Remedy], levels: Mapping[str, str], case: Case, prober: Prober | None
    ) -> None:
        self._levels, self._case, self._prober = levels, case, prober
        self._hints = [(hint, remedy) for remedy in filter(self._is_relevant, remedies) for hint in hints_of(remedy)]
        self._probed: Counter[str] = Counter()
        self._tried: set[object] = set()

    def diagnose(self, failures: Iterable[Failure]) -> list[Diagnosis]:
        found: dict[tuple[str, bool], Diagnosis] = {}
        is_first = True
        for failure in dict.fromkeys(failures):
            for diagnosis in self.examine(failure, is_first, lambda one, side: (one.id, side) in found):
                found[diagnosis.id, failure.for_tool] = diagnosis
            is_first = is_first and not is_error(failure)
        return settle(found.values())

    def examine(self, failure: Failure, is_first: bool, is_known: Callable[[Remedy, bool], bool]) -> list[Diagnosis]:
        found, text = [], failure.text
        for remedy in {remedy.id: remedy for hint, remedy in self._hints if hint in text}.values():
            if not self._concerns(remedy, failure, is_first) or is_known(remedy, failure.for_tool):
                continue
            try:
                if diagnosis := self._try(remedy, failure):
                    found.append(diagnosis)
            except Exception as error:
                self._hints = [(hint, other) for hint, other in self._hints if other is not remedy]
                crash.report(f"the remedy {remedy.id}", error)
        return found

    def _is_relevant(self, remedy: Remedy) -> bool:
        match, exit_code = remedy.match, self._case.exit_code
        if self._levels.get(remedy.id) == "off" or match.where == ("log" if self._prober else "live"):
            return False
        return exit_code is None or (exit_code in match.exit_codes if match.exit_codes else exit_code != 0)

    def _concerns(self, remedy: Remedy, failure: Failure, is_first: bool) -> bool:
        if remedy.match.first_error_only and not is_first:
            return False
        if self._prober or failure.kind == "warning":
            return failure.kind.replace("loose", "error") in remedy.match.kinds
        return True  # A pasted fragment may have lost the header that told its kind.

    def _try(self, remedy: Remedy, failure: Failure) -> Diagnosis | None:
        if remedy.source:
            with time_limit(_OWN_PATTERN_SECONDS):
                suspicion = suspect(remedy, failure, can_probe=False)
        else:
            suspicion = suspect(remedy, failure, can_probe=bool(self._prober))
        if not suspicion or not self._holds_for_version(remedy):
            return None
        if remedy.reader:
            if (facts := READERS[remedy.reader](suspicion, self._case)) is None:
                return None
            suspicion = dataclasses.replace(suspicion, facts=suspicion.facts | facts)
        finding = self._probe(self._prober, suspicion) if self._prober and remedy.probe else _unprobed(suspicion)
        return self._conclude(suspicion, finding) if finding else None

    def _holds_for_version(self, remedy: Remedy) -> bool:
        lowest, highest = remedy.match.min_bazel, remedy.match.max_bazel
        version = self._case.version() if lowest or highest else ()
        return not version or lowest <= version[0] <= (highest or version[0])

    def _probe(self, prober: Prober, suspicion: Suspicion) -> Finding | None:
        remedy_id, failure = suspicion.remedy.id, suspicion.failure
        question = (remedy_id, failure.for_tool, suspicion.symbols or suspicion.evidence)
        if question in self._tried or self._probed[remedy_id] >= _MOST_PROBES_OF_A_REMEDY:
            return None
        self._tried.add(question)
        self._probed[remedy_id] += 1
        with time_limit(_PROBE_SECONDS):
            return prober(suspicion)

    def _conclude(self, suspicion: Suspicion, finding: Finding) -> Diagnosis:
        remedy, failure, facts = suspicion.remedy, suspicion.failure, suspicion.facts | finding.facts
        level = remedy.fix.level if remedy.fix else "advice"
        if finding.fix and finding.fix.is_guess:
            level = "ask"
        return Diagnosis(
            remedy=remedy,
            failure=failure,
            title=fill(remedy.title, facts),
            cause=fill(remedy.cause, facts),
            evidence=suspicion.evidence,
            advice=tuple(finding.advice or filter(None, (fill(line, facts) for line in remedy.advice))),
            facts=facts,
            finding=finding,
            fixes=(finding.fix,) if finding.fix else (),
            level=self._levels.get(remedy.id, level),
            place=finding.place or (failure.path, failure.line),
        )


def is_error(failure: Failure) -> bool:
    return failure.kind == "error" or failure.kind in ACTION_KINDS


def settle(diagnoses: Iterable[Diagnosis]) -> list[Diagnosis]:
    """One for each remedy, with the fixes of both sides; and none that is the mere consequence of another."""
    merged: dict[str, Diagnosis] = {}
    for diagnosis in diagnoses:
        first = merged.setdefault(diagnosis.id, diagnosis)
        fixes = {str(fix): fix for fix in (*first.fixes, *diagnosis.fixes)}
        merged[diagnosis.id] = dataclasses.replace(first if first.fixes else diagnosis, fixes=tuple(fixes.values()))
    return [one for one in merged.values() if merged.keys().isdisjoint(one.remedy.match.yields_to)]


def _unprobed(suspicion: Suspicion) -> Finding:
    spec, facts = suspicion.remedy.fix, suspicion.facts
    if not spec:
        return Finding()
    side = {"host_": "host_" if suspicion.failure.for_tool else ""}  # Never a fact that the text chose.
    flags = tuple(fill(flag, side) for flag in spec.flags)
    return Finding(fix=Fix(fill(spec.summary, facts), flags, spec.startup))
