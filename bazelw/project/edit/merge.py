"""Joins the edits of several fixes that were planned from the same files."""

import difflib
import functools
import re
from collections.abc import Iterable
from dataclasses import replace

from bazelw.model.change import EditFile

# The range of old lines, and the new lines.
_Hunk = tuple[int, int, tuple[bytes, ...]]
_TOP_CALL = re.compile(rb"(?!load\b)\w+\(")


def merged(edits: Iterable[EditFile]) -> list[EditFile] | None:
    """One edit for each file. None if two of them change the same or neighbouring lines of a statement."""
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


def carried_over(edit: EditFile, content: bytes | None) -> EditFile | None:
    """The same change, made to what the file holds now. None if that differs in the same lines."""
    if content == edit.before:
        return edit
    after = (
        None
        if content is None or edit.before is None
        else _joined([edit, replace(edit, after=content)], may_touch=True)
    )
    return None if after is None else EditFile(edit.path, content, after)


def _joined(edits: list[EditFile], may_touch: bool = False) -> bytes | None:
    """Neighbouring lines that may be one statement are joined only with `may_touch`."""
    if any(edit.before != edits[0].before for edit in edits):
        return None
    old = (edits[0].before or b"").splitlines(keepends=True)
    lines: list[bytes] = []
    position = 0
    for index, (start, end, new) in enumerate(sorted({hunk for edit in edits for hunk in _hunks(edit)})):
        starts_call = start < end and _TOP_CALL.match(old[start])
        if index and (start < position or (start == position and not (may_touch or starts_call))):
            return None
        lines += [*old[position:start], *new]
        position = end
    return b"".join([*lines, *old[position:]])


@functools.lru_cache(maxsize=512)
def _hunks(edit: EditFile) -> list[_Hunk]:
    old, new = (edit.before or b"").splitlines(keepends=True), edit.after.splitlines(keepends=True)
    opcodes = difflib.SequenceMatcher(None, old, new).get_opcodes()
    return [(start, end, tuple(new[low:high])) for tag, start, end, low, high in opcodes if tag != "equal"]
