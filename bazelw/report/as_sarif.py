"""SARIF 2.1.0, for code scanning and for editors' viewers: a result for each error, and edits as fixes."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from urllib.parse import quote

import bazelw
from bazelw.report.record import DiagnosisRecord, Edit, FailureRecord, FixRecord, Outcome, Place

_ROOT_ID = "WORKSPACE"
_Object = dict[str, object]


def text_of(outcome: Outcome, root: str | None) -> str:
    results = [result for failure in outcome.failures for result in _results(failure, outcome.diagnoses_of(failure))]
    rules = [{"id": rule_id} for rule_id in dict.fromkeys(result["ruleId"] for result in results)]
    base = {"uri": f"file://{_quoted(root.rstrip('/'))}/"} if root else {"description": {"text": "The workspace."}}
    run = {
        "tool": {"driver": {"name": "bazelw", "version": bazelw.__version__, "rules": rules}},
        "originalUriBaseIds": {_ROOT_ID: base},
        "columnKind": "unicodeCodePoints",
        "results": results,
        "properties": {"failuresTruncated": outcome.failures_truncated},
    }
    return json.dumps({"version": "2.1.0", "runs": [run]}, indent=2) + "\n"


def _results(failure: FailureRecord, diagnoses: Sequence[DiagnosisRecord]) -> Iterator[_Object]:
    unknown = f"bazel-{failure.phase.value}-error" if failure.phase else "bazel-error"
    explanation = [line for diagnosis in diagnoses for line in (diagnosis.title, *diagnosis.advice)]
    result = _result(diagnoses[0].id if failure.is_known else unknown, [failure.message, *explanation], failure)
    related = [place for place in (failure.reached_from, Place(failure.log)) if place and place.file]
    fixes = [fix for diagnosis in diagnoses for fix in (*diagnosis.fixes, *diagnosis.alternatives)]
    # One that was tried is in the file already, or did not help.
    untried = {fix.patch: _fix(fix) for fix in fixes if fix.edits and not fix.applied}
    optional = {"relatedLocations": list(map(_location, related)), "fixes": list(untried.values())}
    yield result | {key: value for key, value in optional.items() if value}
    for error in failure.further_errors:
        yield _result(unknown, [error.message], error)
    for case in [case for case in failure.cases if case.file][1:]:
        yield _result(unknown, [f"{case.name}: {case.message}"], case)


def _result(rule_id: str, lines: Sequence[str], place: Place) -> _Object:
    locations = [_location(place)] if place.file else []
    return {"ruleId": rule_id, "level": "error", "message": _message("\n".join(lines)), "locations": locations}


def _message(text: str) -> _Object:
    """Even in SARIF's plain text, brackets make a link, and braces a placeholder."""
    return {"text": re.sub(r"[{}]", r"\g<0>\g<0>", re.sub(r"\]\(", "] (", text))}


def _location(place: Place) -> _Object:
    physical: _Object = {"artifactLocation": _artifact(place.file or "")}
    if place.line:
        physical["region"] = {"startLine": place.line} | ({"startColumn": place.column} if place.column else {})
    return {"physicalLocation": physical}


def _artifact(path: str) -> _Object:
    return {"uri": f"file://{_quoted(path)}"} if os.path.isabs(path) else {"uri": _quoted(path), "uriBaseId": _ROOT_ID}


def _quoted(path: str) -> str:
    return quote(os.fsencode(path))


def _fix(fix: FixRecord) -> _Object:
    changes = [
        {"artifactLocation": _artifact(file), "replacements": list(map(_replacement, edits))}
        for file, edits in groupby(fix.edits, key=lambda edit: edit.file)
    ]
    description = _message(f"Retry {fix.summary}")
    return {"description": description, "artifactChanges": changes, "properties": {"level": fix.level.value}}


def _replacement(edit: Edit) -> _Object:
    region = {
        "startLine": edit.line,
        "startColumn": edit.column,
        "endLine": edit.end_line,
        "endColumn": edit.end_column,
    }
    return {"deletedRegion": region, "insertedContent": {"text": edit.text}}
