"""Tells what a call of Bazel has written to MODULE.bazel.lock from what somebody else wrote meanwhile.

No flag keeps Bazel from writing it: --lockfile_mode=off resolves every module again, and under --lockfile_mode=error
a query of an extension that is not locked crashes the server of 8.7.0 and 9.0.0.
"""

from __future__ import annotations

import contextlib
import json
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from bazelw.system import files

NAME = "MODULE.bazel.lock"
_LARGEST = 1 << 27


@dataclass
class Write:
    """The content before and after a call, or None for no file. `is_in_place` is false if the file was replaced."""

    before: bytes | None
    after: bytes | None = None
    is_in_place: bool = False

    def may_be_bazels(self, only_adding: bool) -> bool:
        """Bazel writes JSON into the file that is there, where Git and editors put a new file in its place.

        While the modules stay as they are, it only adds to what is recorded.
        """
        if self.after is None or not self.is_in_place:
            return False
        try:
            after = json.loads(self.after)
            return not only_adding or _holds(after, json.loads(self.before or b"{}"))
        except (ValueError, RecursionError):
            return False


@contextlib.contextmanager
def watched(root: str) -> Iterator[Write]:
    """The result is complete once the block is left."""
    path = f"{root}/{NAME}"
    with contextlib.ExitStack() as stack:
        old = None
        with contextlib.suppress(OSError):
            if files.is_file(path):  # While it is open, no new file can have its number.
                old = os.fstat(stack.enter_context(open(path, "rb")).fileno())
        write = Write(_content(path))
        try:
            yield write
        finally:
            write.after, new = _content(path), files.status(path)
            write.is_in_place = new is not None and (old is None or os.path.samestat(old, new))


@contextlib.contextmanager
def kept(root: str, output_base: str | None) -> Iterator[None]:
    """For a question, which may evaluate extensions that the build did not. In any doubt the file stays as it is."""
    write = None
    try:
        with watched(root) as write:
            yield
    finally:
        if write and write.after != write.before and write.may_be_bazels(only_adding=True):
            with contextlib.suppress(OSError):
                _restore(f"{root}/{NAME}", write.before, output_base)


def _restore(path: str, content: bytes | None, output_base: str | None) -> None:
    # The client dates the lock of its output base as it starts.
    if not output_base or os.stat(path).st_mtime_ns <= os.stat(f"{output_base}/lock").st_mtime_ns:
        return
    if content is None:
        os.unlink(path)
    else:
        Path(path).write_bytes(content)  # In place, as Bazel does.


def _content(path: str) -> bytes | None:
    return files.read_bytes(path, _LARGEST) if files.exists(path) else None


def _holds(whole: object, part: object) -> bool:
    if isinstance(whole, dict) and isinstance(part, dict):
        return all(key in whole and _holds(whole[key], value) for key, value in part.items())
    return whole == part
