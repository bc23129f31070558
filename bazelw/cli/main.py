"""The entry points. Every import here is paid by every command, so there are few."""

from __future__ import annotations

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


def drop_in() -> NoReturn:
    """`bazel`: it has no words of its own."""
    _prepare()
    from bazelw.cli import wrap

    wrap.run(sys.argv[1:])


def start_in_clone(root: str, entry: str) -> NoReturn:
    """For bin/bazelw, which starts Python without `site` to save time."""
    sys.path[0] = root = os.path.realpath(root)
    version = f"python{sys.version_info.major}.{sys.version_info.minor}"
    sys.path.append(f"{root}/.venv/lib/{version}/site-packages")
    if entry == "hand_over_only":
        _prepare()
        from bazelw.cli import wrap

        wrap.run(sys.argv[1:], can_help=False)
    if entry == "main":
        main()
    drop_in()


def _prepare() -> None:
    if os.name != "posix":
        sys.exit("bazelw: Windows is not supported: it needs POSIX terminals and signals. Use WSL, or Bazel itself.")
    from bazelw import environ
    from bazelw.relay.signals import signal

    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # No traceback, however early the Ctrl-C.
    environ.restore()
