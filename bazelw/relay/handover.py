"""Ways in which this process ends: as another program, or as Bazel ended."""

from __future__ import annotations

import errno
import os

from bazelw.relay.signals import signal
from bazelw.report import notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence
    from typing import NoReturn


def become(program: str, args: Sequence[str], env: Mapping[str, str]) -> NoReturn:
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        try:
            os.execve(program, [program, *args], env)
        except OSError as error:
            if error.errno != errno.ENOEXEC or _is_binary(program):
                raise
            os.execve("/bin/sh", ["sh", program, *args], env)  # As a shell treats a script with no #! line.
    except OSError as error:
        is_missing = error.errno == errno.ENOENT
        hint = " (its interpreter, perhaps)" if is_missing and os.path.exists(program) else ""
        notice.say(f"cannot run {program}: {error.strerror}{hint}")
        os._exit(127 if is_missing else 126)


def finish(status: int) -> NoReturn:
    """Exits with `status`, or dies by the signal that a negative one stands for."""
    if status < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    os._exit(exit_code(status))


def exit_code(status: int) -> int:
    """As a shell would report it."""
    return status if status >= 0 else 128 - status


def _is_binary(path: str) -> bool:
    with open(path, "rb") as file:
        return b"\0" in file.read(128)
