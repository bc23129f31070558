"""Turns remembered fixes into lines of .bazelrc."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bazelw.bazel.invocation import Invocation, read_arguments
from bazelw.bazel.rc import RcFiles
from bazelw.repair import recall
from bazelw.repair.store import Remembered

_LOCAL_PATH = re.compile(r"(?:=|-[BIL])[/~](?!/)")


@dataclass(frozen=True)
class Plan:
    """`lines` is empty if the file has them already. With a `refusal` they are what to add by hand."""

    entry: Remembered
    lines: list[str]
    refusal: str = ""


def plan(entries: list[Remembered], root: str) -> list[Plan]:
    rc = RcFiles(Invocation((), "build", ()), root)
    present = {(one.section, str(one.argument)) for one in rc.options if one.path.startswith(root + "/")}
    plans = []
    for entry in entries:
        section, refusal = _section_for(entry, rc)
        pairs = [*(("startup", word) for word in entry.startup), *((section, word) for word in entry.flags)]
        lines = [f"{head} {_quoted(word)}" for head, word in pairs if (head, word) not in present]
        if any(map(_LOCAL_PATH.search, entry.words)):
            refusal = "it names a path of this machine, which has no place in a shared file"
        if not refusal:
            present.update(pairs)
        plans.append(Plan(entry, [f"# {entry.reason} [bazelw: {entry.remedy}]", *lines] if lines else [], refusal))
    return plans


def _section_for(entry: Remembered, rc: RcFiles) -> tuple[str, str]:
    chosen = read_arguments(entry.configuration)
    configs = [flag.value or "" for flag in chosen if flag.name == "config"]

    def chooses_platform(config: str) -> bool:
        options = rc.in_force(Invocation((), "test", [f"--config={config}"]))
        return any(":" in option.section and recall.chooses_platform(option.argument) for option in options)

    if by_hand := [str(flag) for flag in chosen if recall.chooses_platform(flag)]:
        return "build:NAME", f"it holds only with {' '.join(by_hand)}, and no config stands for that"
    best = [*configs, *filter(chooses_platform, configs)]
    return f"build:{best[-1]}" if best else "build", ""


def _quoted(word: str) -> str:
    return re.sub(r"""([\s'"\\#])""", r"\\\1", word)


def appended(before: bytes, lines: list[str]) -> bytes:
    """Keeps every byte of `before`, and its kind of line ending."""
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    # The empty line also ends a last line that is continued by a backslash.
    gap = b"" if not before else newline if before.endswith(b"\n") else newline * 2
    return before + gap + b"".join(line.encode(errors="surrogateescape") + newline for line in lines)
