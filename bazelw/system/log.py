"""Warnings, and what BAZELW_DEBUG=1 adds."""

import os

from bazelw.system import notice
from bazelw.system.masking import mask, without_controls

_LONGEST_LINE = 500
# Masking takes time, and a secret that starts within a line's length ends long before this.
_LONGEST_MASKED = 16 * _LONGEST_LINE


def warn(problem: str) -> None:
    notice.say("warning: " + without_controls(mask(notice.masked(problem[:_LONGEST_MASKED])))[:_LONGEST_LINE])


def is_debugging() -> bool:
    return os.environ.get("BAZELW_DEBUG", "").strip().lower() not in ("", "0", "false")


def debug(line: str) -> None:
    if is_debugging():
        notice.say(f"debug: {loggable(line)}")


def loggable(line: str) -> str:
    return without_controls(notice.masked_for_log(line[:_LONGEST_MASKED]))[:_LONGEST_LINE]
