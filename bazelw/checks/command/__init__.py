"""Checks for remedies/command: arguments that are missing, misplaced, misnamed or damaged on their way here."""

from bazelw.checks.command.configs import undefined_config
from bazelw.checks.command.pasting import launcher_splits_arguments, typographic_characters
from bazelw.checks.command.patterns import relative_label, target_pattern_invalid, word_taken_as_target
from bazelw.checks.command.placement import (
    bazelw_option_misplaced,
    command_option_misplaced,
    mistyped_command,
    run_args_missing_separator,
    startup_option_misplaced,
)
from bazelw.checks.command.rejected_flags import (
    flag_of_other_command,
    flag_removed,
    flag_renamed,
    flag_too_new,
    flag_unknown,
)
from bazelw.checks.command.targets import missing_target, no_test_targets, run_needs_one_target, run_not_executable
from bazelw.checks.command.values import flag_syntax, flag_value_invalid, starlark_flag_not_loaded

__all__ = [
    "bazelw_option_misplaced",
    "command_option_misplaced",
    "flag_of_other_command",
    "flag_removed",
    "flag_renamed",
    "flag_syntax",
    "flag_too_new",
    "flag_unknown",
    "flag_value_invalid",
    "launcher_splits_arguments",
    "missing_target",
    "mistyped_command",
    "no_test_targets",
    "relative_label",
    "run_args_missing_separator",
    "run_needs_one_target",
    "run_not_executable",
    "starlark_flag_not_loaded",
    "startup_option_misplaced",
    "target_pattern_invalid",
    "typographic_characters",
    "undefined_config",
    "word_taken_as_target",
]
