"""A Bazel command: find Bazel, add what is remembered, then watch it or get out of its way."""

from __future__ import annotations

import os

from bazelw.bazel import workspace
from bazelw.bazel.invocation import BUILDING, COMMANDS, Invocation
from bazelw.bazel.locate import Bazel, NoBazelError, Search
from bazelw.config import settings
from bazelw.start import handover
from bazelw.system import environ, files, notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bazelw.repair.session import Session
    from bazelw.repair.store import Remembered

_WATCHED = BUILDING | {"fetch", "sync"}
# Bazelisk's own: the first starts no Bazel, and the others fail builds on purpose.
_HANDED_OVER = ("--print_env", "--migrate", "--bisect")


def run(argv: list[str], can_help: bool) -> NoReturn:
    try:
        bazel, invocation, session = _decide(argv, can_help)
    except NoBazelError as error:
        _refuse(error)
    if not session:
        handover.become(bazel.program, invocation.argv, bazel.environment())
    session.run(invocation)


def _decide(argv: list[str], can_help: bool) -> tuple[Bazel, Invocation, Session | None]:
    bazel = Search(workspace.find_root(), argv).choose()
    given = invocation = Invocation.parse(argv)
    session = None
    try:
        if can_help and _is_ours_to_help(bazel, given):
            recalled, invocation = _with_remembered(bazel, given)
            session = _session(bazel, given, recalled) if _can_watch(bazel, invocation) else None
    except Exception as error:
        from bazelw.system import crash

        crash.report("preparing the command", error)
    return bazel, invocation, session


def _with_remembered(bazel: Bazel, given: Invocation) -> tuple[list[Remembered], Invocation]:
    if not bazel.root or not files.exists(environ.store_file(bazel.root)):
        return [], given
    from bazelw.repair import recall

    recalled = recall.recall(bazel, given)
    return recalled, recall.applied_to(given, recalled)


def _is_ours_to_help(bazel: Bazel, invocation: Invocation) -> bool:
    if invocation.command is None or invocation.argv[0].startswith(_HANDED_OVER) or bazel.chain.is_watched:
        return False
    if mode := settings.mode_variable():
        return mode != "off"
    is_watched = invocation.command in _WATCHED
    return not (is_watched and settings.may_be_off(bazel.root) and settings.in_force(bazel.root).mode == "off")


def _can_watch(bazel: Bazel, invocation: Invocation) -> bool:
    command = invocation.command or ""
    if command not in _WATCHED and (command in COMMANDS or not _is_mistyped(command)):
        return False
    from bazelw.start.channel import standard_streams_are_open

    return standard_streams_are_open() and (command != "run" or _can_split_run(bazel, invocation))


def _is_mistyped(command: str) -> bool:
    """Any other unknown command may belong to a launcher behind us."""
    from bazelw.system.words import nearest

    return not command.isascii() or nearest(command, COMMANDS) is not None


def _can_split_run(bazel: Bazel, invocation: Invocation) -> bool:
    from bazelw.start import run_script

    return run_script.can_split(bazel, invocation)


def _session(bazel: Bazel, given: Invocation, recalled: list[Remembered]) -> Session:
    from bazelw.repair.session import Session

    if given.command != "run":
        return Session(bazel, given, recalled, None)
    from bazelw.start.run_script import RunScript

    return Session(bazel, given, recalled, RunScript())


def _refuse(error: NoBazelError) -> NoReturn:
    from bazelw.report import as_json, blocks

    notice.write(blocks.plain(blocks.Block(str(error), error.rows)))
    if path := os.environ.get("BAZELW_REPORT"):
        as_json.write_report(path, error.exit_code, [])
    handover.finish(error.exit_code)
