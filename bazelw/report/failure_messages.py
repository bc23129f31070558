"""What `bazelw explain` says of the last command, and of a failure that no remedy knows."""

from __future__ import annotations

import datetime
import shlex
from collections.abc import Sequence

from bazelw.report import draft
from bazelw.report.blocks import COMMAND, SNIPPET, Block, Row, Tone, labelled
from bazelw.report.record import Command, FailureRecord, Outcome, Place

_MOST_ROWS = 5
_LONGEST_COMMAND = 1000


def last_command(command: Command) -> Block:
    time = datetime.datetime.fromisoformat(command.time).strftime("%Y-%m-%d %H:%M")
    rows = [("command", f"{SNIPPET}bazel {shlex.join(command.argv)[:_LONGEST_COMMAND]}")]
    return Block(f"the last failure here, at {time}, had exit code {command.exit_code}", rows)


def unknown_failures(outcome: Outcome) -> list[Block]:
    blocks = [_unknown(failure) for failure in outcome.failures if not failure.diagnoses]
    if outcome.failures_truncated:
        blocks.append(Block("there were more failures than these"))
    if rows := how_to_draft(outcome):
        blocks.append(Block("no remedy knows this failure", rows))
    return blocks


def how_to_draft(outcome: Outcome, arguments: Sequence[str] = ()) -> list[Row]:
    command = shlex.join(["bazelw", "explain", "--draft", *arguments])
    lines = ["If others will meet it too, write a remedy for it:", COMMAND + command]
    return labelled("help", lines) if draft.unknown_failure(outcome) else []


def _unknown(failure: FailureRecord) -> Block:
    where = [_position(failure), f"reached from {_position(failure.reached_from)}" if failure.reached_from else ""]
    whose = failure.repository and f"{failure.repository}, not your code"
    facts = [("where", ", ".join(filter(None, where))), ("target", failure.target), ("in", whose), ("log", failure.log)]
    rows: list[Row] = [(label, text) for label, text in facts if text]
    rows += labelled("cases", [f"{case.name}: {case.message}" for case in failure.cases[:_MOST_ROWS]])
    rows += labelled("also", [f"{_position(error)}: {error.message}" for error in failure.further_errors[:_MOST_ROWS]])
    return Block(failure.message, rows, tone=Tone.BAD)


def _position(place: Place) -> str:
    return ":".join(map(str, filter(None, [place.file, place.line, place.column])))
