"""Flags that this Bazel does not take: renamed, removed, too new, of another command, or mistyped."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from enum import Enum, auto

from bazelw.bazel import flags, spelling
from bazelw.bazel.invocation import COMMANDS, Argument, words_of
from bazelw.checks import version
from bazelw.checks.command import flag_facts, rc_edits
from bazelw.checks.command.flag_facts import (
    command_of,
    located,
    option_named,
    rejected_flag,
    replacing,
    traced,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing, nearest


class Reason(Enum):
    TOO_NEW = auto()
    REMOVED = auto()
    OTHER_COMMAND = auto()
    UNKNOWN = auto()


_OLDEST_IN_USE = 5
# Settings that live on under a name that no rule derives.
_MOVED = {
    "swiftcopt": "--@rules_swift//swift:copt",
    "host_swiftcopt": "--@rules_swift//swift:exec_copt",
    "experimental_execution_log_file": "--execution_log_compact_file",
    "remote_default_platform_properties": "--remote_default_exec_properties=NAME=VALUE",
}
_PROVISIONAL = re.compile(r"(?:no)?(?:incompatible|experimental)_")


def _reason(suspicion: Suspicion, source: Source) -> Reason:
    name, running = rejected_flag(suspicion).name, source.version
    flag = flags.look_up(name)
    if not flag:
        return Reason.REMOVED if _PROVISIONAL.match(name) and not _guess(name, source) else Reason.UNKNOWN
    command = command_of(suspicion, source)
    if command in COMMANDS and command not in flag.commands:
        return Reason.OTHER_COMMAND
    if not running:
        if flag.last < flags.NEWEST and not flags.successor_of(name):
            return Reason.REMOVED
        return Reason.TOO_NEW if flag.first else Reason.OTHER_COMMAND
    if not flags.has(name, running):
        return Reason.TOO_NEW if running[0] <= flag.first else Reason.REMOVED
    if not flag.is_for(command, running[0]):
        return Reason.OTHER_COMMAND
    return Reason.REMOVED if running[0] > flags.NEWEST else Reason.UNKNOWN


def _guess(name: str, source: Source) -> str | None:
    aliases = flag_facts.aliases(source) if isinstance(source, Build) else ()
    return nearest(name, [*flags.names(), *aliases], cutoff=0.95 if _PROVISIONAL.match(name) else 0.75)


def flag_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    if _reason(suspicion, source) is not Reason.REMOVED:
        return None
    name = rejected_flag(suspicion).name
    flag, facts = flags.look_up(name), {"name": name}
    if flag:
        was_idle = flag.does_nothing_in(flag.last)
        facts["known"] = f"Bazel {flag.last or '0.x'} is the last known to have it" + (
            ", and there it did nothing" if was_idle else ""
        )
        # A log may as well come from a release before the first that had it.
        is_sure = source.version or flag.first < _OLDEST_IN_USE
        facts["doubt"] = "" if is_sure else f"If this Bazel is older than {flag.first}, upgrade Bazel instead."
    finding = _with_version(traced(suspicion, source, name, facts), source)
    if name in _MOVED:
        return dataclasses.replace(finding, advice=finding.advice or [f"Replace it with {_MOVED[name]}."])
    if isinstance(source, Build) and (option := option_named(source, name)):
        return rc_edits.offering(finding, source, option)
    return finding


def flag_too_new(suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    flag = flags.look_up(name)
    if not flag or _reason(suspicion, source) is not Reason.TOO_NEW:
        return None
    release = next(release for release in flags.RELEASES if release[0] == flag.first)
    return _with_version(traced(suspicion, source, name, {"name": name, "release": "{}.{}".format(*release)}), source)


def _with_version(finding: Finding, source: Source) -> Finding:
    if isinstance(source, SavedLog):
        return finding
    advice = [version.USE_THE_PIN] if source.is_pin_unmet else []
    return dataclasses.replace(finding, checked=[version.describe(source)], advice=advice)


def flag_of_other_command(suspicion: Suspicion, source: Source) -> Finding | None:
    name, command = rejected_flag(suspicion).name, command_of(suspicion, source)
    flag = flags.look_up(name)
    if not flag or _reason(suspicion, source) is not Reason.OTHER_COMMAND:
        return None
    major = source.version[0] if source.version else flag.last
    takers = [other for other in flag.commands if flag.is_for(other, major)]
    # The first of these is the one that the others inherit it from.
    owner = next((other for other in ("build", "test", "query", *takers) if other in takers), "build")
    facts = {"name": name, "owner": owner} | ({"command": f"`bazel {command}`"} if command else {})
    finding = traced(suspicion, source, name, facts)
    if finding.notes:
        return dataclasses.replace(finding, advice=[f"Move it to a line that starts with `{owner}`."])
    if command == "query" and "cquery" in takers:
        return dataclasses.replace(finding, advice=["Remove it, or use `bazel cquery`, which applies build flags."])
    return dataclasses.replace(finding, advice=["Remove it."]) if isinstance(source, Build) else finding


def flag_unknown(suspicion: Suspicion, source: Source) -> Finding | None:
    if _reason(suspicion, source) is not Reason.UNKNOWN:
        return None
    name = rejected_flag(suspicion).name
    finding = traced(suspicion, source, name, {"flag": name if name.startswith("-") else f"--{name}"})
    if "did you mean" in suspicion.evidence:
        # All that Bazel leaves to add is the place.
        return dataclasses.replace(finding, advice=["Correct it there."]) if finding.notes else None
    guess = _guess(name, source)
    return dataclasses.replace(finding, advice=[f"Did you mean --{guess}?"]) if guess and guess != name else finding


def flag_renamed(suspicion: Suspicion, source: Source) -> Finding | None:
    rejected = rejected_flag(suspicion)
    if isinstance(source, SavedLog):
        # Bazel goes on taking an old name for years, so one that refuses it is older than both.
        others = [] if flags.successor_of(rejected.name) else spelling.replacements(rejected, only_newer=True)
        facts = {"name": rejected.name, "new": _spelt(others[-1])} if others else {}
        return traced(suspicion, source, rejected.name, facts) if facts else None
    named = source.options.named(rejected.name)
    option = next((option for option in named if flag_facts.replacement(source, option.argument)), None)
    if not option:
        return None
    facts = {"name": rejected.name, "new": _spelt(flag_facts.replacement(source, option.argument))}
    if option.path:
        return rc_edits.offering(located(source, option, facts=facts), source, option)
    typed = source.typed
    renamed = {flag.words: new for flag in typed.flags if (new := flag_facts.replacement(source, flag))}
    summary = f"with {listing(map(_spelt, renamed.values()), 9)} in place of {listing(map(' '.join, renamed), 9)}"
    arguments = [new for argument in typed.arguments for new in renamed.get(argument.words, [argument])]
    return Finding(facts=facts, fix=replacing(typed, typed.with_arguments(words_of(arguments)), summary))


def _spelt(arguments: Sequence[Argument]) -> str:
    return " ".join(map(str, arguments))
