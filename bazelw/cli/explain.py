"""`bazelw explain`: diagnoses a saved log."""

from __future__ import annotations

import argparse
import os
import re
import shlex

from bazelw.bazel import workspace
from bazelw.bazel.invocation import Invocation
from bazelw.cli.commands import UsageError
from bazelw.config import settings
from bazelw.diagnose import catalogue
from bazelw.diagnose.logfile import diagnose_log
from bazelw.report import as_json, blocks, messages
from bazelw.system import masking


def run(options: argparse.Namespace) -> int:
    if os.path.isdir(options.file):
        raise UsageError(f"{options.file} is a folder; give the log file, or - for standard input")
    in_force = settings.in_force(workspace.find_root())
    remedies = [*in_force.own_remedies.values(), *catalogue.load()]
    with open(0 if options.file == "-" else options.file, "rb") as log:
        if log.peek(4).startswith((b"\x1f\x8b", b"PK\x03\x04")):
            raise UsageError(f"{options.file} is compressed; unpack it first, as in: zcat FILE | bazelw explain -")
        diagnoses = diagnose_log(log, remedies, in_force.levels, parse_command(options.command or ""))
    if options.json:
        print(as_json.explanation(diagnoses))
        return 0
    for block in [messages.from_log(one) for one in diagnoses] or [blocks.Block("no known failure in this log")]:
        blocks.show(block, fd=1)
    return 0


def parse_command(command: str) -> Invocation | None:
    """As people paste it: after a prompt, `sudo` or variables, and perhaps with a quote left open."""
    command = command.replace("\\\n", " ")
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    masking.mask_argv(words)
    names = (index for index, word in enumerate(words) if re.fullmatch(r"(?i)(?:[^-=]\S*[/\\])?bazel[\w.-]*", word))
    words = words[next(names, -1) + 1 :]
    end = next((index for index, word in enumerate(words) if re.match(r"\||&&|;$|\d?>", word)), len(words))
    return Invocation.parse(words[:end]) if words else None
