"""The JSON of BAZELW_REPORT and of each --json."""

from __future__ import annotations

import json
import os
from pathlib import Path

import msgspec

from bazelw.report.record import Document, Report
from bazelw.system import files, log

SCHEMA = Path(__file__).with_name("schema.json")


def text_of(document: Document) -> str:
    """In ASCII, so that no byte of a build reaches a terminal as it is."""
    return json.dumps({"version": document.version} | msgspec.to_builtins(document), indent=2) + "\n"


def write_report(path: str, report: Report) -> None:
    try:
        if _is_stream(path):
            with open(path, "a", encoding="ascii") as stream:
                stream.write(text_of(report))
        else:
            files.write_atomically(path, text_of(report).encode())
    except OSError as error:
        log.warn(f"cannot write BAZELW_REPORT to {path}: {error.strerror}")


def _is_stream(path: str) -> bool:
    is_device = path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")
    return is_device or (os.path.exists(path) and not os.path.isfile(path))
