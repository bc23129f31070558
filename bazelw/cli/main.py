"""The entry points. Every import here is paid by every command, so there are few."""

from __future__ import annotations

import gc
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

OWN_COMMANDS = ("explain", "remedies", "fixes", "doctor", "shim")


def main() -> NoReturn:
    """`bazelw`: Bazel, plus commands of its own."""
    if sys.argv[1:2] and sys.argv[1] in (*OWN_COMMANDS, "--help", "-h"):
        _prepare()
        from bazelw.cli import commands

        sys.exit(commands.run(sys.argv[1:]))
    drop_in()


def drop_in(can_help: bool = True) -> NoReturn:
    """`bazel`: it has no words of its own."""
    _prepare()
    from bazelw.start import wrap

    wrap.run(sys.argv[1:], can_help)


def start_in_clone(root: str, entry: str) -> NoReturn:
    """For bin/bazelw, which starts Python without `site` to save time."""
    sys.path.append(f"{root}/.venv/lib/python{sys.version_info.major}.{sys.version_info.minor}/site-packages")
    if entry == "main":
        main()
    drop_in(can_help=entry == "drop_in")


def _prepare() -> None:
    if os.name != "posix":
        sys.exit("bazelw: Windows is not supported: it needs POSIX terminals and signals. Use WSL, or Bazel itself.")
    from bazelw.start import signal

    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # No traceback for a Ctrl-C from here on.
    gc.set_threshold(20_000)  # Starting up makes no garbage worth the time to look for it.
    from bazelw.system import environ

    environ.restore()
