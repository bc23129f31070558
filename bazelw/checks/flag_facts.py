"""What is known of a flag that Bazel rejected: where it was written, and which releases have it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from enum import Enum, auto

from bazelw.bazel import flags
from bazelw.bazel.invocation import BUILDING, Argument, Invocation, read_argument
from bazelw.bazel.rc import Option
from bazelw.catalogue.matching import Suspicion
from bazelw.checks import version
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, location_of
from bazelw.system.words import listing, nearest


class Age(Enum):
    TOO_NEW = auto()
    REMOVED = auto()
    UNKNOWN = auto()


def rejected_flag(suspicion: Suspicion) -> Argument:
    return read_argument([suspicion.captured["flag"]])


def follows_run_target(invocation: Invocation | None, name: str) -> bool:
    """Whether the flag stands where it could have been meant for the program."""
    names = [argument.name for argument in invocation.arguments] if invocation and invocation.command == "run" else []
    return "" in names and name in names[names.index("") :]


def option_named(build: Build, name: str) -> Option | None:
    return next(iter(build.options.named(name) + build.client.startup.named(name)), None)


def located(
    build: Build, option: Option | None, checked: Sequence[str] = (), facts: Mapping[str, str] | None = None
) -> Finding:
    """A finding that first says where the option was written."""
    if not option:
        return Finding(checked, facts or {})
    config = option.section.partition(":")[2]
    origin = f"it comes from {build.origin(option)}" + (f", through --config={config}" if config else "")
    return Finding([origin, *checked], {"where": build.origin(option), **(facts or {})}, location=location_of(option))


def if_age_is(wanted: Age, suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    age, facts = _age_of(name, source)
    if age is not wanted:
        return None
    if path := _rc_file_in_echo(suspicion):
        facts["where"] = path
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    option = option_named(source, name)
    if option:
        facts.pop("where", None)
    return located(source, option, [] if "guess" in facts else [version.describe(source)], facts)


def _age_of(name: str, source: Source) -> tuple[Age, dict[str, str]]:
    flag = flags.look_up(name)
    if not flag:
        is_provisional = re.match(r"(?:no)?(?:incompatible|experimental)_", name)
        if guess := nearest(name, flags.names(), cutoff=0.95 if is_provisional else 0.75):
            return Age.UNKNOWN, {"guess": f"Did you mean --{guess}?"}
        return Age.REMOVED if is_provisional else Age.UNKNOWN, {}
    command = source.invocation.command if source.invocation else None
    if command and command not in flag.commands and not (command in BUILDING and "build" in flag.commands):
        return Age.UNKNOWN, {"guess": f"It is a flag of {listing(flag.commands)}, and not of {command}."}
    facts = {"known": f"Bazel {flag.first or '0.x'} to {flag.last} have it"}
    is_too_new = source.version[0] <= flag.first if source.version else flag.first > 0 and flag.last == flags.NEWEST
    if is_too_new:
        return Age.TOO_NEW, facts
    return Age.REMOVED if flag.last < flags.NEWEST else Age.UNKNOWN, facts


def _rc_file_in_echo(suspicion: Suspicion) -> str:
    path = ""
    for line in (*suspicion.failure.context, *suspicion.failure.output):
        if found := re.search(r"Reading rc options for '[\w-]+' from (.+):$", line):
            path = found[1]
        elif path and "options:" in line and suspicion.captured["flag"] in line:
            return path
    return ""
