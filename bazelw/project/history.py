"""What Git says became of a file that is gone, and what a file once held."""

from __future__ import annotations

import difflib
import functools
import os
from collections.abc import Iterator
from dataclasses import dataclass

from bazelw.system import files, process

_MOST_RENAMES = 10
_MOST_NEW_FILES = 200
_LEAST_LIKENESS = 0.5  # As Git's own.


@dataclass(frozen=True)
class Fate:
    """`path` is where the file is now, and empty if it was deleted. `before` is a revision that still had it."""

    path: str
    before: str


class History:
    """Paths are from the workspace's root. A search through all commits gets `seconds`, and then finds nothing."""

    def __init__(self, root: str, seconds: float) -> None:
        self._root, self._seconds = root, seconds
        self._git = functools.cache(self._run_git)

    def _run_git(self, *arguments: str) -> str:
        result = process.run(["git", "--literal-pathspecs", *arguments], self._seconds, cwd=self._root)
        return result.stdout if result.ok else ""

    def fate(self, path: str) -> Fate | None:
        """None if Git never had it."""
        first = step = self._last_move(path)
        for _ in range(_MOST_RENAMES):
            if not first or not step or not step.path or files.exists(f"{self._root}/{step.path}"):
                return first and step and Fate(step.path, first.before)
            step = self._last_move(step.path)
        return None

    def text(self, revision: str, path: str) -> str:
        return self._git("show", f"{revision}:./{path}")

    def revisions_before(self, path: str, text: str) -> Iterator[str]:
        """Those in which a file may still have held a text that it now lacks, the latest first."""
        yield "HEAD"
        if commit := self._git("log", "-1", "--format=%H", f"-S{text}", "--", path).strip():
            yield f"{commit}^"

    def _last_move(self, path: str) -> Fate | None:
        if (moved := self._moves("HEAD").get(path)) is not None:
            return Fate(moved or self._untracked_copy(path), "HEAD")
        commit = self._git("log", "-1", "--format=%H", "--diff-filter=D", "--", path).strip()
        moved = self._moves(f"{commit}^", commit).get(path) if commit else None
        return None if moved is None else Fate(moved, f"{commit}^")

    def _moves(self, *revisions: str) -> dict[str, str]:
        """The new path of each file that was renamed, or nothing for one that was deleted."""
        listed = self._git("diff", "-M", "-z", "--relative", "--name-status", "--diff-filter=DR", *revisions, "--")
        words, moves = iter(listed.split("\0")[:-1]), {}
        for status in words:
            old = next(words)
            moves[old] = next(words) if status.startswith("R") else ""
        return moves

    def _untracked_copy(self, path: str) -> str:
        """Git sees no rename in a plain `mv`, until the new file is added."""
        others = self._git("ls-files", "-z", "--others", "--exclude-standard").split("\0")
        alike = [other for other in others if other and os.path.splitext(other)[1] == os.path.splitext(path)[1]]
        old = self.text("HEAD", path).splitlines()
        likeness = {
            other: difflib.SequenceMatcher(None, old, files.read_text(f"{self._root}/{other}").splitlines()).ratio()
            for other in alike[:_MOST_NEW_FILES]
        }
        best = [other for other, ratio in likeness.items() if ratio == max(likeness.values()) >= _LEAST_LIKENESS]
        return best[0] if len(best) == 1 else ""
