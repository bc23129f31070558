"""Calls the rest of bazelw, whose imports take longer than all that a good build may cost, only when it is needed.

So each function here imports what it needs. A bug behind one costs a warning, never the build.
"""

from __future__ import annotations

import os

from bazelw.system import notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bazelw.bazel.invocation import Invocation
    from bazelw.bazel.locate import Bazel, NoBazelError
    from bazelw.config.options import OwnOptions
    from bazelw.repair.attempts import Relay
    from bazelw.repair.run import Run
    from bazelw.state.last_good import GoodBuild
    from bazelw.state.store import Remembered


def report_crash(step: str, error: Exception) -> None:
    from bazelw.system import crash

    crash.report(step, error)


def guard_secrets(typed: Invocation, root: str | None) -> None:
    """They are looked for only when there is something to say."""

    def find() -> tuple[notice.Mask, notice.Mask]:
        from bazelw.report import secrets

        return secrets.masks_for(typed, root)

    notice.use_masks(find)


def refuse(error: NoBazelError) -> None:
    from bazelw.report import blocks

    blocks.show(blocks.Block(str(error), error.rows))
    if os.environ.get("BAZELW_REPORT"):
        publish([], error.exit_code, None)


def is_off(root: str | None) -> bool:
    from bazelw.config import settings
    from bazelw.model.mode import Mode

    return settings.in_force(root).mode is Mode.OFF


def recall(bazel: Bazel, typed: Invocation) -> tuple[list[Remembered], Invocation]:
    from bazelw.repair import recall

    recalled = recall.recall(bazel, typed)
    return recalled, recall.applied_to(typed, recalled)


def read_settings(root: str | None) -> list[str]:
    """Warns of their mistakes, and returns what the team's remedies look for after a success."""
    try:
        from bazelw.config import settings
        from bazelw.diagnose import matching

        return sorted(matching.hints_after_success(settings.in_force(root).own_remedies.values()))
    except Exception as error:
        report_crash("reading the settings", error)
        return []


def catalogue_hints() -> list[str]:
    try:
        from bazelw.catalogue import builtin
        from bazelw.diagnose import matching

        return sorted(matching.hints_after_success(builtin.load()))
    except Exception as error:
        report_crash("loading the catalogue", error)
        return []


def may_cut_short(bazel: Bazel, run: Run) -> bool:
    from bazelw.repair import live

    live.load_checks()
    return live.may_cut_short(bazel, run)


def is_doomed(bazel: Bazel, run: Run, output: bytes) -> bool:
    from bazelw.repair import live

    return live.is_doomed(bazel, run, output)


def name_lock_holder(root: str | None, run: Run) -> bool:
    """False if it is too early to tell."""
    try:
        from bazelw.repair import live

        return live.name_lock_holder(root, run)
    except Exception as error:
        report_crash("the look at the lock", error)
        return True


def repair(runner: Relay, recalled: list[Remembered], options: OwnOptions) -> int:
    try:
        from bazelw.repair import loop

        return loop.repair(runner, recalled, options)
    except Exception as error:
        report_crash("the diagnosis", error)
        return runner.runs[0].exit_code


def record_setup(root: str, bazel: Bazel, typed: Invocation, build: GoodBuild) -> None:
    from bazelw.state import setup

    setup.record(root, bazel, typed, build)


def publish(runs: list[Run], status: int, root: str | None, is_reported: bool = True) -> None:
    try:
        from bazelw.repair import publishing

        publishing.publish(runs, status, root, is_reported)
    except Exception as error:
        report_crash("the report", error)
