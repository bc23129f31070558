"""A Bazel command: find Bazel, add what is remembered, then watch it or get out of its way."""

from __future__ import annotations

import os

from bazelw.bazel import workspace
from bazelw.bazel.invocation import ANSWERING, BUILDING, COMMANDS, FETCHING, Invocation
from bazelw.bazel.locate import Bazel, NoBazelError, Search
from bazelw.config import location
from bazelw.config.options import Options
from bazelw.repair import last_good
from bazelw.repair.run import Run
from bazelw.start import crossing, handover, hints, signal
from bazelw.start.channel import is_discarded, standard_streams_are_open
from bazelw.start.runner import Runner
from bazelw.start.signals import Interrupted
from bazelw.system import environ, files
from bazelw.system.words import nearest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bazelw.repair.store import Remembered

_WATCHED = BUILDING | FETCHING | ANSWERING
# Bazelisk's own: the first starts no Bazel, and the others fail builds on purpose.
_HANDED_OVER = ("--print_env", "--migrate", "--bisect")
_USUAL_MODES = ("", "auto", "fix", "strict")


def run(argv: list[str], can_help: bool, options: Options) -> NoReturn:
    try:
        bazel = Search(workspace.find_root(), argv).choose()
    except NoBazelError as error:
        crossing.refuse(error)
        handover.finish(error.exit_code)
    typed = invocation = Invocation.parse(argv)
    recalled: list[Remembered] = []
    runner = None
    try:
        if can_help and _is_ours_to_help(bazel, typed, options):
            if bazel.root and files.exists(environ.store_file(bazel.root)):
                recalled, invocation = crossing.recall(bazel, typed)
            if runner := _runner_for(bazel, invocation):
                runner.may_cut_short = not options.diff
    except Exception as error:
        crossing.report_crash("preparing the command", error)
    if not runner:
        handover.become(bazel.program, invocation.argv, bazel.environment())
    _finish(runner, _watch(runner, typed, invocation, recalled, options))


def _is_ours_to_help(bazel: Bazel, invocation: Invocation, options: Options) -> bool:
    if invocation.command is None or invocation.argv[0].startswith(_HANDED_OVER) or bazel.chain.is_watched:
        return False
    if options.fix or options.diff:
        return True
    if mode := location.mode_variable():
        return mode != "off"
    may_be_off = invocation.command in _WATCHED and any(map(location.may_turn_it_off, location.paths(bazel.root)))
    return not (may_be_off and crossing.is_off(bazel.root))


def _runner_for(bazel: Bazel, invocation: Invocation) -> Runner | None:
    if not _can_watch(invocation.command or ""):
        return None
    if invocation.command != "run":
        return Runner(bazel, None)
    from bazelw.start import run_script  # It reads the rc files, which no other good command does.

    return Runner(bazel, run_script.RunScript()) if run_script.can_split(bazel, invocation) else None


def _can_watch(command: str) -> bool:
    if command not in _WATCHED and (command in COMMANDS or not _is_mistyped(command)):
        return False
    if not standard_streams_are_open():
        return False
    return not (command in ANSWERING and is_discarded(2))  # As by a shell's completion, whose queries often fail.


def _is_mistyped(command: str) -> bool:
    """Any other unknown command may belong to a launcher behind us."""
    return not command.isascii() or nearest(command, COMMANDS) is not None


def _watch(
    runner: Runner, typed: Invocation, invocation: Invocation, recalled: list[Remembered], options: Options
) -> int:
    """Returns the exit code, or minus the signal to die by."""
    try:
        first = runner.start(typed, invocation)
        # The settings are read while Bazel starts, so that a typo in them is told before its output.
        team_hints = crossing.read_settings(runner.bazel.root) if _needs_settings(runner.bazel, typed) else []
        runner.wait()
        if runner.is_stopped or not _needs_a_look(first, team_hints):
            return first.status
        return crossing.repair(runner, recalled, options)
    except Interrupted:
        return -signal.SIGTERM


def _needs_settings(bazel: Bazel, typed: Invocation) -> bool:
    if typed.command in ANSWERING:
        return False  # It may well end before they are read.
    return bool(location.paths(bazel.root)) or location.mode_variable() not in _USUAL_MODES


def _needs_a_look(run: Run, team_hints: list[str]) -> bool:
    if run.typed.command in ANSWERING:
        return bool(run.status)
    # A flag can hide the warning that nothing was built.
    has_no_target = run.typed.command == "build" and not (run.typed.targets or run.typed.tail)
    return bool(run.status) or has_no_target or hints.are_in(run.capture.whole(), team_hints)


def _finish(runner: Runner, status: int) -> NoReturn:
    status = runner.status_after_signal(status)
    _forget_last_failure(runner, status)
    is_reported = _is_to_be_reported(runner.runs, status)
    if is_reported or (status and any(run.is_final for run in runner.runs)):
        crossing.publish(runner.runs, status, runner.bazel.root, is_reported)
    if status == 0 and not environ.in_ci():
        _note_good_build(runner.bazel, runner.runs[-1])
    runner.finish(status)


def _note_good_build(bazel: Bazel, run: Run) -> None:
    if not bazel.root or run.typed.command not in BUILDING:
        return
    try:
        build = last_good.GoodBuild.of(bazel.root, run.typed, run.started)
        if not last_good.renew(bazel.root, bazel, run.typed, build) and last_good.can_be_saved():
            crossing.record_setup(bazel.root, bazel, run.typed, build)
    except OSError:
        pass  # A later failure then goes without its `changed` row.
    except Exception as error:
        crossing.report_crash("the record of a good build", error)


def _forget_last_failure(runner: Runner, status: int) -> None:
    """A command that was stopped, or a good query, says nothing of the build that failed."""
    if not (runner.bazel.root and runner.runs) or runner.is_stopped:
        return
    if status or runner.runs[0].typed.command not in ANSWERING:
        try:
            os.unlink(environ.last_failure_file(runner.bazel.root))
        except OSError:
            pass


def _is_to_be_reported(runs: list[Run], status: int) -> bool:
    has_diagnosis = any(run.diagnoses for run in runs)
    if runs and runs[0].typed.command in ANSWERING and not has_diagnosis:
        return False  # A job's `bazel info` must not replace the report of its build.
    is_on_github = os.environ.get("GITHUB_ACTIONS") == "true"
    return bool(os.environ.get("BAZELW_REPORT")) or (is_on_github and (has_diagnosis or status != 0))
