"""Target patterns that do not say what was meant."""

from __future__ import annotations

import dataclasses
import os
import re

from bazelw.bazel import query, workspace
from bazelw.bazel.rc import Option
from bazelw.checks.command.flag_facts import (
    located,
    with_word,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion

_TRUTH_VALUES = ("true", "false", "yes", "no", "0", "1")
_SHELL_SYNTAX = {
    **dict.fromkeys(
        ("\\", "^", "`"), "It continues a line in another shell than this one. Write the command on one line."
    ),
    "#": "This shell has passed a comment on. Leave it out.",
}
# Each is a pattern as people write it by the habit of other tools, and what Bazel wants for it.
_CORRECTIONS = (
    (r"(.*?)\s+", r"\1"),
    (r"'(.+)'", r"\1"),  # Windows' cmd passes single quotes on.
    (r"\.|\./|\*", "..."),
    (r"(?:\./)(.+)", r"\1"),
    (r"(.*/)(?:\*{1,2}|\.\.|\.{4,}|…)", r"\1..."),
    (r"(.*?)/?:\.\.\.", r"\1/..."),
    (r"(.*\.\.\.):(?!all$|\*$|all-targets$).+", r"\1"),
    (r"(.*[^/])/", r"\1/..."),
    (r"(.*[^/])(?:/:|::)(.+)", r"\1:\2"),
)


def relative_label(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, SavedLog):
        return _relative_in_log(suspicion, source)
    here = workspace.current_package(source.root)
    for word in source.typed.targets if here else ():
        if word.startswith(("/", "@", "-")) or word.partition(":")[0].removesuffix("/...") not in suspicion.evidence:
            continue
        understood = Label.parse(word, here)
        if understood and _is_blamed(word, understood, suspicion) and _exists(source, f"//{word}"):
            return Finding(facts={"word": word, "here": here}, advice=[with_word(source, word, [f"//{word}"])])
    return None


def _is_blamed(word: str, understood: Label, suspicion: Suspicion) -> bool:
    package = understood.package.removesuffix("...").rstrip("/")
    names = (f"Skipping '{word}'", f"'{package}'", f"'{understood}'")
    return any(name in suspicion.evidence for name in names)


def _exists(build: Build, pattern: str) -> bool:
    label = Label.parse(pattern)
    if not label:
        return False
    if label.is_recursive:
        return label.package != "..." and os.path.isdir(f"{build.root}/{label.package.removesuffix('...')}")
    if not workspace.build_file(build.root, label.package):
        return False
    return label.is_wildcard or build.tree.declares(label) or query.exist(build.client, [label])


def _relative_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    """Bazel shows the pattern as typed, and the package that it made of it."""
    found = re.search(
        r"Skipping '(?P<word>(?P<typed>\w[^':]*?)(?:/\.\.\.|:[^']+)?)': no (?:such package|targets found beneath) "
        r"'(?P<here>[^']+)/(?P=typed)'",
        suspicion.evidence,
    )
    if not found:
        return None
    word = found["word"]
    advice = ["If you meant it from the root:", with_word(log, word, [f"//{word}"])]
    return Finding(facts={"word": word, "here": found["here"]}, advice=advice)


def target_pattern_invalid(suspicion: Suspicion, source: Source) -> Finding | None:
    word = suspicion.captured["word"]
    if word in _SHELL_SYNTAX:
        return Finding(advice=[_SHELL_SYNTAX[word]])
    if "\\" in word:
        return Finding(
            advice=["Labels have forward slashes, on Windows too:", with_word(source, word, [word.replace("\\", "/")])]
        )
    for habit, correction in _CORRECTIONS:
        if found := re.fullmatch(habit, word):
            meant = found.expand(correction).replace("///", "//")
            return Finding(advice=["Did you mean:", with_word(source, word, [meant])])
    return None


def word_taken_as_target(suspicion: Suspicion, source: Source) -> Finding | None:
    word = suspicion.captured["word"]
    if isinstance(source, Build):
        written = list(source.options)
    else:
        written = list(map(Option, source.invocation.arguments if source.invocation else ()))
    index = next((index for index, option in enumerate(written) if option.argument.words == (word,)), None)
    if index is None:
        return Finding() if word.lower() in ("true", "false") else None
    option, before = written[index], written[index - 1] if index else None
    flag = before.argument if before and (before.path, before.line) == (option.path, option.line) else None
    advice = []
    if flag and flag.name and flag.value is None and word.lower() in _TRUTH_VALUES:
        advice = ["A switch takes a value only after an equals sign:", f"| --{flag.name}={word}"]
    elif option.path and flag and flag.value is not None and not word.startswith(("//", "@", ":")):
        advice = [f"If it is part of the value of --{flag.name}, put the whole value in quotes."]
    elif option.path:
        advice = ["Any word there that is no flag is a target of every such command. Correct or remove it."]
    if not advice:
        return None
    return dataclasses.replace(located(source, option) if isinstance(source, Build) else Finding(), advice=advice)
