"""Reads and writes a stored record: a private JSON file that names its version."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import TypeVar

import msgspec

from bazelw.system import files

_Record = TypeVar("_Record", bound=msgspec.Struct)


class DamagedError(Exception):
    pass


class TooNewError(Exception):
    """A later release of bazelw wrote it."""


class _Header(msgspec.Struct):
    version: int


def read(path: str, kind: type[_Record], newest_version: int) -> _Record:
    """Raises OSError too."""
    try:
        fields = json.loads(Path(path).read_bytes())
        if msgspec.convert(fields, _Header).version > newest_version:
            raise TooNewError
        return msgspec.convert(fields, kind)
    except (ValueError, RecursionError, msgspec.ValidationError) as error:
        raise DamagedError(error) from None


def write(path: str, record: msgspec.Struct, is_cache: bool = False) -> None:
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    # Through json, since msgspec refuses a path that is not UTF-8.
    files.write_atomically(path, json.dumps(msgspec.to_builtins(record), indent=1).encode(), 0o600, is_cache)


def keep_newest(folder: str, count: int) -> None:
    stored = [entry for entry in os.scandir(folder) if entry.name != "lock"]
    for entry in sorted(stored, key=lambda entry: entry.stat().st_mtime)[:-count]:
        os.unlink(entry.path)
