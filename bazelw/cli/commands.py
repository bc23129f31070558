"""Parses and dispatches bazelw's own commands."""

from __future__ import annotations

import argparse
import importlib
import io
import signal
import sys

from bazelw.cli.usage import UsageError
from bazelw.system import crash, notice
from bazelw.system.masking import printable

_EPILOG = """\
Any other command is Bazel's: bazelw build //app. So are help, version and --version.

options before a command of Bazel's:
  --fix           make the safe edits that the build proves
  --unsafe-fixes  with --fix or --diff: also the edits that are somebody's decision
  --diff          run Bazel once, change nothing, and print the edits as a patch

variables:
  BAZELW_BAZEL   the real Bazel, overriding the search
  BAZELW_DEBUG   1 says why each remedy did or did not fire, and what each check ran
  BAZELW_MODE    auto (default), fix, ask, strict, explain or off
  BAZELW_REPORT  a file to write a JSON report of the attempts to
"""


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="bazelw",
        description="A drop-in bazel that fixes or explains known build failures.",
        epilog=_EPILOG,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    commands = parser.add_subparsers(dest="name", required=True, title="commands of its own", metavar="COMMAND")

    explain = commands.add_parser("explain", help="diagnose a saved log")
    explain.add_argument("--json", action="store_true", help="print JSON")
    explain.add_argument("--command", metavar="CMD", help="the command that printed the log, as one word")
    explain.add_argument("file", metavar="FILE", help="the log, or - for standard input")

    remedies = commands.add_parser("remedies", help="list the catalogue, or show one remedy")
    remedies.add_argument("id", metavar="ID", nargs="?")

    fixes = commands.add_parser("fixes", help="list, save or forget the fixes remembered here")
    fixes.add_argument("action", nargs="?", choices=("list", "save", "forget"), default="list")
    fixes.add_argument("ids", metavar="ID", nargs="*", help="only the fixes of these remedies")

    commands.add_parser("undo", help="take back the edits of the last command that made any")

    commands.add_parser("doctor", help="check Bazel, the settings and this machine")

    shim = commands.add_parser("shim", help="put a drop-in bazel in a folder")
    shim.add_argument("folder", metavar="DIR", nargs="?", help="default: a folder of its own")
    return parser


def run(argv: list[str]) -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    options = _parser().parse_args(argv)
    try:
        exit_code: int = importlib.import_module(f"bazelw.cli.{options.name}").run(options)
    except UsageError as error:
        notice.say(printable(str(error)))
        return 2
    except OSError as error:
        notice.say(printable(f"{error.filename or options.name}: {error.strerror or error}"))
        return 2
    except Exception as error:
        crash.report(f"bazelw {options.name}", error)
        return 1
    return exit_code
