"""Edits as a patch that `git apply` takes in the workspace's root, and in short for a message."""

from __future__ import annotations

import difflib
import io
import os
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bazelw.model.change import EditFile

_MOST_SHOWN_WHOLE = 6
_MOST_SAMPLES = 4
_NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Outline:
    """`lines` are all the changed lines of a small patch, and samples of a larger one."""

    paths: list[str]
    added: int
    removed: int
    lines: list[str]


def unified(edits: Iterable[EditFile], root: str) -> bytes:
    """It has no `diff --git` lines, with which git would look for the files at the top of the repository."""
    return b"".join(line for edit in edits for line in _lines(edit, root))


def outline(edits: Sequence[EditFile], root: str) -> Outline:
    changes = {edit.path: _changed_lines(edit, root) for edit in edits}
    every = [line for lines in changes.values() for line in lines]
    added = sum(line.startswith("+") for line in every)
    shown = [line for line in every if line[1:].strip()]
    if len(shown) > _MOST_SHOWN_WHOLE:
        shown = _samples(changes)[:_MOST_SAMPLES]
    return Outline([relative(edit.path, root) for edit in edits], added, len(every) - added, shown)


def _changed_lines(edit: EditFile, root: str) -> list[str]:
    """Each behind its + or -, without the indentation that they share."""
    changed = [line for line in list(_lines(edit, root))[2:] if line.startswith((b"+", b"-"))]
    lines = [line.splitlines()[0].decode(errors="replace") for line in changed]
    texts = textwrap.dedent("\n".join(line[1:] for line in lines)).split("\n")
    return [f"{line[0]} {text}" for line, text in zip(lines, texts, strict=False)]


def _samples(changes: dict[str, list[str]]) -> list[str]:
    """Distinct lines, added ones first, and one from each kind of file before a second from any."""
    by_kind: dict[str, list[str]] = {}
    for path, lines in changes.items():
        kind = os.path.basename(path).removesuffix(".bazel").rpartition(".")[2]
        by_kind.setdefault(kind, []).extend(f"{line[0]} {line[1:].strip()}" for line in lines if re.search(r"\w", line))
    ranked: list[tuple[int, str]] = []
    for lines in by_kind.values():
        ranked += enumerate(sorted(dict.fromkeys(lines), key=lambda line: line[0] != "+"))
    return list(dict.fromkeys(line for _, line in sorted(ranked, key=lambda pair: pair[0])))


def relative(path: str, root: str) -> str:
    return path.removeprefix(os.path.realpath(root) + "/")


def _lines(edit: EditFile, root: str) -> Iterator[bytes]:
    name = os.fsencode(relative(edit.path, root))
    old_name = b"/dev/null" if edit.before is None else _quoted(b"a/" + name)
    old, new = io.BytesIO(edit.before or b"").readlines(), io.BytesIO(edit.after).readlines()
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, old_name, _quoted(b"b/" + name)):
        yield line if line.endswith(b"\n") else line + _NO_NEWLINE


def _quoted(name: bytes) -> bytes:
    escaped = re.sub(rb'[\x00-\x1f"\\]', lambda found: b"\\%03o" % found[0][0], name)
    return b'"' + escaped + b'"' if escaped != name or b" " in name else name
