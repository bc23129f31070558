"""`bazelw explain`: diagnoses a saved log."""

from __future__ import annotations

import argparse
import os
import re
import shlex

from bazelw.bazel import workspace
from bazelw.bazel.invocation import Invocation
from bazelw.checks.saved_log import diagnose_log
from bazelw.cli.usage import UsageError
from bazelw.config import settings
from bazelw.report import as_json, blocks, messages
from bazelw.report.secrets import Secrets


def run(options: argparse.Namespace) -> int:
    if os.path.isdir(options.file):
        raise UsageError(f"{options.file} is a folder; give the log file, or - for standard input")
    in_force = settings.in_force(workspace.find_root())
    invocation = parse_command(options.command or "")
    with open(0 if options.file == "-" else options.file, "rb") as log:
        if log.peek(4).startswith((b"\x1f\x8b", b"PK\x03\x04")):
            raise UsageError(f"{options.file} is compressed; unpack it first, as in: zcat FILE | bazelw explain -")
        found = diagnose_log(log, in_force.remedies(), in_force.permissions, invocation)
    diagnoses = list(map(Secrets(invocation, for_file=False).hidden_in, found))
    if options.json:
        print(as_json.explanation(diagnoses))
        return 0
    for block in list(map(messages.from_log, diagnoses)) or [blocks.Block("no known failure in this log")]:
        blocks.show(block, fd=1)
    return 0


def parse_command(command: str) -> Invocation | None:
    """As people paste it: after a prompt, `sudo` or variables, and perhaps with a quote left open."""
    command = command.replace("\\\n", " ")
    try:
        words = shlex.split(command)
    except ValueError:
        words = command.split()
    names = (index for index, word in enumerate(words) if re.fullmatch(r"(?i)(?:[^-=]\S*[/\\])?bazel[\w.-]*", word))
    words = words[next(names, -1) + 1 :]
    end = next((index for index, word in enumerate(words) if re.match(r"\||&&|;$|\d?>", word)), len(words))
    return Invocation.parse(words[:end]) if words else None
