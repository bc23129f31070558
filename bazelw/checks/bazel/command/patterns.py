"""Target patterns that do not say what was meant."""

from __future__ import annotations

import os
import re

from bazelw.bazel import query
from bazelw.checks.bazel.command.arguments import (
    located,
    with_word,
)
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog, Source

_TRUTH_VALUES = ("true", "false", "yes", "no", "0", "1")
_SHELL_SYNTAX = {**dict.fromkeys(("\\", "^", "`"), "continued-line"), "#": "comment"}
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


def relative_label(suspicion: Suspicion, build: Build) -> Finding | None:
    here = build.project.current_package
    for word in build.typed.targets if here else ():
        if word.startswith(("/", "@", "-")) or word.partition(":")[0].removesuffix("/...") not in suspicion.evidence:
            continue
        understood = Label.parse(word, here)
        if understood and _is_blamed(word, understood, suspicion) and _exists(build, f"//{word}"):
            return Finding(facts={"word": word, "here": here, **with_word(build, word, [f"//{word}"])})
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
    if not build.project.build_file(label.package):
        return False
    return label.is_wildcard or build.project.declares(label) or query.exist(build.client, [label])


def relative_label_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    """Bazel shows the pattern as typed, and the package that it made of it."""
    found = re.search(
        r"Skipping '(?P<word>(?P<typed>\w[^':]*?)(?:/\.\.\.|:[^']+)?)': no (?:such package|targets found beneath) "
        r"'(?P<here>[^']+)/(?P=typed)'",
        suspicion.evidence,
    )
    if not found:
        return None
    word = found["word"]
    return Finding("perhaps", {"word": word, "here": found["here"], **with_word(log, word, [f"//{word}"])})


def target_pattern_invalid(suspicion: Suspicion, source: Source) -> Finding | None:
    word = suspicion.captured["word"]
    if word in _SHELL_SYNTAX:
        return Finding(_SHELL_SYNTAX[word])
    if "\\" in word:
        return Finding("backslashes", with_word(source, word, [word.replace("\\", "/")]))
    for habit, correction in _CORRECTIONS:
        if found := re.fullmatch(habit, word):
            return Finding("habit", with_word(source, word, [found.expand(correction).replace("///", "//")]))
    return None


def word_taken_as_target(suspicion: Suspicion, source: Source) -> Finding | None:
    word, written = suspicion.captured["word"], source.options
    index = next((index for index, option in enumerate(written) if option.argument.words == (word,)), None)
    if index is None:
        return Finding() if word.lower() in ("true", "false") else None
    option, before = written[index], written[index - 1] if index else None
    flag = before.argument if before and (before.path, before.line) == (option.path, option.line) else None
    found = located(source, option) if isinstance(source, Build) else Finding()
    if flag and flag.name and flag.value is None and word.lower() in _TRUTH_VALUES:
        return found.as_case("value-of-switch", name=flag.name)
    if option.path and flag and flag.value is not None and not word.startswith(("//", "@", ":")):
        return found.as_case("part-of-value", name=flag.name)
    return found.as_case("in-rc-file") if option.path else None
