"""From failures to diagnoses: match each remedy, and let its check have its say."""

from __future__ import annotations

import contextlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from bazelw.bazel.batch import Postponed
from bazelw.diagnose import matching, ranking, registry
from bazelw.diagnose.conclusion import conclude
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, with_consequences
from bazelw.model.finding import InconclusiveError
from bazelw.model.mode import Permission
from bazelw.model.remedy import Remedy
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, Source
from bazelw.system import crash, log
from bazelw.system.deadline import time_limit

_MOST_CHECKS_OF_A_REMEDY = 8
# Each check of a failed action may run a compiler or an `aquery`, and only three messages of a remedy are shown.
_MOST_CHECKS_OF_ACTIONS = 3
# By whether edits are asked for. Then each further one saves a build; otherwise they are for the report.
MOST_EDITS = {True: 300, False: 40}
_TEAM_PATTERN_SECONDS = 1.0
_CHECK_SECONDS = 120.0

_Outcome = Diagnosis | Suspicion | None


def diagnose(build: Build, remedies: Sequence[Remedy], permissions: Mapping[str, Permission]) -> list[Diagnosis]:
    engine = Engine(remedies, permissions, build)
    outcomes = [
        outcome for failure in dict.fromkeys(with_consequences(build.failures)) for outcome in engine.start(failure)
    ]
    while any(isinstance(outcome, Suspicion) for outcome in outcomes):
        try:
            build.client.batch.answer()
        except Exception as error:
            crash.report("a question of the checks", error)
        outcomes = [engine.check(outcome) if isinstance(outcome, Suspicion) else outcome for outcome in outcomes]
    found = [outcome for outcome in outcomes if isinstance(outcome, Diagnosis)]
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
        """For a saved log, whose checks ask nothing."""
        return [outcome for outcome in self.start(failure) if isinstance(outcome, Diagnosis)]

    def start(self, failure: Failure) -> list[_Outcome]:
        found: list[_Outcome] = []
        matched, text = set(), failure.text
        for remedy in {remedy.id: remedy for hint, remedy in self._hints if hint in text}.values():
            with self._dropping_if_it_crashes(remedy):
                if suspicion := self._suspect(remedy, failure):
                    matched.add(remedy.id)
                    found.append(self._check_once(suspicion))
        if failure.kind.is_error:
            earlier = self._matched_all_errors
            self._matched_all_errors = matched if earlier is None else earlier & matched
        return found

    @contextlib.contextmanager
    def _dropping_if_it_crashes(self, remedy: Remedy) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._hints = [(hint, other) for hint, other in self._hints if other is not remedy]
            crash.report(f"the remedy {remedy.id}", error)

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
                log.debug(f"{remedy.id}: its patterns do not match: {failure.lines[0]}")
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
        follows_error = self._matched_all_errors is not None and remedy.id not in self._matched_all_errors
        exit_code = source.exit_code if isinstance(source, Build) else None
        if key := matching.ruled_out_by(match, failure, exit_code, follows_error):
            return f"its {key} does not hold"
        is_costly = self._is_live and failure.kind.is_action and not remedy.fix_spec.level.is_edit
        if self._checks[remedy.id] >= (_MOST_CHECKS_OF_ACTIONS if is_costly else _MOST_CHECKS_OF_A_REMEDY):
            return f"it has been checked {self._checks[remedy.id]} times"
        if isinstance(source, Build) and self._edits[remedy.id] >= MOST_EDITS[source.wants_edits]:
            return f"it has been checked for {self._edits[remedy.id]} edits"
        return ""

    def _check_once(self, suspicion: Suspicion) -> _Outcome:
        remedy, failure = suspicion.remedy, suspicion.failure
        place = (failure.target, failure.for_tool, failure.location, failure.traceback)
        question = (remedy.id, failure.kind, place, suspicion.symbols, suspicion.evidence)
        if self._is_live:
            if question in self._asked:
                return None
            self._asked.add(question)
        outcome = self.check(suspicion)
        may_edit = isinstance(outcome, Suspicion) and remedy.fix_spec.level.is_edit
        if may_edit or (isinstance(outcome, Diagnosis) and any(fix.edits for fix in outcome.fixes)):
            self._edits[remedy.id] += 1
        elif self._is_live or outcome:  # A check of a saved log costs little, so there only its findings count.
            self._checks[remedy.id] += 1
        return outcome

    def check(self, suspicion: Suspicion) -> _Outcome:
        """Gives the suspicion back if its check waits for an answer of Bazel's."""
        remedy = suspicion.remedy
        with self._dropping_if_it_crashes(remedy):
            try:
                with time_limit(self._seconds_for_a_check), self._gathering(suspicion):
                    finding = registry.check_of(remedy, self._is_live)(suspicion, self._source)
            except Postponed:
                return suspicion
            except InconclusiveError as error:
                finding = error.finding
            log.debug(f"{remedy.id}: {'fires on' if finding else 'its check refutes'}: {suspicion.evidence}")
            return conclude(suspicion, finding, self._source, self._permissions.get(remedy.id)) if finding else None
        return None

    @property
    def _seconds_for_a_check(self) -> float:
        wants_edits = isinstance(self._source, Build) and self._source.wants_edits
        return _CHECK_SECONDS * (10 if wants_edits else 1)

    def _gathering(self, suspicion: Suspicion) -> contextlib.AbstractContextManager[None]:
        """A check that waits starts over, which one that has run a compiler should not."""
        may_run_compiler = suspicion.failure.kind.is_action and not suspicion.remedy.fix_spec.level.is_edit
        if isinstance(self._source, Build) and not may_run_compiler:
            return self._source.client.batch.gathering()
        return contextlib.nullcontext()
