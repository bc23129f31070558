"""From failures to diagnoses: match each remedy, and let its check have its say."""

from __future__ import annotations

import importlib
from collections import Counter
from collections.abc import Mapping, Sequence

from bazelw.catalogue import matching, ranking
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.conclusion import conclude
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Check, Source
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, with_consequences
from bazelw.model.mode import Permission
from bazelw.model.remedy import Remedy, Where
from bazelw.system import crash, log
from bazelw.system.deadline import time_limit

_MOST_CHECKS_OF_A_REMEDY = 8
# Each further edit that is found now saves a build.
_MOST_EDITS_OF_A_REMEDY = 200
_TEAM_PATTERN_SECONDS = 1.0
_CHECK_SECONDS = 120.0


def check_of(remedy: Remedy) -> Check:
    check: Check = getattr(importlib.import_module(f"bazelw.checks.{remedy.theme}"), remedy.check)
    return check


def diagnose(build: Build, remedies: Sequence[Remedy], permissions: Mapping[str, Permission]) -> list[Diagnosis]:
    engine = Engine(remedies, permissions, build)
    found = [
        diagnosis
        for failure in dict.fromkeys(with_consequences(build.failures))
        for diagnosis in engine.examine(failure)
    ]
    ranked = ranking.rank(found)
    for remedy_id in sorted({diagnosis.id for diagnosis in found} - {diagnosis.id for diagnosis in ranked}):
        log.debug(f"{remedy_id}: yields to another remedy")
    return ranked


class Engine:
    """Takes the failures of one source in order."""

    def __init__(self, remedies: Sequence[Remedy], permissions: Mapping[str, Permission], source: Source) -> None:
        self._permissions, self._source, self._is_live = permissions, source, isinstance(source, Build)
        self._hints = [(hint, remedy) for remedy in remedies for hint in matching.hints_of(remedy.match)]
        self._checks: Counter[str] = Counter()
        self._edits: Counter[str] = Counter()
        self._asked: set[object] = set()
        # The remedies that matched every error so far; None before the first.
        self._matched_all_errors: set[str] | None = None

    def start_command(self) -> None:
        self._matched_all_errors = None
        self._checks.clear()
        self._asked.clear()

    def examine(self, failure: Failure) -> list[Diagnosis]:
        found: list[Diagnosis] = []
        matched, text = set(), failure.text
        for remedy in {remedy.id: remedy for hint, remedy in self._hints if hint in text}.values():
            try:
                if suspicion := self._suspect(remedy, failure):
                    matched.add(remedy.id)
                    found += filter(None, [self._check(suspicion)])
            except Exception as error:
                self._hints = [(hint, other) for hint, other in self._hints if other is not remedy]
                crash.report(f"the remedy {remedy.id}", error)
        if failure.kind.is_error:
            earlier = self._matched_all_errors
            self._matched_all_errors = matched if earlier is None else earlier & matched
        return found

    def _suspect(self, remedy: Remedy, failure: Failure) -> Suspicion | None:
        if reason := self._reason_to_skip(remedy, failure):
            log.debug(f"{remedy.id}: skipped, since {reason}")
            return None
        if remedy.source:
            with time_limit(_TEAM_PATTERN_SECONDS):
                suspicion = matching.suspect(remedy, failure, is_live=False)
        else:
            suspicion = matching.suspect(remedy, failure, self._is_live)
        if not suspicion:
            if failure.symbols or remedy.match.any:
                log.debug(f"{remedy.id}: its patterns do not match: {failure.lines[0][:100]}")
            return None
        # Finding out the version may take a call of Bazel, so it comes last.
        version = self._source.version if remedy.match.min_bazel or remedy.match.max_bazel else ()
        if version and not matching.holds_for_version(remedy.match, version[0]):
            log.debug(f"{remedy.id}: skipped, since it is not for Bazel {version[0]}")
            return None
        return suspicion

    def _reason_to_skip(self, remedy: Remedy, failure: Failure) -> str:
        match, source = remedy.match, self._source
        if self._permissions.get(remedy.id) is Permission.OFF:
            return "the settings turn it off"
        if match.where is (Where.LOG if self._is_live else Where.LIVE):
            return f"it has where = {match.where.value}"
        if isinstance(source, Build) and not matching.holds_for_exit_code(match, source.exit_code):
            return f"it is not for exit code {source.exit_code}"
        kind = Kind.ERROR if failure.kind is Kind.PLAIN else failure.kind
        # A pasted fragment may have lost the header that told its kind.
        is_kind_known = self._is_live or kind in (Kind.WARNING, Kind.TEST)
        is_tools_output = kind.is_action and not any(other.is_action for other in match.kinds)
        if kind not in match.kinds and (is_kind_known or is_tools_output):
            return f"it is not for the kind {kind.value}"
        if (
            match.first_error_only
            and self._matched_all_errors is not None
            and remedy.id not in self._matched_all_errors
        ):
            return "another error came first"
        if self._checks[remedy.id] >= _MOST_CHECKS_OF_A_REMEDY:
            return f"it has been checked {_MOST_CHECKS_OF_A_REMEDY} times"
        return ""

    def _check(self, suspicion: Suspicion) -> Diagnosis | None:
        remedy, failure = suspicion.remedy, suspicion.failure
        place = (failure.target, failure.for_tool, failure.location, failure.traceback)
        question = (remedy.id, failure.kind, place, suspicion.symbols, suspicion.evidence)
        if self._is_live and question in self._asked:
            return None
        finding: Finding | None = Finding()
        if remedy.check:
            with time_limit(_CHECK_SECONDS):
                finding = check_of(remedy)(suspicion, self._source)
        if self._is_live:
            self._asked.add(question)
        if finding and finding.fix and finding.fix.edits and self._edits[remedy.id] < _MOST_EDITS_OF_A_REMEDY:
            self._edits[remedy.id] += 1
        elif self._is_live or finding:  # A check of a saved log costs little, so there only its findings count.
            self._checks[remedy.id] += 1
        log.debug(f"{remedy.id}: {'fires on' if finding else 'its check refutes'}: {suspicion.evidence[:200]}")
        return conclude(suspicion, finding, self._source, self._permissions.get(remedy.id)) if finding else None
