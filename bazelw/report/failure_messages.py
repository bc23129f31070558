"""What `bazelw explain` says of the command that failed last."""

from __future__ import annotations

import datetime
import shlex
from collections.abc import Sequence

from bazelw.report import draft
from bazelw.report.blocks import COMMAND, SNIPPET, Block, Row, Tone, labelled
from bazelw.report.record import Command, FailureRecord, Outcome, Place

_MOST_ROWS = 5
_LONGEST_COMMAND = 1000


def last_failure(command: Command, outcome: Outcome, diagnoses: Sequence[Block]) -> list[Block]:
    """Bazel's errors may have left the screen, so each failure is told before the diagnoses."""
    time = datetime.datetime.fromisoformat(command.time).strftime("%Y-%m-%d %H:%M")
    typed = f"{SNIPPET}bazel {shlex.join(command.argv)[:_LONGEST_COMMAND]}"
    blocks = [Block(f"the last failure here, at {time}, had exit code {command.exit_code}", [("command", typed)])]
    blocks += map(_failure, outcome.failures)
    if outcome.failures_truncated:
        blocks.append(Block("there were more failures than these"))
    blocks += diagnoses
    if rows := how_to_draft(outcome):
        count = sum(not failure.is_known for failure in outcome.failures)
        blocks.append(Block(f"no remedy knows {'it' if len(outcome.failures) == 1 else f'{count} of these'}", rows))
    return blocks


def how_to_draft(outcome: Outcome, arguments: Sequence[str] = ()) -> list[Row]:
    command = shlex.join(["bazelw", "explain", "--draft", *arguments])
    lines = ["If others will meet it too, write a remedy for it:", COMMAND + command]
    return labelled("help", lines) if draft.unknown_failure(outcome) else []


def _failure(failure: FailureRecord) -> Block:
    where = [_position(failure), f"reached from {_position(failure.reached_from)}" if failure.reached_from else ""]
    whose = failure.repository and f"{failure.repository}, not your code"
    facts = [("where", ", ".join(filter(None, where))), ("target", failure.target), ("in", whose), ("log", failure.log)]
    rows: list[Row] = [(label, text) for label, text in facts if text]
    rows += labelled("cases", [f"{case.name}: {case.message}" for case in failure.cases[:_MOST_ROWS]])
    rows += labelled("also", [f"{_position(error)}: {error.message}" for error in failure.further_errors[:_MOST_ROWS]])
    return Block(failure.message, rows, tone=Tone.BAD)


def _position(place: Place) -> str:
    return ":".join(map(str, filter(None, [place.file, place.line, place.column])))
