"""Flags that Bazel knows, but cannot read as they are written."""

from __future__ import annotations

import dataclasses
import re

from bazelw.bazel import flags
from bazelw.bazel.invocation import Invocation, words_of
from bazelw.checks.command.flag_facts import (
    pasteable,
    rejected_flag,
    traced,
    typed_command,
    with_word,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import nearest

_CHOICES = re.compile(r"\(should be ([^)]+)\)")
_MODES = {"release": "opt", "optimized": "opt", "debug": "dbg", "fast": "fastbuild"}
_COMPILER_OPTION = re.compile(r"-(?:[DIOW]|std=|march=|f[a-z]{2})")


def flag_value_invalid(suspicion: Suspicion, source: Source) -> Finding | None:
    flag = rejected_flag(suspicion)
    name, value = flag.name.removeprefix("-"), flag.value or ""
    finding = traced(suspicion, source, name, {"name": name})
    listed = _CHOICES.search(suspicion.evidence)
    choices = re.split(", | or ", listed[1]) if listed else []
    if re.search(r"\$[{(A-Za-z]", value):
        advice = ["Bazel expands no variables, in rc files either. Write the value, or pass the flag from a shell."]
    elif value.startswith(("--", "//")) and len(flag.words) == 2:
        advice = [
            f"Its own value is missing, perhaps an empty variable, so it took the next word. Write --{name}=VALUE."
        ]
    elif not value:
        advice = ["Its value is empty, perhaps from a variable that is not set. Give one, or leave the flag out."]
    elif guess := nearest(_MODES.get(value.lower(), value.lower()), choices, cutoff=0.75):
        advice = [f"Did you mean --{name}={guess}?"]
    elif isinstance(source, Build) and not finding.notes:
        return None  # Bazel has said what the flag takes, and the user has just typed it.
    else:
        return finding
    return dataclasses.replace(finding, advice=advice)


def flag_syntax(suspicion: Suspicion, source: Source) -> Finding | None:
    word = suspicion.captured["flag"]
    if re.match(r"-(?://|@|:)", word) and "=" not in word:
        return _with_exclusions_last(source)
    name = word[1:].partition("=")[0]
    if flags.look_up(name) or name.startswith(("//", "@")):
        meant = [f"-{word}"]
    elif found := re.fullmatch(r"-(j)=?(\d+)|-(c)=?(opt|dbg|fastbuild)", word):
        meant = [f"-{found[1] or found[3]}", found[2] or found[4]]
    elif _COMPILER_OPTION.match(word):
        meant = [f"--{'cxxopt' if word.startswith('-std=c++') else 'copt'}={word}"]
    else:
        return None
    finding = traced(suspicion, source, word, {})
    return dataclasses.replace(finding, advice=["Write:", with_word(source, word, meant)])


def _with_exclusions_last(source: Source) -> Finding:
    advice = [
        "A pattern that leaves targets out must follow a double dash:",
        "$ bazel build FLAGS -- //... -//other/...",
    ]
    if typed := typed_command(source):
        patterns = [word for word in typed.arguments if not word.name or re.match(r"-(?://|@|:)", word.name)]
        others = [argument for argument in typed.arguments if argument not in patterns]
        corrected = Invocation(
            typed.startup, typed.command, [*words_of(others), "--", *words_of(patterns), *typed.tail[1:]]
        )
        advice[-1] = pasteable(corrected.argv)
    return Finding(advice=advice)


def starlark_flag_not_loaded(suspicion: Suspicion, source: Source) -> Finding | None:
    name, evidence = suspicion.captured["name"], suspicion.evidence
    finding = traced(suspicion, source, name, {})
    if not finding.notes and "did you mean" in evidence:
        return Finding(advice=["Correct its name."])
    if "Unrecognized option" in evidence:
        advice = ["Name a build setting that is a flag, such as a string_flag. A *_setting is for transitions only."]
        return dataclasses.replace(finding, advice=advice)
    if re.search(r"No repository visible|could not be resolved|is not defined", evidence):
        repository = name.partition("//")[0]
        advice = [
            f"Flags see the repositories of the root module alone. Give {repository} a bazel_dep in MODULE.bazel, or"
            " write the name that it has there (a module's name often differs from the one that WORKSPACE used)."
        ]
        return dataclasses.replace(finding, advice=advice)
    return finding
