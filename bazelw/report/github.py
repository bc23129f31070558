"""Annotations and a job summary on GitHub Actions, escaped so that text from a build stays text."""

from __future__ import annotations

import html
import os
import re

from bazelw.report.blocks import unmarked
from bazelw.report.record import Record, Reported
from bazelw.system import notice
from bazelw.system.masking import without_controls


def publish(record: Record, root: str | None) -> None:
    every = [reported for attempt in record.attempts for reported in attempt.diagnoses]
    distinct = {(reported.diagnosis.id, reported.diagnosis.title): reported for reported in every}.values()
    checkout = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root or ".")
    for reported in distinct:
        notice.write(annotation(reported, "error" if record.exit_code else "warning", checkout))
    if distinct and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        attempts = "1 attempt" if len(record.attempts) == 1 else f"{len(record.attempts)} attempts"
        lines = [f"### bazelw: exit code {record.exit_code} after {attempts}", ""]
        for reported in distinct:
            lines.append(f"- **{_markdown(reported.diagnosis.title)}** (`{reported.diagnosis.id}`)")
            lines += [f"  - {_markdown(line)}" for line in _details(reported)]
        with open(path, "a", encoding="utf-8") as summary:
            summary.write("\n".join([*lines, "", ""]))


def annotation(reported: Reported, severity: str, checkout: str) -> str:
    diagnosis, location = reported.diagnosis, reported.diagnosis.location
    properties = {"title": without_controls(f"bazelw: {diagnosis.title} [{diagnosis.id}]")}
    if location and (path := os.path.realpath(location.path)).startswith(checkout + "/") and os.path.isfile(path):
        properties = {"file": path.removeprefix(checkout + "/"), "line": str(location.line or 1)} | properties
    listed = ",".join(
        f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    message = "\n".join(map(without_controls, _details(reported)))
    return f"::{severity} {listed}::{_escaped(message)}\n"


def _details(reported: Reported) -> list[str]:
    diagnosis = reported.diagnosis
    context = [
        diagnosis.cause,
        *(f"{note.label}: {unmarked(note.text)}" for note in diagnosis.notes),
        *diagnosis.checked,
    ]
    cure = [f"Retried {fix}" for fix in diagnosis.fixes] if reported.was_applied else map(unmarked, diagnosis.advice)
    return list(filter(None, [*context, *cure]))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~!#$@]|^[-+])", r"\\\1", html.escape(without_controls(text), quote=False))
