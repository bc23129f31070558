"""Checks for remedies/rust."""

from bazelw.checks.own_target import in_own_target

__all__ = ["in_own_target"]
