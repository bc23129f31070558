"""Answers what a module is called, and which one has a rule: from rule_sets.toml and the registry's modules.txt."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from pathlib import Path

import msgspec
import tomli

_OLD_RULE_SET = re.compile(r"(?:io|build)_bazel_(?=rules_)")


class _RuleSet(msgspec.Struct, forbid_unknown_fields=True):
    old_names: list[str] = []
    prefixes: list[str] = []
    took_over: list[str] = []
    files: dict[str, list[str]] = {}
    renamed: dict[str, str] = {}
    old_files: dict[str, list[str]] = {}


@dataclass(frozen=True)
class Home:
    """Where a symbol is now that Bazel once had built in, and its name there. Old releases have it in `old_file`."""

    module: str
    file: str
    name: str
    old_file: str

    def load(self, symbol: str, repository: str) -> str:
        binding = f'"{symbol}"' if symbol == self.name else f'{symbol} = "{self.name}"'
        return f'load("@{repository}//{self.file}", {binding})'


def _read(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


@functools.cache
def _rule_sets() -> dict[str, _RuleSet]:
    return msgspec.convert(tomli.loads(_read("rule_sets.toml")), dict[str, _RuleSet])


@functools.cache
def _modules() -> dict[str, str]:
    """By each of their names, and by where their sources are. Of several in one place, the first counts."""
    rows = [line.split() for line in _read("modules.txt").splitlines()[1:]]
    rows += [[module, *rule_set.old_names] for module, rule_set in _rule_sets().items() if rule_set.old_names]
    return {word: row[0] for row in reversed(rows) for word in row if word != "-"}


def module_called(repository: str) -> str | None:
    """The published module that a repository of this name is, by convention."""
    return _modules().get(repository) or _modules().get(_OLD_RULE_SET.sub("", repository))


def module_from(owner: str, project: str) -> str | None:
    """The published module whose sources are that repository of GitHub."""
    return _modules().get(f"github:{owner}/{project}".lower())


def old_names(module: str) -> list[str]:
    return [name for name, other in _modules().items() if other == module != name and ":" not in name]


def module_with_rule(rule: str) -> str | None:
    by_prefix = {prefix: module for module, rule_set in _rule_sets().items() for prefix in rule_set.prefixes}
    return next(filter(None, map(by_prefix.get, rule.strip("_").split("_")[:-1])), None)


def successor_of(package: str) -> str | None:
    """The module that has what was in this package of @bazel_tools."""
    taken = ((module, folder) for module, rule_set in _rule_sets().items() for folder in rule_set.took_over)
    return next((module for module, folder in taken if f"{package}/".startswith(f"{folder}/")), None)


@functools.cache
def homes() -> dict[str, Home]:
    """By the name that Bazel had for each."""
    found = {}
    for module, rule_set in _rule_sets().items():
        old_files = {symbol: file for file, symbols in rule_set.old_files.items() for symbol in symbols}
        for pattern, symbols in rule_set.files.items():
            for symbol in symbols:
                name = rule_set.renamed.get(symbol, symbol)
                file = pattern.format(re.sub("(?<=[a-z])(?=[A-Z])", "_", name).lower())
                found[symbol] = Home(module, file, name, old_files.get(symbol, file))
    return found
