"""The rule that a source evidently belongs to, when no rule lists it."""

from __future__ import annotations

import os
import re

from bazelw.bazel.query import Rule
from bazelw.model.label import Label
from bazelw.probes.build import Build

STAND_IN = re.compile(r"(?i)fake|mock|stub|dummy")
_FOR_TESTS = re.compile(r"(?:^|[/_.-])tests?[_.-]|Test|(?i:fake|mock)")


def home_of(build: Build, file: Label, user: Rule) -> Rule | None:
    """The rule that needs it, if that has the files beside it. Or else the only library that has them."""
    if STAND_IN.search(file.name) and not user.is_for_tests_only:
        return None
    neighbours = [rule for rule in build.project.rules_beside(file) if _has_one_like(rule, file)]
    libraries = [rule for rule in neighbours if not (rule.is_for_tests_only or rule.is_program)]
    # What a test uses is mostly the code under test.
    is_under_test = user.is_for_tests_only and libraries and not _FOR_TESTS.search(file.name)
    if any(rule.label == user.label for rule in neighbours) and not is_under_test:
        return user
    return libraries[0] if len(libraries) == 1 else None


def with_its_header(build: Build, file: Label) -> Rule | None:
    """The only library that has a header of the same name."""
    stem = os.path.splitext(file.name)[0]
    rules = build.project.rules_beside(file)
    found = [rule for rule in rules if any(os.path.splitext(each.name)[0] == stem for each in rule.labels("hdrs"))]
    return found[0] if len(found) == 1 else None


def _has_one_like(rule: Rule, file: Label) -> bool:
    return rule.kind != "filegroup" and any(_kind_of(source) == _kind_of(file) for source in rule.labels("srcs"))


def _kind_of(file: Label) -> tuple[str, str]:
    return os.path.dirname(file.path), os.path.splitext(file.name)[1]
