"""Checks for remedies/command: arguments that are missing, misplaced, misnamed or damaged on their way here."""

from __future__ import annotations

import dataclasses
import os
import re
import shlex
from collections.abc import Sequence

from bazelw.bazel import flags, launchers, query, spelling
from bazelw.bazel.invocation import COMMANDS, Argument, Invocation, words_of
from bazelw.catalogue.matching import Suspicion
from bazelw.checks import flag_facts
from bazelw.checks.finding import Finding
from bazelw.checks.flag_facts import Age, follows_run_target, located, rejected_flag
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.checks.targets import graph, missing
from bazelw.model.change import Fix, ReplaceArguments
from bazelw.model.label import Label
from bazelw.system import environ, files
from bazelw.system.words import listing, nearest
from bazelw.workspace import tree


def _replacing(typed: Invocation, corrected: Invocation, summary: str) -> Fix:
    return Fix((ReplaceArguments(tuple(typed.argv), tuple(corrected.argv)),), summary)


def missing_target(suspicion: Suspicion, source: Source) -> Finding | None:
    invocation = source.invocation
    if invocation is None:
        return None if "No test targets" in suspicion.evidence else Finding()
    if invocation.targets or invocation.tail or any(flag.name == "target_pattern_file" for flag in invocation.flags):
        return None
    command = invocation.command or "build"
    facts = {"command": command}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    if source.options.named("", "target_pattern_file"):
        return None
    if command == "run":
        return Finding(facts=facts, advice=_example_commands(source.typed, missing.likely_targets(source)))
    if evidence := next(missing.evidence(source), None):
        return Finding([evidence.reason], facts, fix=evidence.fix, built_nothing=command == "build")
    checked = "no default in .bazelw.toml, no documented command with these flags, no single top-level target"
    if environ.in_ci():
        checked = "with CI set, only default_targets in .bazelw.toml may supply one"
    likely = missing.likely_targets(source)
    advice = [
        *_example_commands(source.typed, likely),
        'If an empty list is fine, set missing-target = "off" under [remedies] in .bazelw.toml, or write:',
        f"$ bazel {command} -- $TARGETS",
    ]
    choices = [missing.adding(source.typed, [label]) for label in likely]
    return Finding([checked], facts, advice, choices=choices, built_nothing=command == "build")


def _example_commands(typed: Invocation, labels: Sequence[Label]) -> list[str]:
    if not labels:
        return ["Name a target. To list them:", "$ bazel query //..."]
    return ["Name a target, such as:", *(f"$ {shlex.join(['bazel', *typed.argv, str(label)])}" for label in labels)]


@needs_build
def no_test_targets(suspicion: Suspicion, build: Build) -> Finding | None:
    if not build.invocation.targets:
        return None  # Empty on purpose, or else the matter of missing-target.
    filters = build.options.named("test_tag_filters", "test_size_filters", "test_lang_filters", "test_timeout_filters")
    checked = [f"{build.origin(option)} sets {option.argument}" for option in filters]
    if tests := [str(rule.label) for rule in graph.all_rules(build) if rule.is_test]:
        checked.append(f"the workspace's tests are {listing(tests, 5)}")
    return Finding(checked)


@needs_build
def run_not_executable(suspicion: Suspicion, build: Build) -> Finding | None:
    label = Label.parse(suspicion.captured["label"])
    rules = query.rules(build.client, [dataclasses.replace(label, name="all")]) if label else []
    if label and (programs := [str(rule.label) for rule in rules if rule.is_program]):
        return Finding([f"the programs of //{label.package} are {listing(programs, 5)}"])
    return Finding()


def mistyped_command(suspicion: Suspicion, source: Source) -> Finding | None:
    typed = suspicion.captured["command"]
    guess = "fetch --all" if typed == "sync" else nearest(typed, COMMANDS - {typed}, cutoff=0.6)
    return Finding(facts={"guess": guess} if guess else {})


def flag_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    return flag_facts.if_age_is(Age.REMOVED, suspicion, source)


def flag_too_new(suspicion: Suspicion, source: Source) -> Finding | None:
    return flag_facts.if_age_is(Age.TOO_NEW, suspicion, source)


def flag_unknown(suspicion: Suspicion, source: Source) -> Finding | None:
    return flag_facts.if_age_is(Age.UNKNOWN, suspicion, source)


def flag_renamed(suspicion: Suspicion, source: Source) -> Finding | None:
    rejected = rejected_flag(suspicion)
    if not (others := spelling.renamings(rejected, only_newer=isinstance(source, SavedLog))):
        return None
    if isinstance(source, SavedLog):
        return Finding(facts={"new": str(others[0])})
    option = flag_facts.option_named(source, rejected.name)
    if not option or not (new := _successor(source, option.argument)):
        return None
    checked, facts = [f"Bazel {source.client.release} knows --{new.name}"], {"new": str(new)}
    if option.path:
        return located(source, option, checked, facts)
    renamed = {flag.words: other for flag in source.typed.flags if (other := _successor(source, flag))}
    summary = f"with {listing(map(str, renamed.values()), 9)} in place of {listing(map(' '.join, renamed), 9)}"
    arguments = [renamed.get(argument.words, argument) for argument in source.typed.arguments]
    return Finding(
        checked, facts, fix=_replacing(source.typed, source.typed.with_arguments(words_of(arguments)), summary)
    )


def _successor(build: Build, argument: Argument) -> Argument | None:
    others = spelling.renamings(argument, only_newer=follows_run_target(build.invocation, argument.name))
    if not others or build.client.knows_flag(argument.name):
        return None
    return next((other for other in others if build.client.knows_flag(other.name)), None)


def startup_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    if not flags.is_startup(name) or follows_run_target(source.invocation, name):
        return None
    if isinstance(source, SavedLog):
        return Finding()
    option, typed = flag_facts.option_named(source, name), source.typed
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
    return Finding(fix=_replacing(typed, corrected, f"with {shlex.join(words_of(moved))} before '{typed.command}'"))


def command_option_misplaced(suspicion: Suspicion, source: Source) -> Finding | None:
    name = rejected_flag(suspicion).name
    guess = None if flags.look_up(name) else nearest(name, flags.STARTUP_WITH_VALUE | flags.STARTUP_SWITCHES)
    facts = {"guess": f"Did you mean --{guess}?"} if guess and guess != name else {}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    typed = source.typed
    moved = [
        option
        for option in typed.startup_options
        if _is_command_flag(option.name) and not flags.is_startup(option.name)
    ]
    names = [option.name for option in moved]
    if typed.command not in COMMANDS or name not in names:
        return located(source, flag_facts.option_named(source, name), facts=facts)
    staying = [option for option in typed.startup_options if option.name not in names]
    corrected = Invocation(words_of(staying), typed.command, [*words_of(moved), *typed.args])
    return Finding(fix=_replacing(typed, corrected, f"with {shlex.join(words_of(moved))} after '{typed.command}'"))


def _is_command_flag(name: str) -> bool:
    return bool(flags.look_up(name)) or name.removeprefix("no").startswith(("//", "@"))


def run_args_missing_separator(suspicion: Suspicion, source: Source) -> Finding | None:
    """Everything after the target goes to the program, but for Bazel's own flags."""
    name = rejected_flag(suspicion).name
    if not follows_run_target(source.invocation, name):
        return None
    guess = nearest(name, flags.names(), cutoff=0.88)
    facts = {"doubt": f"Or it is a mistyped --{guess}." if guess and guess != name else ""}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    typed, arguments = source.typed, source.typed.arguments
    after_target = [argument.name for argument in arguments].index("") + 1
    bazels = [
        argument for argument in arguments[after_target:] if argument.name != name and _is_command_flag(argument.name)
    ]
    programs = [argument for argument in arguments[after_target:] if argument not in bazels]
    args = [*words_of([*arguments[:after_target], *bazels]), "--", *words_of(programs), *typed.tail[1:]]
    corrected = Invocation(typed.startup, "run", args)
    fix = _replacing(typed, corrected, f"with -- before {programs[0].words[0]}")
    return Finding(facts=facts | {"command": shlex.join(["bazel", *corrected.argv])}, fix=fix)


def typographic_characters(suspicion: Suspicion, source: Source) -> Finding | None:
    invocation = source.typed if isinstance(source, Build) else source.invocation
    if invocation is None:
        return Finding() if re.search(r"""(?:[\s'=:/]|^)(?:[–—]-?\w|[“”]\S)""", suspicion.evidence) else None
    typed = invocation.argv[: len(invocation.argv) - len(invocation.tail)]
    if all(argument.isascii() for argument in typed):
        return None
    plain = spelling.in_ascii(typed)
    if plain == typed or not any(sign in suspicion.evidence for sign in _signs_of_damage(typed, plain)):
        return None
    corrected = Invocation.parse([*plain, *invocation.tail])
    if corrected.tail != invocation.tail:
        return Finding()
    changed = [argument for argument in plain if argument not in typed]
    return Finding(fix=_replacing(invocation, corrected, f"with {shlex.join(changed)}"))


def _signs_of_damage(typed: Sequence[str], plain: Sequence[str]) -> list[str]:
    """Bazel mangles the characters themselves, so an error is tied to an argument by its plain parts."""
    damaged = [
        argument for argument in typed if spelling.in_ascii([argument]) != [argument] or re.search("[“”]", argument)
    ]
    parts = [part for argument in damaged for part in spelling.TYPOGRAPHIC.split(re.sub(r"^--\w+=", "", argument))]
    # It may as well blame a plain word that stands between the quotes.
    enclosed = [f"'{argument}'" for argument in set(typed) - set(plain)]
    return [*(re.split("[=:]", part)[0] for part in parts if part), *enclosed]


@needs_build
def undefined_config(suspicion: Suspicion, build: Build) -> Finding | None:
    name, command, rc = suspicion.captured["config"], build.invocation.command, build.client.rc
    defined, advice = rc.configs(command), []
    if other := next((option for option in rc.options if option.section.endswith(f":{name}")), None):
        advice = [f"{build.origin(other)} defines it as {other.section}, which '{command}' does not read."]
    elif unread := _unread_rc_file_defining(build, name):
        advice = [
            f"{unread} defines it, but Bazel does not read that file. Add to .bazelrc:",
            f"| import %workspace%/{unread}",
        ]
    elif guess := nearest(name, defined):
        advice = [f"Did you mean --config={guess}?"]
    asked_by = next((option for option in build.options.named("config") if option.argument.value == name), None)
    finding = located(build, asked_by, [f"the rc files define {listing(sorted(defined), 8) or 'no config'}"])
    return dataclasses.replace(finding, advice=advice)


def _unread_rc_file_defining(build: Build, name: str) -> str | None:
    paths = [path for path in build.tree.paths if "bazelrc" in path or path.endswith("/bazel.rc")]
    unread = tree.texts([path for path in paths if path not in build.client.rc.paths], f":{name} ", seconds=0.5)
    return next((build.shown(path) for path, _ in unread), None)


@needs_build
def launcher_splits_arguments(suspicion: Suspicion, build: Build) -> Finding | None:
    launcher, evidence = build.client.bazel.path, suspicion.evidence
    spaced = [argument for argument in build.invocation.argv if len(argument.split()) > 1]
    is_piece_blamed = any(piece in evidence for argument in spaced for piece in argument.split()[1:])
    if (
        not is_piece_blamed
        or any(argument in evidence for argument in spaced)
        or not launchers.splits_arguments(launcher)
    ):
        return None
    facts = {"word": shlex.quote(spaced[0]), "launcher": launcher}
    real = os.path.join(os.path.dirname(os.path.realpath(launcher)), "bazel-real")
    return Finding(facts=facts | {"real": real} if files.is_program(real) else facts)
