"""Checks for remedies/migration."""

from bazelw.checks.migration.loads import native_rule_removed
from bazelw.checks.migration.moved_labels import cc_configure_moved, platforms_label_moved
from bazelw.checks.migration.repositories import workspace_disabled

__all__ = ["cc_configure_moved", "native_rule_removed", "platforms_label_moved", "workspace_disabled"]
