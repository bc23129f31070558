"""Flags and a test's own arguments, typed after `--`, where Bazel takes them for targets."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from bazelw.bazel.invocation import TESTING, Argument, Invocation, read_arguments
from bazelw.knowledge import flags
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Source


def arguments_after_dashes(suspicion: Suspicion, source: Source) -> Finding | None:
    typed = source.typed
    if not typed:
        return None
    rest = typed.tail[1:]
    first = next((index for index, word in enumerate(rest) if not _is_pattern(word, typed)), len(rest))
    patterns, strays = rest[:first], rest[first:]
    names = [word.lstrip("-").partition("=")[0] for word in strays]
    if not any(name and re.search(rf"['/:-]{re.escape(name)}['=/:]", suspicion.failure.text) for name in names):
        return None
    if (words := _as_flags(strays, typed)) is None:
        return None
    corrected = Invocation(typed.startup, typed.command, [*typed.args[: -len(typed.tail)], *words])
    argv = [*corrected.argv, *(["--", *patterns] if patterns else [])]
    return Finding(facts={"command": typed.command or "", "words": shlex.join(strays), "corrected": shlex.join(argv)})


def _is_pattern(word: str, typed: Invocation) -> bool:
    """A bare word can only be a target where none stands before the dashes."""
    if word.startswith("--"):
        return False
    has_target = any(not argument.name for argument in typed.arguments)
    looks_like_label = re.match(r"-?(?:@|//|:|[\w./-]*(?::\w|\.\.\.$))", word) is not None
    return looks_like_label or not (has_target or word.startswith("-"))


def _as_flags(strays: Sequence[str], typed: Invocation) -> list[str] | None:
    """Bazel's own flags only stand on the wrong side. The rest is for a test, if there is one."""
    if all(map(_is_bazels, read_arguments(strays))):
        return list(strays)
    return [f"--test_arg={word}" for word in strays] if typed.command in TESTING else None


def _is_bazels(argument: Argument) -> bool:
    flag = flags.look_up(argument.name) if argument.words[0].startswith("--") else None
    return bool(flag and "test" in flag.commands and "_" in flag.name) or argument.name == "config"
