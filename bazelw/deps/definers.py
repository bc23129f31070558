"""Which of the workspace's libraries define a symbol, by the text of its C and C++ sources."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.model.label import Label
from bazelw.probes.build import Build
from bazelw.system import files

_SOURCES = (".c", ".cc", ".cpp", ".cxx", ".c++", ".C", ".m", ".mm")
_MOST_SOURCES = 50
_MOST_BYTES_UNASKED = 30 << 20
_MOST_FILES_UNASKED = 5000
_LARGEST_SOURCE = 1 << 24


@dataclass(frozen=True)
class Definers:
    """The libraries that define a symbol. `doubt` says why another may be meant. `unlisted` sources define it too."""

    libraries: list[Rule]
    doubt: str = ""
    unlisted: Sequence[str] = ()

    @property
    def is_certain(self) -> bool:
        return len(self.libraries) == 1 and not self.doubt


def is_in_a_source(build: Build, symbols: Sequence[str]) -> bool:
    """Whether the workspace defines one of them. Bazel is not asked."""
    return any(paths for paths, _ in _sources_defining(build, list(symbols)).values())


def of_symbols(build: Build, symbols: Sequence[str], user: Label | None = None) -> dict[str, Definers]:
    """A program's own definition is no library's, and so no candidate. The `user` is loaded in the same call."""
    answers = zip(symbols, build.client.batch.ask(_sources_defining, build, symbols), strict=True)
    searches = {symbol: search for symbol, search in answers if search}
    if sources := [path for paths, _ in searches.values() for path in paths[:_MOST_SOURCES]]:
        build.project.load([user, *map(build.project.label_of, sources)])
    return {symbol: _definers_in(build, *search) for symbol, search in searches.items()}


def _definers_in(build: Build, paths: list[str], is_whole: bool) -> Definers:
    listers = {
        path: build.project.rules_listing(build.project.label_of(path), ["srcs"]) for path in paths[:_MOST_SOURCES]
    }
    libraries = {rule.label: rule for rules in listers.values() for rule in rules if rule.kind.endswith("library")}
    unlisted = [path for path in listers if not listers[path]]
    doubts = [say("defined-in-no-rule", file=build.shown(path)) for path in unlisted]
    if len(paths) > _MOST_SOURCES:
        doubts.append(say("defined-often", count=len(paths)))
    return Definers(list(libraries.values()), next(iter(doubts), "" if is_whole else say("too-costly")), unlisted)


def _sources_defining(build: Build, symbols: list[str]) -> dict[str, tuple[list[str], bool]]:
    """In one pass for all. Each comes with whether every source was read."""
    patterns = {symbol: pattern for symbol in symbols if (pattern := Definition.of(symbol))}
    names = re.compile("|".join(sorted({pattern.name for pattern in patterns.values()})))
    found: dict[str, list[str]] = {symbol: [] for symbol in patterns}
    sources = [path for path in build.project.paths if path.endswith(_SOURCES)] if patterns else []
    is_whole, size = not patterns or build.project.listing.is_whole, 0
    for count, path in enumerate(sources):
        if not build.wants_edits and (size > _MOST_BYTES_UNASKED or count > _MOST_FILES_UNASKED):
            is_whole = False
            break
        size += len(text := files.read_text(path, _LARGEST_SOURCE))
        for symbol, pattern in patterns.items() if names.search(text) else ():
            if pattern.is_in(text):
                found[symbol].append(path)
    return {symbol: (paths, is_whole) for symbol, paths in found.items()}


@dataclass(frozen=True)
class Definition:
    name: str
    scopes: list[str]

    @classmethod
    def of(cls, symbol: str) -> Definition | None:
        *scopes, name = re.sub(r"\[abi:\w+\]|\(.*", "", symbol).split("::")
        return cls(name, scopes) if re.fullmatch(r"~?\w+", name) and name != "main" else None

    def is_in(self, text: str) -> bool:
        if self.name not in text or not all(scope in text for scope in self.scopes):
            return False
        signature = rf"(?<![\w.>]){self.name}\s*\([^;{{}}()]{{0,400}}\)"
        function = rf"(?!\s*(?:static|return|if|while)\b)[^=?\n]{{0,200}}?{signature}[\s\w]{{0,40}}[{{:]"
        # An `extern` defines a variable only with a value. One that is indented is taken for a local.
        variable = rf"(?!static\b|typedef\b|extern\b[^=\n]*;)\w[\w:<>*& ]{{0,100}}[ *&:]{self.name}(?:\[\w*\])* *[=;]"
        definition = re.compile(f"{function}|{variable}")
        lines = (text.rfind("\n", 0, found.start()) + 1 for found in re.finditer(self.name, text))
        return any(definition.match(text, start) for start in lines)
