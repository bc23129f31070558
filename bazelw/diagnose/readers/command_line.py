"""Readers for errors about the command line."""

from __future__ import annotations

import re
import shlex

from bazelw.bazel import flags, spelling
from bazelw.bazel.invocation import BUILDING, COMMANDS, Argument, Invocation, read_argument
from bazelw.diagnose.findings import Suspicion
from bazelw.diagnose.readers.case import Case, Facts
from bazelw.system.words import listing, nearest


def bad_flag(suspicion: Suspicion) -> Argument:
    return read_argument([suspicion.facts["flag"]])


def follows_run_target(invocation: Invocation | None, name: str) -> bool:
    """Whether the flag stands where it could have been meant for the program."""
    names = [argument.name for argument in invocation.arguments] if invocation and invocation.command == "run" else []
    return "" in names and name in names[names.index("") :]


def startup_option(suspicion: Suspicion, case: Case) -> Facts:
    name = bad_flag(suspicion).name
    return {} if flags.is_startup(name) and not follows_run_target(case.invocation, name) else None


def run_argument(suspicion: Suspicion, case: Case) -> Facts:
    name = bad_flag(suspicion).name
    if not follows_run_target(case.invocation, name):
        return None
    guess = nearest(name, flags.names(), cutoff=0.88)
    return {"doubt": f"Or it is a mistyped --{guess}." if guess and guess != name else ""}


def renamed_flag(suspicion: Suspicion, case: Case) -> Facts:
    others = spelling.renamings(bad_flag(suspicion), only_newer=case.exit_code is None)
    return {"new": str(others[0])} if others else None


def flag_age(suspicion: Suspicion, case: Case) -> Facts:
    """Serves three remedies, and accepts the one whose `age` fact the table of flags bears out."""
    name = bad_flag(suspicion).name
    flag, version = flags.look_up(name), case.version()
    command = case.invocation.command if case.invocation else None
    if not flag:
        is_provisional = re.match(r"(?:no)?(?:incompatible|experimental)_", name)
        guess = nearest(name, flags.names(), cutoff=0.95 if is_provisional else 0.75)
        age = "removed" if is_provisional and not guess else "unknown"
        facts = {"guess": f"Did you mean --{guess}?"} if guess else {}
    elif command and command not in flag.commands and not (command in BUILDING and "build" in flag.commands):
        age, facts = "unknown", {"guess": f"It is a flag of {listing(flag.commands)}, and not of {command}."}
    else:
        is_new = version[0] <= flag.first if version else flag.first > 0 and flag.last == flags.NEWEST
        age = "new" if is_new else "removed" if flag.last < flags.NEWEST else "unknown"
        facts = {"known": f"Bazel {flag.first or '0.x'} to {flag.last} have it"}
    return facts | _rc_file_in_echo(suspicion) if age == suspicion.facts["age"] else None


def _rc_file_in_echo(suspicion: Suspicion) -> dict[str, str]:
    path = ""
    for line in (*suspicion.failure.context, *suspicion.failure.output):
        if found := re.search(r"Reading rc options for '[\w-]+' from (.+):$", line):
            path = found[1]
        elif path and "options:" in line and suspicion.facts["flag"] in line:
            return {"where": path}
    return {}


def unknown_startup_option(suspicion: Suspicion, case: Case) -> Facts:
    name = bad_flag(suspicion).name
    guess = None if flags.look_up(name) else nearest(name, flags.STARTUP_WITH_VALUE | flags.STARTUP_SWITCHES)
    return {"guess": f"Did you mean --{guess}?"} if guess and guess != name else {}


def nearest_command(suspicion: Suspicion, case: Case) -> Facts:
    typed = suspicion.facts["command"]
    guess = "fetch --all" if typed == "sync" else nearest(typed, COMMANDS - {typed}, cutoff=0.6)
    return {"guess": guess} if guess else {}


def typographic(suspicion: Suspicion, case: Case) -> Facts:
    if case.invocation is None:
        is_shown = re.search(r"""(?:[\s'=:/]|^)(?:[–—]-?\w|[“”]\S)""", suspicion.evidence)
        return {} if is_shown else None
    words = case.invocation.argv[: len(case.invocation.argv) - len(case.invocation.tail)]
    damaged = [word for word in words if spelling.in_ascii([word]) != [word] or re.search("[“”]", word)]
    # Bazel mangles the characters themselves, so the error is tied to a word by its plain parts.
    parts = [part for word in damaged for part in spelling.TYPOGRAPHIC.split(re.sub(r"^--\w+=", "", word))]
    mended = spelling.in_ascii(words)
    # It may as well blame a plain word that stands between the quotes.
    enclosed = [f"'{word}'" for word in words if word not in mended]
    signs = [*(re.split("[=:]", part)[0] for part in parts if part), *enclosed]
    if mended == words or not any(sign in suspicion.evidence for sign in signs):
        return None
    return {"words": listing(damaged), "command": shlex.join(["bazel", *mended])}


def no_target_given(suspicion: Suspicion, case: Case) -> Facts:
    invocation = case.invocation
    if invocation is None:
        return None if "No test targets" in suspicion.evidence else {}
    if invocation.targets or invocation.tail or any(one.name == "target_pattern_file" for one in invocation.flags):
        return None
    return {"command": invocation.command or "build"}
