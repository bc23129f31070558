"""Collects the edits of one fix in memory. Nothing here writes a file."""

import functools
import os
from collections.abc import Callable
from typing import Concatenate, ParamSpec

from bazelw.model.change import EditFile
from bazelw.system import files
from bazelw.workspace import starlark
from bazelw.workspace.edit.layout import NoEditError, reparsed
from bazelw.workspace.edit.limits import Limits
from bazelw.workspace.starlark import Source

_Arguments = ParamSpec("_Arguments")


class Draft:
    """The workspace as it would be after the edits so far. Paths are absolute, or relative to its root.

    Every method raises NoEditError, which names the file, where the edit is left to a person.
    """

    def __init__(self, root: str) -> None:
        self.limits = Limits(root)
        self.root = self.limits.root
        self._edits: dict[str, EditFile] = {}
        self._parsed: Source | None = None
        # Each file is looked up and read once, so that every step of a plan sees the same bytes.
        self._real = functools.cache(lambda path: os.path.realpath(os.path.join(self.root, path)))
        self._read = functools.cache(lambda real: files.read_bytes(real, starlark.LARGEST_FILE))

    @property
    def edits(self) -> list[EditFile]:
        return [edit for edit in self._edits.values() if edit.after != (edit.before or b"")]

    def name(self, path: str) -> str:
        return path.removeprefix(f"{self.root}/")

    def data(self, path: str) -> bytes:
        """Empty for a file that is not there."""
        real = self._real(path)
        return self._edits[real].after if real in self._edits else self._read(real)

    def source(self, path: str) -> Source:
        data = self.data(path)
        # Only the last tree is kept: those of a large workspace would fill the memory.
        if not self._parsed or self._parsed.data != data:
            self._parsed = starlark.parse(data)
        if not self._parsed:
            raise NoEditError(f"{self.name(path)}: it does not parse")
        return self._parsed

    def change(
        self,
        path: str,
        edit: Callable[Concatenate[Source, _Arguments], bytes],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> None:
        """Edits a Starlark file."""
        source = self.source(path)
        try:
            data = edit(source, *arguments, **keywords)
            self._parsed = reparsed(data)
        except NoEditError as error:
            self._check(path, source.data)  # That the file may not be edited at all is the better reason.
            raise NoEditError(f"{self.name(path)}: {error}") from None
        self._put(path, source.data, data)

    def change_text(
        self,
        path: str,
        edit: Callable[Concatenate[bytes, _Arguments], bytes],
        *arguments: _Arguments.args,
        **keywords: _Arguments.kwargs,
    ) -> None:
        """Edits any other file."""
        old = self.data(path)
        try:
            new = edit(old, *arguments, **keywords)
        except NoEditError as error:
            raise NoEditError(f"{self.name(path)}: {error}") from None
        self._put(path, old, new)

    def _put(self, path: str, old: bytes, new: bytes) -> None:
        if new == old:
            return
        real = self._real(path)
        if real in self._edits:
            self._edits[real] = EditFile(real, self._edits[real].before, new)
            return
        self._check(path, old)
        self._edits[real] = EditFile(real, old if files.status(real) else None, new)

    def _check(self, path: str, data: bytes) -> None:
        real = self._real(path)
        status = None if real in self._edits else files.status(real)
        try:
            self.limits.check(real, data)
            if status and (status.st_size != len(data) or not files.is_file(real)):
                raise NoEditError("it cannot be read whole")
        except NoEditError as error:
            raise NoEditError(f"{self.name(path)}: {error}") from None
