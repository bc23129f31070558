"""Hands a finished command to BAZELW_REPORT and to GitHub Actions."""

from __future__ import annotations

import os
from collections.abc import Sequence

from bazelw.bazel import redaction
from bazelw.bazel.rc import RcFiles
from bazelw.repair.run import Run
from bazelw.report import as_json, github
from bazelw.report.record import AttemptRecord, Record, Reported
from bazelw.report.secrets import Secrets


def publish(runs: Sequence[Run], status: int, root: str | None) -> None:
    record = Record(_exit_code(status), [_record_of(run, root) for run in runs])
    if path := os.environ.get("BAZELW_REPORT"):
        as_json.write_report(path, record)
    if os.environ.get("GITHUB_ACTIONS") == "true":
        github.publish(record, root)


def _record_of(run: Run, root: str | None) -> AttemptRecord:
    from_rc_files = RcFiles(run.invocation, root).options if run.diagnoses else []
    secrets = Secrets(run.invocation, [option.argument for option in from_rc_files], for_file=True)
    diagnoses = [Reported(secrets.hidden_in(diagnosis), diagnosis in run.applied) for diagnosis in run.diagnoses]
    argv = redaction.redacted_argv(run.invocation, added=set(run.invocation.argv) - set(run.typed.argv))
    return AttemptRecord(argv, _exit_code(run.status), run.seconds, diagnoses)


def _exit_code(status: int) -> int:
    """Death by a signal, as a shell would report it."""
    return status if status >= 0 else 128 - status
