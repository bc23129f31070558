"""A fix as a record. An edit comes with its patch, whole or not at all: a masked or cut one would not apply."""

from __future__ import annotations

import difflib
import io
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bazelw.model.change import EditFile, Fix
from bazelw.report import patch
from bazelw.report.record import Edit, FixRecord
from bazelw.report.secrets import Secrets

_LARGEST_PATCH = 1 << 20


@dataclass(frozen=True)
class FixDescriber:
    root: str
    secrets: Secrets
    tried: Collection[Fix]
    taken_back: Collection[Fix]

    def describe(self, fix: Fix, condition: str) -> FixRecord:
        shown, text = self.secrets.hidden_in_fix(fix), patch.unified(fix.edits, self.root)
        withheld = self._reason_to_withhold(text)
        has_patch = bool(text) and not withheld
        return FixRecord(
            summary=str(shown),
            level=fix.level,
            flags=list(shown.flags),
            startup=list(shown.startup),
            condition=condition,
            applied=fix in self.tried,
            kept=fix in self.tried and fix not in self.taken_back,
            patch=text.decode() if has_patch else None,
            edits=[edit for file in fix.edits for edit in _edits(file, self.root)] if has_patch else [],
            patch_withheld=withheld,
        )

    def _reason_to_withhold(self, text: bytes) -> str | None:
        if len(text) > _LARGEST_PATCH:
            return "it is larger than 1 MiB"
        try:
            lines = [line[1:] for line in text.decode().splitlines()]
        except UnicodeDecodeError:
            return "the file is not in UTF-8"
        return "it may hold a secret" if any(map(self.secrets.is_in_source, lines)) else None


def _edits(file: EditFile, root: str) -> Iterator[Edit]:
    old, new = (
        io.StringIO(data.decode("utf-8-sig", "replace"), newline="\n").readlines()
        for data in (file.before or b"", file.after)
    )
    for tag, start, end, low, high in difflib.SequenceMatcher(None, old, new).get_opcodes():
        if tag != "equal":
            name = patch.relative(file.path, root)
            yield Edit(name, *_position(old, start), *_position(old, end), "".join(new[low:high]))


def _position(lines: list[str], index: int) -> tuple[int, int]:
    """Where the line of that index starts. After a last line with no newline, none does."""
    if index and not lines[index - 1].endswith("\n"):
        return index, len(lines[index - 1]) + 1
    return index + 1, 1
