"""The JSON of `bazelw explain --json` and of BAZELW_REPORT."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence

from bazelw.start import handover
from bazelw.system import files, log
from bazelw.system.masking import mask, mask_argv

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bazelw.diagnose.findings import Diagnosis
    from bazelw.repair.session import Attempt

VERSION = 1


def describe(diagnosis: Diagnosis, is_applied: bool = False) -> dict[str, object]:
    from bazelw.diagnose.remedy import fill
    from bazelw.report.blocks import unmarked

    fixes = [
        {
            "summary": mask(str(fix)),
            "level": diagnosis.level,
            "flags": mask_argv(fix.flags),
            "startup": mask_argv(fix.startup),
            "condition": mask(fill(diagnosis.spec.condition, diagnosis.facts)),
            "applied": is_applied,
        }
        for fix in diagnosis.fixes
    ]
    return {
        "id": diagnosis.id,
        "title": mask(diagnosis.title),
        "cause": mask(diagnosis.cause),
        "evidence": mask(diagnosis.evidence),
        "checked": [mask(line) for line in diagnosis.finding.checked],
        "advice": [mask(unmarked(line)) for line in diagnosis.advice],
        "fixes": fixes,
    }


def explanation(diagnoses: Sequence[Diagnosis]) -> str:
    return json.dumps({"version": VERSION, "diagnoses": [describe(one) for one in diagnoses]}, indent=2)


def write_report(path: str, exit_code: int, attempts: Sequence[Attempt]) -> None:
    described = [
        {
            "argv": mask_argv(attempt.invocation.argv),
            "exit_code": handover.exit_code(attempt.status),
            "seconds": round(attempt.seconds, 3),
            "diagnoses": [describe(one, one.id in attempt.applied) for one in attempt.diagnoses],
        }
        for attempt in attempts
    ]
    data = json.dumps({"version": VERSION, "exit_code": exit_code, "attempts": described}, indent=2) + "\n"
    try:
        if (path.startswith(("/dev/", "/proc/")) and not path.startswith("/dev/shm/")) or (
            os.path.exists(path) and not os.path.isfile(path)
        ):
            with open(path, "a", encoding="ascii") as stream:
                stream.write(data)
        else:
            files.write_atomically(path, data.encode())
    except OSError as error:
        log.warn(f"cannot write BAZELW_REPORT to {path}: {error.strerror}")
