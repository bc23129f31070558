"""The JSON of `bazelw explain --json` and of BAZELW_REPORT."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from bazelw.model.diagnosis import Diagnosis
from bazelw.report.blocks import unmarked
from bazelw.report.record import Record, Reported
from bazelw.system import files, log

VERSION = 1


def describe(reported: Reported) -> dict[str, object]:
    diagnosis = reported.diagnosis
    fixes = [
        {
            "summary": str(fix),
            "level": fix.level.value,
            "flags": fix.flags,
            "startup": fix.startup,
            "condition": diagnosis.fix_condition,
            "applied": reported.was_applied,
        }
        for fix in diagnosis.fixes
    ]
    return {
        "id": diagnosis.id,
        "title": diagnosis.title,
        "cause": diagnosis.cause,
        "evidence": diagnosis.evidence,
        "checked": [*(f"{note.label}: {unmarked(note.text)}" for note in diagnosis.notes), *diagnosis.checked],
        "advice": [unmarked(line) for line in diagnosis.advice],
        "fixes": fixes,
    }


def explanation(diagnoses: Sequence[Diagnosis]) -> str:
    described = [describe(Reported(diagnosis)) for diagnosis in diagnoses]
    return json.dumps({"version": VERSION, "diagnoses": described}, indent=2)


def write_report(path: str, record: Record) -> None:
    attempts = [
        {
            "argv": attempt.argv,
            "exit_code": attempt.exit_code,
            "seconds": round(attempt.seconds, 3),
            "diagnoses": list(map(describe, attempt.diagnoses)),
        }
        for attempt in record.attempts
    ]
    text = json.dumps({"version": VERSION, "exit_code": record.exit_code, "attempts": attempts}, indent=2) + "\n"
    try:
        if _is_stream(path):
            with open(path, "a", encoding="ascii") as stream:
                stream.write(text)
        else:
            files.write_atomically(path, text.encode())
    except OSError as error:
        log.warn(f"cannot write BAZELW_REPORT to {path}: {error.strerror}")


def _is_stream(path: str) -> bool:
    is_device = path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")
    return is_device or (os.path.exists(path) and not os.path.isfile(path))
