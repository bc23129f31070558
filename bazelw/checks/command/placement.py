"""Arguments on the wrong side of the command or of `--`, and commands that this Bazel does not have."""

from __future__ import annotations

import dataclasses
import shlex

from bazelw.bazel import flags
from bazelw.bazel.invocation import COMMANDS, Argument, Invocation, words_of
from bazelw.checks.command import flag_facts
from bazelw.checks.command.flag_facts import (
    follows_run_target,
    located,
    option_named,
    pasteable,
    rejected_flag,
    replacing,
    typed_command,
    with_word,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import SavedLog, Source
from bazelw.config import options
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import nearest

_SUCCESSORS = {
    "sync": "Use `bazel fetch --all`, or `bazel fetch --force --configure` to detect the toolchains again.",
    "analyze-profile": "Open the profile in a trace viewer, such as Perfetto or chrome://tracing.",
}
_HABITS = {
    **dict.fromkeys(("make", "compile"), "build"),
    **dict.fromkeys(("install", "exec"), "run"),
    **dict.fromkeys(("list", "ls"), "query //..."),
    **dict.fromkeys(("stop", "kill"), "shutdown"),
    "modquery": "mod",
}


def mistyped_command(suspicion: Suspicion, source: Source) -> Finding | None:
    typed = suspicion.captured["command"]
    if majors := flags.releases_with_command(typed):
        if majors[-1] < flags.NEWEST:
            return Finding(advice=[f"It ended with Bazel {majors[-1]}.", _SUCCESSORS.get(typed, "")])
        return Finding(advice=[f"It came during Bazel {majors[0]}. Upgrade Bazel, in .bazelversion with Bazelisk."])
    if typed.startswith(("//", ":", "@")):
        return Finding(advice=["A command goes before the target:", with_word(source, typed, ["build", typed])])
    guess = _HABITS.get(typed) or nearest(typed.lower(), COMMANDS, cutoff=0.6)
    return Finding(advice=["Did you mean:", with_word(source, typed, guess.split())] if guess else [])


def bazelw_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    flag, typed = suspicion.captured["flag"], typed_command(source)
    if not typed:
        return Finding()
    argv = typed.argv[: len(typed.argv) - len(typed.tail)]
    if flag not in argv or follows_run_target(typed, flag[2:]):
        return None
    ours = [word for word in argv if word in options.NAMES]
    bazels = [word for word in argv if word not in options.NAMES]
    return Finding(advice=[pasteable([*ours, *bazels, *typed.tail], "bazelw")])


def startup_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    if not flags.is_startup(name) or follows_run_target(source.invocation, name):
        return None
    if isinstance(source, SavedLog):
        return Finding()
    option, typed = option_named(source, name), source.typed
    if not option or option.path:
        return located(source, option)

    def belongs_before(argument: Argument) -> bool:
        if not flags.is_startup(argument.name):
            return False
        return argument.name == name or not (flags.look_up(argument.name) or follows_run_target(typed, argument.name))

    moved = list(filter(belongs_before, typed.flags))
    if not all(source.client.knows_flag(argument.name) for argument in moved) and not typed.reads_once:
        return None
    staying = [argument for argument in typed.arguments if not belongs_before(argument)]
    corrected = typed.with_arguments(words_of(staying)).with_startup(words_of(moved))
    return Finding(fix=replacing(typed, corrected, f"with {shlex.join(words_of(moved))} before '{typed.command}'"))


def command_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    guess = None if flags.look_up(name) else nearest(name, flags.STARTUP_WITH_VALUE | flags.STARTUP_SWITCHES)
    advice = [f"Did you mean --{guess}?"] if guess and guess != name else []
    if flags.is_startup(name):
        advice = ["It is a startup option of another release. Remove it, or run the Bazel that .bazelversion names."]
    if isinstance(source, SavedLog):
        return Finding(advice=advice)
    typed = source.typed
    moved = [
        option
        for option in typed.startup_options
        if _is_command_flag(option.name) and not flags.is_startup(option.name)
    ]
    names = [option.name for option in moved]
    if typed.command not in COMMANDS or name not in names:
        finding = located(source, option_named(source, name))
        if finding.notes and not advice and flags.look_up(name):
            advice = ["Move it from the `startup` line to a `build` line."]
        return dataclasses.replace(finding, advice=advice)
    staying = [option for option in typed.startup_options if option.name not in names]
    corrected = Invocation(words_of(staying), typed.command, [*words_of(moved), *typed.args])
    return Finding(fix=replacing(typed, corrected, f"with {shlex.join(words_of(moved))} after '{typed.command}'"))


def _is_command_flag(name: str) -> bool:
    return bool(flags.look_up(name)) or name.removeprefix("no").startswith(("//", "@"))


def run_args_missing_separator(suspicion: Suspicion, source: Source) -> Finding | None:
    """Everything after the target goes to the program, but for Bazel's own flags."""
    name = rejected_flag(suspicion).name
    if not follows_run_target(source.invocation, name) or name.startswith(("//", "@")):
        return None
    guess = None if "did you mean" in suspicion.evidence else nearest(name, flags.names(), cutoff=0.88)
    facts = {"doubt": f"Or it is a mistyped --{guess}." if guess and guess != name else ""}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    typed, arguments = source.typed, source.typed.arguments
    after_target = [argument.name for argument in arguments].index("") + 1
    aliases = flag_facts.aliases(source)
    bazels = [
        argument
        for argument in arguments[after_target:]
        if argument.name != name
        and (_is_command_flag(argument.name) or aliases & {argument.name, argument.name.removeprefix("no")})
    ]
    programs = [argument for argument in arguments[after_target:] if argument not in bazels]
    args = [*words_of([*arguments[:after_target], *bazels]), "--", *words_of(programs), *typed.tail[1:]]
    corrected = Invocation(typed.startup, "run", args)
    fix = replacing(typed, corrected, f"with -- before {programs[0].words[0]}")
    return Finding(facts=facts | {"command": shlex.join(["bazel", *corrected.argv])}, fix=fix)
