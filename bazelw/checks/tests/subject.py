"""The test that a suspicion is about."""

from __future__ import annotations

from collections.abc import Callable
from functools import wraps

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Check, Source, once
from bazelw.model.failure import Kind, Location
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion

LIKELY = {"probably": "probably "}


def of_a_test(check: Callable[[Suspicion, Source, Label], Finding | None]) -> Check:
    """In a saved log any text may raise the suspicion, but only a test's own output counts."""

    @wraps(check)
    def checking(suspicion: Suspicion, source: Source) -> Finding | None:
        failure = suspicion.failure
        return check(suspicion, source, failure.target) if failure.kind is Kind.TEST and failure.target else None

    return checking


@once
def rule_of(build: Build, test: Label) -> Rule | None:
    return next(iter(query.rules(build.client, [test])), None)


def place_of(build: Build, test: Label) -> Location | None:
    return build.tree.declaration(test)
