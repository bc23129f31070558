"""Readers work out facts from the text and the command alone, so they serve saved logs too.

Each returns more facts for the remedy's placeholders, or None to reject the suspicion.
"""

from collections.abc import Callable

from bazelw.diagnose.findings import Suspicion
from bazelw.diagnose.readers import build_files, command_line, compiles, downloads
from bazelw.diagnose.readers.case import Case, Facts

__all__ = ["READERS", "Case"]

READERS: dict[str, Callable[[Suspicion, Case], Facts]] = {
    "cxx-standard": compiles.cxx_standard,
    "cycle": build_files.cycle,
    "failed-download": downloads.failed_download,
    "flag-age": command_line.flag_age,
    "load-statement": build_files.load_statement,
    "nearest-command": command_line.nearest_command,
    "no-target-given": command_line.no_target_given,
    "only-absolute-paths": compiles.only_absolute_paths,
    "renamed-flag": command_line.renamed_flag,
    "run-argument": command_line.run_argument,
    "standard-header": compiles.standard_header,
    "startup-option": command_line.startup_option,
    "typographic": command_line.typographic,
    "unknown-startup-option": command_line.unknown_startup_option,
    "visibility": build_files.visibility,
    "warning-in-dependency": compiles.warning_in_dependency,
    "xnnpack-define": compiles.xnnpack_define,
}
