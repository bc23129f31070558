"""Edits as a patch that `git apply` takes in the workspace's root, and in short for a message."""

from __future__ import annotations

import difflib
import io
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from bazelw.model.change import EditFile

_NO_NEWLINE = b"\n\\ No newline at end of file\n"


@dataclass(frozen=True)
class Outline:
    """`lines` has each distinct changed line once, behind its + or -, and a line of each kind of file first."""

    paths: list[str]
    added: int
    removed: int
    lines: list[str]


def unified(edits: Iterable[EditFile], root: str) -> bytes:
    """It has no `diff --git` lines, with which git would look for the files at the top of the repository."""
    return b"".join(line for edit in edits for line in _lines(edit, root))


def outline(edits: Sequence[EditFile], root: str) -> Outline:
    by_kind: dict[str, list[str]] = {}
    for edit in edits:
        kind = os.path.basename(edit.path).removesuffix(".bazel").rpartition(".")[2]
        changed = [line for line in list(_lines(edit, root))[2:] if line.startswith((b"+", b"-"))]
        by_kind.setdefault(kind, []).extend(line.partition(b"\n")[0].decode(errors="replace") for line in changed)
    added, removed = (sum(line[0] == sign for lines in by_kind.values() for line in lines) for sign in "+-")
    ranked: list[tuple[int, str]] = []
    for lines in by_kind.values():
        telling = dict.fromkeys(f"{line[0]} {line[1:].strip()}" for line in lines if re.search(r"\w", line))
        ranked += enumerate(sorted(telling, key=lambda line: line[0] != "+"))
    lines = list(dict.fromkeys(line for _, line in sorted(ranked, key=lambda pair: pair[0])))
    return Outline([relative(edit.path, root) for edit in edits], added, removed, lines)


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
