"""Puts an attempt's output through the parser, the catalogue and the probes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

import psutil

from bazelw.bazel import launchers
from bazelw.diagnose import catalogue
from bazelw.diagnose.engine import Engine
from bazelw.diagnose.findings import Diagnosis, Failure
from bazelw.diagnose.readers import Case
from bazelw.diagnose.remedy import Remedy
from bazelw.parse import parser
from bazelw.probes import output_base, tree
from bazelw.probes.registry import PROBES
from bazelw.probes.scene import Scene
from bazelw.repair import consent
from bazelw.repair.session import BUILD_FAILED, Attempt, Session


def load_catalogue(session: Session) -> list[Remedy]:
    """A team's own come first, since they know best."""
    return [*session.settings.own_remedies.values(), *catalogue.load()]


def scene_of(session: Session, attempt: Attempt, is_running: bool = False) -> Scene:
    history = Counter(remedy_id for earlier in session.attempts for remedy_id in earlier.applied)
    defaults = session.settings.default_targets
    return Scene(attempt.invocation, session.given, session.bazel, attempt.started, defaults, history, is_running)


def failures_in(scene: Scene, output: bytes) -> list[Failure]:
    failures = parser.parse(output)
    if scene.bazel.pin and launchers.is_installer_script(scene.bazel.path) and not output.strip():
        # That script prints its complaint on stdout, where we do not look.
        failures.append(
            Failure("error", f"ERROR: this project requires Bazel {scene.bazel.pin.label} (specified in its pin)")
        )
    return [tree.with_target(scene, failure) for failure in output_base.genuine(scene, failures)]


def diagnose(
    session: Session, scene: Scene, failures: Sequence[Failure], exit_code: int, remedies: Sequence[Remedy]
) -> list[Diagnosis]:
    case = Case(scene.invocation, exit_code, scene.version)
    engine = Engine(remedies, consent.levels(session), case, lambda one: PROBES[one.remedy.probe](scene, one))
    return engine.diagnose(failure for failure in failures if failure.lines)


def keeps_going(session: Session, attempt: Attempt) -> bool:
    """Without --keep_going Bazel stops by itself at once."""
    return scene_of(session, attempt).options.is_on("keep_going")


def is_doomed(session: Session, attempt: Attempt, output: bytes) -> bool:
    """Whether a fix is proved, from the disk, that would make Bazel do the remaining work over again."""
    scene = scene_of(session, attempt, is_running=True)
    if session.settings.mode == "ask" or not output_base.in_use(scene):
        return False
    # A team's patterns are left out, since only the main thread can put a time limit on them.
    remedies = [remedy for remedy in catalogue.load() if remedy.fix and remedy.fix.restarts]
    diagnoses = diagnose(session, scene, failures_in(scene, output), BUILD_FAILED, remedies)
    given = attempt.invocation.args
    return any(one.level == "auto" and not set(fix.flags) <= set(given) for one in diagnoses for fix in one.fixes)


def fails_on_purpose() -> bool:
    """Under Bazelisk's --migrate or --bisect the failure is the answer, and mending it would falsify that."""
    try:
        callers = [parent.cmdline() for parent in psutil.Process().parents()[:3]]
    except psutil.Error:
        return False
    return any(
        "bazel" in words[0] and words[1].startswith(("--migrate", "--bisect=")) for words in callers if words[1:]
    )
