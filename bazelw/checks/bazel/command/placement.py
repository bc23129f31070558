"""Arguments on the wrong side of the command or of `--`, and commands that this Bazel does not have."""

from __future__ import annotations

import shlex

from bazelw.bazel.invocation import COMMANDS, Argument, Invocation, words_of
from bazelw.checks.bazel.command import arguments
from bazelw.checks.bazel.command.arguments import (
    follows_run_target,
    located,
    option_named,
    pasteable,
    rejected_flag,
    replacing,
    with_word,
)
from bazelw.config import options
from bazelw.knowledge import flags
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog, Source
from bazelw.system.words import nearest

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
        if majors[-1] == flags.NEWEST:
            return Finding("newer", {"major": str(majors[0])})
        return Finding(typed if typed in suspicion.remedy.cases else "ended", {"major": str(majors[-1])})
    if typed.startswith(("//", ":", "@")):
        return Finding("target-first", with_word(source, typed, ["build", typed]))
    guess = _HABITS.get(typed) or nearest(typed.lower(), COMMANDS, cutoff=0.6)
    return Finding("mistyped", with_word(source, typed, guess.split())) if guess else Finding()


def bazelw_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    flag, typed = suspicion.captured["flag"], source.typed
    if not typed:
        return Finding()
    argv = typed.argv[: len(typed.argv) - len(typed.tail)]
    if flag not in argv or follows_run_target(typed, flag[2:]):
        return None
    ours = [word for word in argv if word in options.NAMES]
    bazels = [word for word in argv if word not in options.NAMES]
    return Finding("typed", {"corrected": pasteable([*ours, *bazels, *typed.tail], "bazelw")})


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
    return _moving(moved, typed, corrected)


def command_option_misplaced_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    return _by_its_name(rejected_flag(suspicion).name)


def command_option_misplaced(suspicion: Suspicion, build: Build) -> Finding | None:
    name, typed = rejected_flag(suspicion).name, build.typed
    moved = [each for each in typed.startup_options if _is_command_flag(each.name) and not flags.is_startup(each.name)]
    names = [option.name for option in moved]
    if typed.command not in COMMANDS or name not in names:
        found, named = located(build, option_named(build, name)), _by_its_name(name)
        is_on_wrong_line = arguments.is_in_rc_file(found) and flags.look_up(name)
        return found.as_case(named.case or ("on-startup-line" if is_on_wrong_line else ""), **named.facts)
    staying = [option for option in typed.startup_options if option.name not in names]
    return _moving(moved, typed, Invocation(words_of(staying), typed.command, [*words_of(moved), *typed.args]))


def _by_its_name(name: str) -> Finding:
    if flags.is_startup(name):
        return Finding("of-other-release")
    guess = None if flags.look_up(name) else nearest(name, flags.STARTUP_WITH_VALUE | flags.STARTUP_SWITCHES)
    return Finding("mistyped", {"guess": guess}) if guess else Finding()


def _moving(moved: list[Argument], typed: Invocation, corrected: Invocation) -> Finding:
    return Finding(
        facts={"moved": shlex.join(words_of(moved)), "command": typed.command}, fix=replacing(typed, corrected)
    )


def _is_command_flag(name: str) -> bool:
    return bool(flags.look_up(name)) or name.removeprefix("no").startswith(("//", "@"))


def run_args_missing_separator(suspicion: Suspicion, source: Source) -> Finding | None:
    """Everything after the target goes to the program, but for Bazel's own flags."""
    name = rejected_flag(suspicion).name
    if not follows_run_target(source.invocation, name) or name.startswith(("//", "@")):
        return None
    guess = None if "did you mean" in suspicion.evidence else nearest(name, flags.names(), cutoff=0.88)
    facts = {"guess": None if guess == name else guess}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    typed, given = source.typed, source.typed.arguments
    after_target = [argument.name for argument in given].index("") + 1
    aliases = arguments.aliases(source)
    bazels = [
        argument
        for argument in given[after_target:]
        if argument.name != name
        and (_is_command_flag(argument.name) or aliases & {argument.name, argument.name.removeprefix("no")})
    ]
    programs = [argument for argument in given[after_target:] if argument not in bazels]
    args = [*words_of([*given[:after_target], *bazels]), "--", *words_of(programs), *typed.tail[1:]]
    corrected = Invocation(typed.startup, "run", args)
    facts |= {"first": programs[0].words[0], "corrected": pasteable(corrected.argv)}
    return Finding(facts=facts, fix=replacing(typed, corrected))
