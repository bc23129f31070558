"""What bazelw says about an edit: the patch, the command that applies it, and the files that changed."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from bazelw.model.change import Fix, Level, RunBazel
from bazelw.report import patch
from bazelw.report.blocks import COMMAND, SNIPPET, Block, Row, Tone, labelled
from bazelw.system.masking import mask
from bazelw.system.words import listing

_MOST_FILES_IN_SHORT = 4
_MOST_FILES = 20
_MOST_LINES = 300
_LONGEST_LINE = 200
_LONGEST_COMMAND = 1000


def patch_in_short(fixes: Sequence[Fix], root: str) -> list[Row]:
    outline = patch.outline([edit for fix in fixes for edit in fix.edits], root)
    lines = []
    if outline.paths:
        lines.append(f"{listing(outline.paths, _MOST_FILES_IN_SHORT)} (+{outline.added} -{outline.removed})")
        lines += [SNIPPET + mask(line)[:_LONGEST_LINE] for line in outline.lines]
    return labelled("patch", [*lines, *_bazel_commands(fixes, root)])


def whole_patch(fixes: Sequence[Fix], root: str) -> list[Row]:
    diff = patch.unified([edit for fix in fixes for edit in fix.edits], root).decode(errors="replace").splitlines()
    lines = [SNIPPET + mask(line) for line in diff[:_MOST_LINES]]
    if len(diff) > _MOST_LINES:
        lines.append(f"and {len(diff) - _MOST_LINES} more lines, which bazelw --diff prints")
    return labelled("patch", [*lines, *_bazel_commands(fixes, root)])


def _bazel_commands(fixes: Sequence[Fix], root: str) -> list[str]:
    return [
        f"{listing(patch.relative(path, root) for path in change.edits)}, by bazel {shlex.join(change.arguments)}"
        for fix in fixes
        for change in fix.changes
        if isinstance(change, RunBazel) and change.edits
    ]


def how_to_apply(level: Level, command: str) -> Row:
    options = "--fix --unsafe-fixes" if level is Level.UNSAFE_EDIT else "--fix"
    if len(command) > _LONGEST_COMMAND:
        return ("apply", f"run the same command as: bazelw {options} ...")
    return ("apply", f"{COMMAND}bazelw {options} {command}")


def more_like_it(remedy_id: str, count: int) -> Block:
    return Block(f"and {count} more of that kind, each with an edit", tag=remedy_id)


def not_made(reason: str) -> Block:
    return Block("no file was edited", [("cause", reason)], tone=Tone.BAD)


def one_at_a_time() -> Block:
    return Block("together the edits caused another failure, so they are taken back and tried one at a time")


def seeking_nearest(fix: Fix, number: int) -> Block:
    return Block("looking for the smallest step that builds", [("retry", f"{fix} (attempt {number})")])


def left_out_of_patch(count: int) -> Block:
    return Block(f"the patch lacks {count} of the edits, which only a further build can work out; --fix makes them too")


def files_changed(paths: Sequence[str], left: Sequence[str]) -> list[Row]:
    if not paths:
        return []
    return [("edited", listing(paths, _MOST_FILES)), *labelled("left", left), ("undo", f"{COMMAND}bazelw undo")]


def interrupted(was_taken_back: bool, rows: Sequence[Row]) -> Block:
    return Block("stopped; the edit that was not yet proved is taken back" if was_taken_back else "stopped", rows)


def tests_not_run(rows: Sequence[Row]) -> Block:
    again = ("help", "A test had started, and none is started twice. Run the command again to test the edits.")
    return Block("the edits build, but are not tested", [*rows, again])


def not_restored(paths: Sequence[str]) -> Block:
    return Block(f"left as it is, since somebody changed it after the edit: {listing(paths, _MOST_FILES)}")


def undone(restored: Sequence[str], left: Sequence[str]) -> Block:
    rows = [("restored", listing(restored, _MOST_FILES))] if restored else []
    if left:
        rows.append(("left", f"{listing(left, len(left))}: changed since the edit"))
        return Block("some of the edits could not be taken back", rows, tone=Tone.BAD)
    return Block("the edits are taken back" if restored else "there is no edit to undo here", rows, tone=Tone.GOOD)
