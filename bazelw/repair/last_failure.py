"""The record of the command that failed last in a workspace, for `bazelw explain`. A good build deletes it."""

from __future__ import annotations

import json
import os
from pathlib import Path

import msgspec

from bazelw.report.blocks import Block
from bazelw.report.record import Explanation
from bazelw.system import environ, files, log

_VERSION = 1
_MOST_WORKSPACES = 50


class LastFailure(msgspec.Struct):
    """`messages` are the diagnoses as a person reads them."""

    workspace: str
    explanation: Explanation
    messages: list[Block]
    version: int = _VERSION


class UnreadableError(Exception):
    pass


def save(failure: LastFailure) -> None:
    """Bazel's errors are on the screen, so a full disk is not worth another word."""
    path = environ.last_failure_file(failure.workspace)
    if not os.path.isabs(path):
        return
    try:
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        files.write_atomically(path, json.dumps(msgspec.to_builtins(failure)).encode(), mode=0o600, is_cache=True)
        by_age = sorted(os.scandir(os.path.dirname(path)), key=lambda entry: entry.stat().st_mtime)
        for entry in by_age[:-_MOST_WORKSPACES]:
            os.unlink(entry.path)
    except OSError as error:
        log.debug(f"cannot keep the failure in {path}: {error.strerror}")


def load(root: str) -> LastFailure | None:
    path = environ.last_failure_file(root)
    try:
        data = json.loads(Path(path).read_bytes())
        if isinstance(data, dict) and data.get("version") != _VERSION:
            raise UnreadableError(f"{path} was written by another release of bazelw")
        failure = msgspec.convert(data, LastFailure)
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (ValueError, RecursionError, msgspec.ValidationError):
        raise UnreadableError(f"{path} is damaged") from None
    return failure if failure.workspace == root else None
