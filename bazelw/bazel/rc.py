"""Reads bazelrc files the way Bazel does. Only to diagnose: Bazel always reads them itself."""

from __future__ import annotations

import os

from bazelw.bazel.invocation import Argument, Invocation, is_stream, read_arguments
from bazelw.system import files

_PARENTS = {"coverage": "test"} | dict.fromkeys(
    ("test", "run", "info", "clean", "cquery", "aquery", "mobile-install", "print_action"), "build"
)
_IMPORTS = ("import", "try-import", "try-import-if-bazel-version")


class Option:
    """An argument, and where it was written. On the command line it has no `path`."""

    __slots__ = ("argument", "line", "path", "section")

    def __init__(self, argument: Argument, path: str = "", line: int = 0, section: str = "") -> None:
        self.argument, self.path, self.line, self.section = argument, path, line, section


class RcFiles:
    """`paths` includes the files that were looked for in vain; `options` are in the order read."""

    def __init__(self, invocation: Invocation, root: str | None) -> None:
        self.root = root
        self.paths: list[str] = []
        self.options: list[Option] = []
        for path in dict.fromkeys(_top_level_paths(invocation, root)):
            self._read(path, ())

    def _read(self, path: str, importers: tuple[str, ...]) -> None:
        if is_stream(path) or os.path.realpath(path) in importers:
            return
        self.paths.append(path)
        for numbers, words in _lines(os.fsdecode(files.read_bytes(path))):
            if words[0] in _IMPORTS:
                imported = words[-1].replace("%workspace%", self.root or ".", 1)
                self._read(imported, (*importers, os.path.realpath(path)))
                continue
            index = 1
            for argument in read_arguments(words[1:]):
                self.options.append(Option(argument, path, numbers[index], words[0]))
                index += len(argument.words)

    def configs(self, command: str | None) -> set[str]:
        """The names that `--config` accepts with this command."""
        sections = (option.section.partition(":") for option in self.options)
        return {name for head, _, name in sections if name and head in inherited(command)}

    def section(self, command: str | None, config: str = "") -> list[Option]:
        wanted = [f"{head}:{config}" if config else head for head in inherited(command)]
        return [option for section in wanted for option in self.options if option.section == section]

    def in_force(self, invocation: Invocation) -> Options:
        """Every option of the command in Bazel's order, each config followed by what it expands to."""
        given = [*self.section(invocation.command), *map(Option, invocation.arguments)]
        return Options(self._expand(given, invocation.command, ()))

    def startup_in_force(self, invocation: Invocation) -> Options:
        from_files = [option for option in self.options if option.section == "startup"]
        return Options([*from_files, *map(Option, invocation.startup_options)])

    def _expand(self, options: list[Option], command: str | None, parents: tuple[str, ...]) -> list[Option]:
        expanded = []
        for option in options:
            expanded.append(option)
            config = _config_named_by(option.argument)
            if config and config not in parents:
                expanded += self._expand(self.section(command, config), command, (*parents, config))
        return expanded


class Options(list[Option]):
    def named(self, *names: str) -> list[Option]:
        return [option for option in self if option.argument.name in names]

    def values(self, *names: str) -> list[str]:
        return [option.argument.value or "" for option in self.named(*names)]

    def last(self, *names: str) -> str:
        return ("", *self.values(*names))[-1]

    def is_on(self, name: str, default: bool = False) -> bool:
        if not (found := self.named(name, "no" + name)):
            return default
        return found[-1].argument.name == name and _is_true(found[-1].argument)

    def define(self, key: str) -> str | None:
        values = [value.partition("=")[2] for value in self.values("define") if value.startswith(key + "=")]
        return values[-1] if values else None


def inherited(command: str | None) -> list[str]:
    """The sections that apply to a command, the most general first."""
    chain = [command or ""]
    while chain[0] in _PARENTS:
        chain.insert(0, _PARENTS[chain[0]])
    return ["always", "common", *chain]


def _is_true(switch: Argument) -> bool:
    return (switch.value or "1").lower() not in ("0", "false", "f", "no", "n")


def _config_named_by(argument: Argument) -> str | None:
    if argument.name == "enable_platform_specific_config" and _is_true(argument):
        return os.uname().sysname.lower().replace("darwin", "macos")
    return argument.value if argument.name == "config" else None


def _top_level_paths(invocation: Invocation, root: str | None) -> list[str]:
    startup = Options(map(Option, invocation.startup_options))
    if startup.is_on("ignore_all_rc_files"):
        return []
    standard = {
        "system_rc": "/etc/bazel.bazelrc",
        "workspace_rc": root and f"{root}/.bazelrc",
        "home_rc": os.path.expanduser("~/.bazelrc"),
    }
    named = [*startup.values("bazelrc"), "/dev/null"]
    return [
        *(path for switch, path in standard.items() if path and startup.is_on(switch, default=True)),
        *filter(None, os.environ.get("BAZELRC", "").split(",")),
        *named[: named.index("/dev/null")],
    ]


def _lines(text: str) -> list[tuple[list[int], list[str]]]:
    """The words of each logical line, with the physical line on which each starts."""
    lines, joined, starts = [], "", []
    for number, line in enumerate([*text.replace("\r\n", "\n").split("\n"), ""], 1):
        starts.append((len(joined), number))
        joined += line.removesuffix("\\")
        if line.endswith("\\"):
            continue
        if words := _split(joined.rstrip()):
            numbers = [max(n for start, n in starts if start <= offset) for offset, _ in words]
            lines.append((numbers, [word for _, word in words]))
        joined, starts = "", []
    return lines


def _split(line: str) -> list[tuple[int, str]]:
    """Not shlex: a backslash escapes inside single quotes too, and a quote may stay open."""
    words, word, start, quote, escaped = [], "", 0, "", False
    for offset, char in enumerate(line):
        if escaped:
            word, escaped = word + char, False
        elif char == "\\":
            escaped = True
        elif quote:
            word, quote = (word, "") if char == quote else (word + char, quote)
        elif char in "'\"":
            quote = char
        elif char == "#":
            break
        elif char in " \t":
            words.append((start, word))
            word, start = "", offset + 1
        else:
            word += char
    return [(offset, text) for offset, text in (*words, (start, word)) if text]
