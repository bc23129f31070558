"""Annotations and a job summary on GitHub Actions, escaped so that text from a build stays text."""

from __future__ import annotations

import html
import os
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from bazelw.diagnose.findings import Diagnosis
from bazelw.report.blocks import unmarked
from bazelw.system import notice
from bazelw.system.masking import printable

if TYPE_CHECKING:
    from bazelw.repair.session import Attempt


def publish(attempts: Sequence[Attempt], status: int, root: str | None) -> None:
    found = {(one.id, one.title): (one, one.id in attempt.applied) for attempt in attempts for one in attempt.diagnoses}
    checkout = os.path.realpath(os.environ.get("GITHUB_WORKSPACE") or root or ".")
    for diagnosis, is_applied in found.values():
        notice.write(annotation(diagnosis, is_applied, "error" if status else "warning", checkout))
    if path := os.environ.get("GITHUB_STEP_SUMMARY"):
        lines = [f"### bazelw: exit code {status} after {len(attempts)} attempt{'s' * (len(attempts) != 1)}", ""]
        for diagnosis, is_applied in found.values():
            lines.append(f"- **{_markdown(diagnosis.title)}** (`{diagnosis.id}`)")
            lines += [f"  - {_markdown(line)}" for line in _details(diagnosis, is_applied)]
        with open(path, "a", encoding="utf-8") as summary:
            summary.write("\n".join([*lines, "", ""]))


def annotation(diagnosis: Diagnosis, is_applied: bool, severity: str, checkout: str) -> str:
    properties = {"title": printable(f"bazelw: {diagnosis.title} [{diagnosis.id}]")}
    path, line = os.path.realpath(diagnosis.place[0] or "/"), diagnosis.place[1]
    if path.startswith(checkout + "/") and os.path.isfile(path):
        properties = {"file": path.removeprefix(checkout + "/"), "line": str(line or 1)} | properties
    listed = ",".join(
        f"{key}={_escaped(value).replace(':', '%3A').replace(',', '%2C')}" for key, value in properties.items()
    )
    message = "\n".join(map(printable, _details(diagnosis, is_applied)))
    return f"::{severity} {listed}::{_escaped(message)}\n"


def _details(diagnosis: Diagnosis, is_applied: bool) -> list[str]:
    retries = [f"Retried {fix}" for fix in diagnosis.fixes]
    advice = [unmarked(line) for line in diagnosis.advice]
    return list(filter(None, [diagnosis.cause, *diagnosis.finding.checked, *(retries if is_applied else advice)]))


def _escaped(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")


def _markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~!#$@]|^[-+])", r"\\\1", html.escape(printable(text), quote=False))
