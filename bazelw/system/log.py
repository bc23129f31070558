"""Warnings, and what BAZELW_DEBUG=1 adds."""

import os

from bazelw.system import notice
from bazelw.system.masking import printable

_LONGEST_LINE = 500


def warn(problem: str) -> None:
    notice.say("warning: " + printable(problem)[:_LONGEST_LINE])


def is_debugging() -> bool:
    return os.environ.get("BAZELW_DEBUG", "").strip().lower() not in ("", "0", "false")


def debug(line: str) -> None:
    if is_debugging():
        notice.say("debug: " + printable(line)[:_LONGEST_LINE])
