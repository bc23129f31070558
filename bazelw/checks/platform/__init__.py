"""Checks for remedies/platform: select(), platforms and toolchain resolution."""

from bazelw.checks.platform.selects import select_ambiguous, select_no_match
from bazelw.checks.platform.toolchains import (
    cross_toolchain_missing,
    incompatible_target,
    no_matching_toolchain,
    platform_invalid,
    with_target_platform,
)

__all__ = [
    "cross_toolchain_missing",
    "incompatible_target",
    "no_matching_toolchain",
    "platform_invalid",
    "select_ambiguous",
    "select_no_match",
    "with_target_platform",
]
