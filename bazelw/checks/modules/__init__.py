"""Checks for remedies/modules."""

from bazelw.checks.modules.failed import dependency_failed, not_in_this_version
from bazelw.checks.modules.imports import use_repo_missing, use_repo_stale
from bazelw.checks.modules.nested import nested_workspace, package_ignored
from bazelw.checks.modules.resolution import (
    compatibility_level,
    direct_dependency_raised,
    module_not_found,
    yanked_version,
)
from bazelw.checks.modules.undefined import repo_not_defined
from bazelw.checks.modules.unseen import missing_bazel_dep, unseen_by_dependency

__all__ = [
    "compatibility_level",
    "dependency_failed",
    "direct_dependency_raised",
    "missing_bazel_dep",
    "module_not_found",
    "nested_workspace",
    "not_in_this_version",
    "package_ignored",
    "repo_not_defined",
    "unseen_by_dependency",
    "use_repo_missing",
    "use_repo_stale",
    "yanked_version",
]
