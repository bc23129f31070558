"""Flags that Bazel knows, but cannot read as they are written."""

from __future__ import annotations

import re

from bazelw.bazel.invocation import Invocation, words_of
from bazelw.checks.bazel.command.arguments import (
    is_in_rc_file,
    pasteable,
    rejected_flag,
    traced,
    with_word,
)
from bazelw.knowledge import flags
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, Source
from bazelw.system.words import nearest

_CHOICES = re.compile(r"\(should be ([^)]+)\)")
_MODES = {"release": "opt", "optimized": "opt", "debug": "dbg", "fast": "fastbuild"}
_COMPILER_OPTION = re.compile(r"-(?:[DIOW]|std=|march=|f[a-z]{2})")


def flag_value_invalid(suspicion: Suspicion, source: Source) -> Finding | None:
    flag = rejected_flag(suspicion)
    name, value = flag.name.removeprefix("-"), flag.value or ""
    finding = traced(suspicion, source, name).as_case(name=name)
    listed = _CHOICES.search(suspicion.evidence)
    choices = re.split(", | or ", listed[1]) if listed else []
    if re.search(r"\$[{(A-Za-z]", value):
        return finding.as_case("variable")
    if value.startswith(("--", "//")) and len(flag.words) == 2:
        return finding.as_case("next-word")
    if not value:
        return finding.as_case("empty")
    if guess := nearest(_MODES.get(value.lower(), value.lower()), choices, cutoff=0.75):
        return finding.as_case("mistyped", guess=guess)
    # Bazel has said what the flag takes, which is enough for somebody who has just typed it.
    return None if isinstance(source, Build) and not is_in_rc_file(finding) else finding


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
    return traced(suspicion, source, word).as_case("known", **with_word(source, word, meant))


def _with_exclusions_last(source: Source) -> Finding:
    if not (typed := source.typed):
        return Finding("exclusion")
    patterns = [word for word in typed.arguments if not word.name or re.match(r"-(?://|@|:)", word.name)]
    others = [argument for argument in typed.arguments if argument not in patterns]
    corrected = Invocation(
        typed.startup, typed.command, [*words_of(others), "--", *words_of(patterns), *typed.tail[1:]]
    )
    return Finding("exclusion", {"corrected": pasteable(corrected.argv)})


def starlark_flag_not_loaded(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured["name"]
    finding = traced(suspicion, source, name).as_case(repository=name.partition("//")[0])
    return Finding("mistyped") if not is_in_rc_file(finding) and "did you mean" in suspicion.evidence else finding
