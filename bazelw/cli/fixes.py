"""`bazelw fixes`: lists, saves or forgets what is remembered for this workspace."""

from __future__ import annotations

import argparse
import difflib
import os
from pathlib import Path

from bazelw.bazel import workspace
from bazelw.cli.usage import UsageError
from bazelw.model.change import EditFile
from bazelw.model.mode import Answer
from bazelw.probes.compiler import int128
from bazelw.repair import saving
from bazelw.report import as_json, blocks
from bazelw.report.blocks import SNIPPET, Block, labelled
from bazelw.report.record import VERSION, RememberedFixes, RememberedRecord
from bazelw.state import journal, store
from bazelw.state.store import Remembered
from bazelw.system import files, notice
from bazelw.system.masking import mask
from bazelw.system.words import listing, unknown

_MULTI3_RULE = """\
cc_library(
    name = "multi3",
    srcs = ["multi3.c"],
    linkstatic = True,
    alwayslink = True,
    visibility = ["//visibility:public"],
)"""


def run(options: argparse.Namespace) -> int:
    root = workspace.find_root()
    if not root:
        raise UsageError("fixes are kept for each workspace, and this folder is in none")
    if options.json and options.action != "list":
        raise UsageError(f"--json goes with the list of fixes, not with {options.action}")
    memory = store.load(root)
    known = {*(entry.remedy for entry in memory.fixes), *memory.answers}
    if not known and not options.json:
        notice.say("nothing is remembered for this workspace", fd=1)
        return 0
    if unknown_ids := [remedy_id for remedy_id in options.ids if known and remedy_id not in known]:
        raise UsageError(unknown("remembered fix", unknown_ids[0], known))
    ids = set(options.ids) or known
    entries = [entry for entry in memory.fixes if entry.remedy in ids]
    answers = {remedy_id: answer for remedy_id, answer in memory.answers.items() if remedy_id in ids}
    if options.action == "forget":
        return _forget(root, entries, answers)
    entries = [entry for entry in entries if not entry.has_expired]
    if options.json:
        notice.write_document(as_json.text_of(RememberedFixes(VERSION, list(map(_record_of, entries)), answers)))
        return 0
    return _save(root, entries) if options.action == "save" else _list(entries, answers)


def _record_of(entry: Remembered) -> RememberedRecord:
    return RememberedRecord(
        id=entry.remedy,
        reason=entry.reason,
        date=entry.date,
        flags=list(map(mask, entry.flags)),
        startup=list(map(mask, entry.startup)),
        configuration=list(entry.configuration),
        targets=list(dict.fromkeys([*entry.failed_targets, *entry.requested_targets])),
    )


def _list(entries: list[Remembered], answers: dict[str, Answer]) -> int:
    for entry in entries:
        scope = " ".join(entry.configuration) or ("the default configuration" if entry.flags else "every command")
        rows = [("adds", SNIPPET + " ".join(entry.arguments)), ("for", scope)]
        if targets := listing([*entry.failed_targets, *entry.requested_targets], 5):
            rows.append(("targets", targets))
        blocks.show(Block(entry.reason, rows, entry.remedy), fd=1)
    for remedy_id, answer in answers.items():
        blocks.show(Block(f"you answered '{answer.value}'", tag=remedy_id), fd=1)
    if not entries and not answers:
        notice.say("nothing is remembered for this workspace", fd=1)
    return 0


def _forget(root: str, entries: list[Remembered], answers: dict[str, Answer]) -> int:
    with store.editing(root) as memory:
        memory.drop(entries)
        memory.answers = {key: answer for key, answer in memory.answers.items() if key not in answers}
    if not memory.is_writable:
        return 1
    for what in [*(" ".join(entry.arguments) for entry in entries), *(f"your answer for {key}" for key in answers)]:
        notice.say(f"forgot {what}", fd=1)
    return 0


def _save(root: str, entries: list[Remembered]) -> int:
    path, plans = f"{root}/.bazelrc", saving.plan(entries, root)
    before = Path(path).read_bytes() if os.path.exists(path) else b""
    if lines := [line for plan in plans if not plan.refusal for line in plan.lines]:
        after = saving.appended(before, lines)
        unharmed = [entry for entry in store.load(root).fixes if not entry.has_expired]
        try:
            with journal.editing(root) as writer:
                writer.apply([EditFile(path, before if os.path.exists(path) else None, after)])
        except journal.JournalError as error:
            raise UsageError(
                f"{error}; add these to it by hand: {'; '.join(line for line in lines if line[0] != '#')}"
            ) from None
        old, new = (data.decode(errors="replace").splitlines() for data in (before, after))
        diff = difflib.unified_diff(old, new, "a/.bazelrc", "b/.bazelrc", n=1, lineterm="")
        notice.write("".join(f"{mask(line)}\n" for line in diff), fd=1)
    else:
        unharmed = []
        notice.say(".bazelrc is unchanged", fd=1)
    with store.editing(root) as memory:
        memory.drop([plan.entry for plan in plans if not plan.refusal])
        for entry in memory.fixes:
            # Our own edit is no reason for the other fixes to expire.
            if entry in unharmed and path in entry.depends_on:
                entry.depends_on[path] = files.stamp(path)
    for plan in plans:
        if plan.refusal:
            _explain_refusal(plan)
    return 0


def _explain_refusal(plan: saving.Saving) -> None:
    entry = plan.entry
    rows = [("cause", plan.refusal)]
    if entry.remedy == "link-int128-helper":
        rows.append(
            ("help", "Save the source below as multi3.c, add the rule, and put it in the deps of the ARM build.")
        )
    else:
        where = "Put those flags in a config, and add:" if plan.needs_config else "Add to ~/.bazelrc:"
        rows += labelled("help", [where, *(SNIPPET + line for line in plan.lines[1:])])
    blocks.show(Block(f"not saved, but still remembered: {entry.reason}", rows, entry.remedy), fd=1)
    if entry.remedy == "link-int128-helper":
        notice.write_document(f"\n{int128.SOURCE.read_text(encoding='utf-8')}\n{_MULTI3_RULE}\n")
