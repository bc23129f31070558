"""Checks for remedies/deps."""

from bazelw.checks.deps.headers import header_in_no_rule, header_missing_dep, in_whose_rule
from bazelw.checks.deps.java import strict_deps
from bazelw.checks.deps.symbols import link_missing_dep

__all__ = ["header_in_no_rule", "header_missing_dep", "in_whose_rule", "link_missing_dep", "strict_deps"]
