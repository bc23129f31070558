"""Arguments in the wrong place, under the wrong name, or damaged on their way here."""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable

from bazelw.bazel import flags, launchers, spelling
from bazelw.bazel.invocation import COMMANDS, Argument, Invocation, words_of
from bazelw.bazel.rc import Option
from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.diagnose.readers.command_line import bad_flag, follows_run_target
from bazelw.probes import installation, tree
from bazelw.probes.scene import Scene
from bazelw.system import files
from bazelw.system.words import listing, nearest


def _source_of(scene: Scene, name: str) -> Option | None:
    return next(iter(scene.options.named(name) + scene.startup.named(name)), None)


def _located(scene: Scene, option: Option | None, *checked: str) -> Finding:
    if not option:
        return Finding(checked)
    config = option.section.partition(":")[2]
    origin = f"it comes from {scene.origin(option)}" + (f", through --config={config}" if config else "")
    place = (option.path, option.line) if option.path else None
    return Finding([origin, *checked], {"where": scene.origin(option)}, place=place)


def flag_source(scene: Scene, suspicion: Suspicion) -> Finding | None:
    is_typo = "guess" in suspicion.facts and suspicion.facts["guess"] != suspicion.remedy.facts.get("guess")
    versions = [] if is_typo else installation.versions(scene)
    return _located(scene, _source_of(scene, bad_flag(suspicion).name), *versions)


def startup_option_after_command(scene: Scene, suspicion: Suspicion) -> Finding | None:
    source = _source_of(scene, bad_flag(suspicion).name)
    if not source or source.path:
        return _located(scene, source)

    def belongs_before(argument: Argument) -> bool:
        is_ambiguous = flags.look_up(argument.name) or follows_run_target(scene.invocation, argument.name)
        return flags.is_startup(argument.name) and (argument.name == source.argument.name or not is_ambiguous)

    moved = list(filter(belongs_before, scene.invocation.flags))
    if not all(scene.knows_flag(argument.name) for argument in moved) and not scene.invocation.reads_once:
        return None

    def rewrite(invocation: Invocation) -> Invocation:
        staying = [argument for argument in invocation.arguments if not belongs_before(argument)]
        return invocation.with_arguments(words_of(staying)).with_startup(words_of(moved))

    summary = f"with {shlex.join(words_of(moved))} before '{scene.invocation.command}'"
    return Finding(fix=Fix(summary, rewrite=rewrite))


def command_option_before_command(scene: Scene, suspicion: Suspicion) -> Finding | None:
    invocation, name = scene.invocation, bad_flag(suspicion).name
    source = _source_of(scene, name)
    moved = [one for one in invocation.startup_options if not flags.is_startup(one.name) and _is_command_flag(one.name)]
    if invocation.command not in COMMANDS or name not in [argument.name for argument in moved]:
        return _located(scene, source)

    def rewrite(invocation: Invocation) -> Invocation:
        names = [argument.name for argument in moved]
        staying = [argument for argument in invocation.startup_options if argument.name not in names]
        return Invocation(words_of(staying), invocation.command, [*words_of(moved), *invocation.args])

    return Finding(fix=Fix(f"with {shlex.join(words_of(moved))} after '{invocation.command}'", rewrite=rewrite))


def _is_command_flag(name: str) -> bool:
    return bool(flags.look_up(name)) or name.removeprefix("no").startswith(("//", "@"))


def renamed_flag(scene: Scene, suspicion: Suspicion) -> Finding | None:
    def successor(argument: Argument) -> Argument | None:
        others = spelling.renamings(argument, only_newer=follows_run_target(scene.invocation, argument.name))
        is_gone = others and not scene.knows_flag(argument.name)
        return next((other for other in others if scene.knows_flag(other.name)), None) if is_gone else None

    source = _source_of(scene, bad_flag(suspicion).name)
    if not source or not (new := successor(source.argument)):
        return None
    checked = f"Bazel {scene.release} knows --{new.name}"
    if source.path:
        located = _located(scene, source, checked)
        return Finding(located.checked, located.facts | {"new": str(new)}, place=located.place)
    renamed = {one.words: other for one in scene.invocation.flags if (other := successor(one))}
    summary = f"with {listing(map(str, renamed.values()), 9)} in place of {listing(map(' '.join, renamed), 9)}"
    fix = Fix(summary, rewrite=_each_argument(lambda one: renamed.get(one.words, one)))
    return Finding([checked], {"new": str(new)}, fix=fix)


def _each_argument(change: Callable[[Argument], Argument]) -> Callable[[Invocation], Invocation]:
    return lambda invocation: invocation.with_arguments(words_of(map(change, invocation.arguments)))


def typographic(scene: Scene, suspicion: Suspicion) -> Finding | None:
    def rewrite(invocation: Invocation) -> Invocation:
        words = invocation.argv[: len(invocation.argv) - len(invocation.tail)]
        return Invocation.parse([*spelling.in_ascii(words), *invocation.tail])

    mended = rewrite(scene.invocation)
    if mended.tail != scene.invocation.tail:
        return Finding()
    return Finding(
        fix=Fix("with " + shlex.join(one for one in mended.argv if one not in scene.invocation.argv), rewrite=rewrite)
    )


def run_arguments(scene: Scene, suspicion: Suspicion) -> Finding | None:
    """Everything after the target goes to the program, but for Bazel's own flags before the first unknown one."""
    arguments, name = scene.given.arguments, bad_flag(suspicion).name
    after_target = [argument.name for argument in arguments].index("") + 1
    ours = [one for one in arguments[after_target:] if one.name != name and _is_command_flag(one.name)]
    theirs = [one for one in arguments[after_target:] if one not in ours]
    args = [*words_of([*arguments[:after_target], *ours]), "--", *words_of(theirs), *scene.given.tail[1:]]
    command = shlex.join(["bazel", *scene.given.startup, "run", *args])
    fix = Fix(f"with -- before {theirs[0].words[0]}", rewrite=lambda one: Invocation(one.startup, "run", args))
    return Finding(facts={"command": command}, fix=fix)


def undefined_config(scene: Scene, suspicion: Suspicion) -> Finding | None:
    name, command = suspicion.facts["config"], scene.invocation.command
    source = next((option for option in scene.options.named("config") if option.argument.value == name), None)
    located, defined = _located(scene, source), scene.rc.configs(command)
    advice = []
    if other := next((option for option in scene.rc.options if option.section.endswith(f":{name}")), None):
        advice = [f"{scene.origin(other)} defines it as {other.section}, which '{command}' does not read."]
    elif unread := _unread_rc_file_defining(scene, name):
        advice = [
            f"{unread} defines it, but Bazel does not read that file. Add to .bazelrc:",
            f"| import %workspace%/{unread}",
        ]
    elif guess := nearest(name, defined):
        advice = [f"Did you mean --config={guess}?"]
    known = f"the rc files define {listing(sorted(defined), 8) or 'no config'}"
    return Finding([*located.checked, known], advice=advice, place=located.place)


def _unread_rc_file_defining(scene: Scene, name: str) -> str | None:
    paths = [path for path in tree.of_workspace(scene).paths if "bazelrc" in path or path.endswith("/bazel.rc")]
    unread = tree.texts([path for path in paths if path not in scene.rc.paths], f":{name} ", seconds=0.5)
    return next((scene.shown(path) for path, _ in unread), None)


def launcher_split(scene: Scene, suspicion: Suspicion) -> Finding | None:
    spaced = [word for word in scene.invocation.argv if len(word.split()) > 1]
    pieces = [piece for word in spaced for piece in word.split()[1:]]
    is_blamed = any(piece in suspicion.evidence for piece in pieces)
    if (
        not is_blamed
        or any(word in suspicion.evidence for word in spaced)
        or not launchers.splits_arguments(scene.bazel.path)
    ):
        return None
    real = os.path.join(os.path.dirname(os.path.realpath(scene.bazel.path)), "bazel-real")
    facts = {"word": shlex.quote(spaced[0]), "launcher": scene.bazel.path}
    return Finding(facts=facts | ({"real": real} if files.is_program(real) else {}))
