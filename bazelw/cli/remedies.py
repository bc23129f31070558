"""`bazelw remedies`: the catalogue, or one remedy at length."""

from __future__ import annotations

import argparse
import shutil
import sys
from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from bazelw.bazel import workspace
from bazelw.catalogue import builtin
from bazelw.catalogue.standalone import SETUP_CHANGED
from bazelw.cli.usage import UsageError
from bazelw.config import settings
from bazelw.model.change import AddFlags, Fix
from bazelw.model.remedy import PLACEHOLDER, Remedy, fill, fill_lines
from bazelw.report import as_json, blocks
from bazelw.report.blocks import SNIPPET, Block, labelled
from bazelw.report.record import VERSION, Catalogue, RemedyRecord
from bazelw.system import notice
from bazelw.system.words import unknown


def run(options: argparse.Namespace) -> int:
    in_force = settings.in_force(workspace.find_root())
    remedies = {remedy.id: remedy for remedy in (*builtin.load(), SETUP_CHANGED, *in_force.own_remedies.values())}
    levels = {remedy.id: level_of(remedy) for remedy in remedies.values()}
    levels |= {remedy_id: permission.value for remedy_id, permission in in_force.permissions.items()}
    if options.id is not None and options.id not in remedies:
        raise UsageError(unknown("remedy", options.id, remedies))
    chosen = list(remedies.values()) if options.id is None else [remedies[options.id]]
    if options.json:
        records = [_record_of(remedy, levels[remedy.id]) for remedy in chosen]
        notice.write_document(as_json.text_of(Catalogue(VERSION, records)))
    elif options.id is None:
        _list(chosen, levels)
    else:
        blocks.show(_at_length(chosen[0], levels[options.id]), fd=1)
    return 0


def level_of(remedy: Remedy) -> str:
    return remedy.fix_spec.level.value


def in_general(remedy: Remedy, template: str) -> str:
    """With no failure at hand, a placeholder shows its default or its own name."""
    text = fill(template, {"host_": ""} | remedy.facts)
    return PLACEHOLDER.sub(lambda found: found[1].upper(), text)


def _advice_in_general(remedy: Remedy, templates: Sequence[str]) -> list[str]:
    """Without the lines that only a check can write."""
    lines = (line for template in templates for line in fill_lines([template], remedy.facts) or [template])
    return [in_general(remedy, line) for line in lines if not PLACEHOLDER.fullmatch(blocks.unmarked(line))]


def _record_of(remedy: Remedy, level: str) -> RemedyRecord:
    return RemedyRecord(
        id=remedy.id,
        title=in_general(remedy, remedy.title),
        level=level,
        cause=in_general(remedy, remedy.cause),
        advice=[blocks.unmarked(line) for line in _advice_in_general(remedy, remedy.advice) if line],
        theme=remedy.theme or None,
        source=remedy.source or None,
    )


def _list(remedies: list[Remedy], levels: dict[str, str]) -> None:
    table = Table(box=None, pad_edge=False)
    table.add_column("id", no_wrap=True, style="bold")
    table.add_column("level", no_wrap=True)
    table.add_column("failure")
    for remedy in remedies:
        table.add_row(*map(Text, (remedy.id, levels[remedy.id], in_general(remedy, remedy.title))))
    width = shutil.get_terminal_size().columns if sys.stdout.isatty() else blocks.WIDTH
    console = Console(width=width, color_system="auto" if blocks.wants_colour(1) else None)
    with console.capture() as rendered:
        console.print(table)
    notice.write(rendered.get(), fd=1)


def _at_length(remedy: Remedy, level: str) -> Block:
    rows = [("level", level), ("cause", remedy.cause), *labelled("help", _advice_in_general(remedy, remedy.advice))]
    for name, case in remedy.cases.items():
        if advice := _advice_in_general(remedy, case.advice or ()):
            rows += labelled("case", [case.title or case.cause or name, *advice])
    if spec := remedy.fix:
        condition = f", if {spec.condition}" if spec.condition else ""
        fix = Fix((AddFlags(spec.flags, spec.startup),), spec.summary)
        way = "an edit of the workspace" if spec.level.is_edit else f"a retry {fix}"
        rows += [("fix", way + condition), ("note", spec.note)]
    rows = [(label, filled) for label, text in rows if (filled := in_general(remedy, text))]
    samples = (line for sample in remedy.examples.match[:1] for line in sample.strip().splitlines())
    rows += labelled("example", [SNIPPET + line for line in samples])
    if remedy.source:
        rows.append(("from", remedy.source))
    return Block(in_general(remedy, remedy.title), rows, remedy.id)
