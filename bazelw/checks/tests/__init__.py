"""Checks for remedies/tests. A test may print anything, so each one looks for Bazel's part in the failure."""

from bazelw.checks.tests.arguments import arguments_after_dashes
from bazelw.checks.tests.inputs import data_missing, import_undeclared, path_from_package
from bazelw.checks.tests.isolation import (
    home_is_empty,
    network_is_blocked,
    program_not_on_path,
    sandbox_is_read_only,
    variable_not_passed,
)
from bazelw.checks.tests.timeouts import timed_out

__all__ = [
    "arguments_after_dashes",
    "data_missing",
    "home_is_empty",
    "import_undeclared",
    "network_is_blocked",
    "path_from_package",
    "program_not_on_path",
    "sandbox_is_read_only",
    "timed_out",
    "variable_not_passed",
]
