"""Joins the edits of several fixes that were planned from the same files."""

import difflib
from collections.abc import Iterable
from dataclasses import replace

from bazelw.model.change import EditFile

# The range of old lines, and the new lines.
_Hunk = tuple[int, int, tuple[bytes, ...]]


def merged(edits: Iterable[EditFile]) -> list[EditFile] | None:
    """One edit for each file. None if two of them change the same or neighbouring lines in different ways."""
    by_path: dict[str, list[EditFile]] = {}
    for edit in dict.fromkeys(edits):
        by_path.setdefault(edit.path, []).append(edit)
    result = []
    for first, *others in by_path.values():
        after = _joined([first, *others]) if others else first.after
        if after is None:
            return None
        result.append(replace(first, after=after))
    return result


def _joined(edits: list[EditFile]) -> bytes | None:
    if any(edit.before != edits[0].before for edit in edits):
        return None
    old = (edits[0].before or b"").splitlines(keepends=True)
    lines: list[bytes] = []
    position = 0
    for index, (start, end, new) in enumerate(sorted({hunk for edit in edits for hunk in _hunks(old, edit.after)})):
        if index and start <= position:
            return None
        lines += [*old[position:start], *new]
        position = end
    return b"".join([*lines, *old[position:]])


def _hunks(old: list[bytes], after: bytes) -> list[_Hunk]:
    new = after.splitlines(keepends=True)
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [(start, end, tuple(new[low:high])) for tag, start, end, low, high in opcodes if tag != "equal"]
