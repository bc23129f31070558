"""What the checks of a command line share: where an argument was written, and how to show a corrected command."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterable, Sequence

from bazelw.bazel import spelling
from bazelw.bazel.invocation import Argument, Invocation, read_argument
from bazelw.bazel.rc import Option
from bazelw.catalogue.phrases import say
from bazelw.model.change import Fix, ReplaceArguments
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, Source
from bazelw.project import starlark

_MOST_WORDS = 40
_ECHO_OF_A_FILE = re.compile(r"Reading rc options for '([\w-]+)' from (.+):$")
_ECHO_OF_A_CONFIG = re.compile(r"Found applicable config definition \S+ in file (.+?): ")


def rejected_flag(suspicion: Suspicion) -> Argument:
    return read_argument(suspicion.captured["flag"].split(" ", 1))


def command_of(suspicion: Suspicion, source: Source) -> str:
    """A log may show it where it echoes the rc files. Empty if it is unknown."""
    if source.invocation:
        return source.invocation.command or ""
    return next((found[1] for line in _echo(suspicion) if (found := _ECHO_OF_A_FILE.search(line))), "")


def follows_run_target(invocation: Invocation | None, name: str) -> bool:
    """Whether the flag stands where it could have been meant for the program."""
    names = [argument.name for argument in invocation.arguments] if invocation and invocation.command == "run" else []
    return "" in names and name in names[names.index("") :]


def option_named(build: Build, name: str) -> Option | None:
    return next(iter(build.options.named(name) + build.client.startup.named(name)), None)


def located(build: Build, option: Option | None) -> Finding:
    """Has the fact `where`. For a line of an rc file, which the user may not know of, it has `rc_line` too."""
    if not option:
        return Finding()
    place, config = build.origin(option), option.section.partition(":")[2]
    rc_line = say("through-config", place=place, config=config) if config else place
    return build.about(option).as_case(where=place, rc_line=rc_line if option.path else None)


def traced(suspicion: Suspicion, source: Source, name: str) -> Finding:
    """As `located`, for a flag of either source."""
    if isinstance(source, Build):
        return located(source, option_named(source, name))
    path = _rc_file_in_echo(suspicion, name) or None
    return Finding(facts={"where": path, "rc_line": path})


def is_in_rc_file(finding: Finding) -> bool:
    return bool(finding.facts.get("rc_line"))


def _rc_file_in_echo(suspicion: Suspicion, name: str) -> str:
    path, flag = "", re.compile(rf" --{re.escape(name)}(?![\w:/-])")
    for line in _echo(suspicion):
        if found := _ECHO_OF_A_FILE.search(line):
            path = found[2]
        elif (found := _ECHO_OF_A_CONFIG.search(line)) and flag.search(line):
            return found[1]
        elif path and "options:" in line and flag.search(line):
            return path
    return ""


def _echo(suspicion: Suspicion) -> tuple[str, ...]:
    return (*suspicion.failure.context, *suspicion.failure.output)


def replacing(typed: Invocation, corrected: Invocation, summary: str = "") -> Fix:
    return Fix((ReplaceArguments(tuple(typed.argv), tuple(corrected.argv)),), summary)


def pasteable(argv: Iterable[str], program: str = "bazel") -> str:
    return shlex.join([program, *argv])


def with_word(source: Source, old: str, new: Sequence[str]) -> dict[str, str]:
    """The fact `corrected`: the typed command with a word replaced. If that is unknown or long, only the `words`."""
    typed = source.typed
    if not typed or old not in typed.argv or len(typed.argv) > _MOST_WORDS:
        return {"words": shlex.join(new)}
    index = typed.argv.index(old)
    return {"corrected": pasteable([*typed.argv[:index], *new, *typed.argv[index + 1 :]])}


def replacement(build: Build, argument: Argument) -> list[Argument]:
    """The same setting as this Bazel spells it. Empty if it takes the flag as it is, or under no other name."""
    others = spelling.replacements(argument, only_newer=follows_run_target(build.invocation, argument.name))
    if not others or (build.client.knows_flag(argument.name) and not spelling.split_resources(argument)):
        return []
    return next((other for other in others if all(build.client.knows_flag(new.name) for new in other)), [])


def aliases(build: Build) -> set[str]:
    """The names that --flag_alias, or flag_alias() in MODULE.bazel, gives to Starlark flags."""
    names = {value.partition("=")[0] for value in build.options.values("flag_alias")}
    module = starlark.read(f"{build.root}/MODULE.bazel")
    for call in module.calls_of("flag_alias") if module else ():
        names.update(text for _, text in starlark.strings(call.node) if text.isidentifier())
    return names
