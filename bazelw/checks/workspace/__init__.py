"""Checks for remedies/workspace."""

from bazelw.checks.workspace.access import file_not_exported, visibility
from bazelw.checks.workspace.checkout import configure_not_run, not_in_workspace
from bazelw.checks.workspace.cycles import dependency_cycle
from bazelw.checks.workspace.globs import empty_glob
from bazelw.checks.workspace.symlinks import stale_symlink
from bazelw.checks.workspace.typos import label_typo
from bazelw.checks.workspace.wrong_labels import missing_input, nearest_target

__all__ = [
    "configure_not_run",
    "dependency_cycle",
    "empty_glob",
    "file_not_exported",
    "label_typo",
    "missing_input",
    "nearest_target",
    "not_in_workspace",
    "stale_symlink",
    "visibility",
]
