"""One command line: `bazel [startup options] command [flags and targets] [-- rest]`."""

from __future__ import annotations

import os
import stat

from bazelw.knowledge import flags

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Sequence

TESTING = frozenset({"test", "coverage"})
BUILDING = TESTING | {"build", "run"}
FETCHING = frozenset({"fetch", "sync", "vendor"})
# What these print on stdout is their result.
ANSWERING = frozenset({"query", "cquery", "aquery", "mod", "info"})
COMMANDS = BUILDING | frozenset(
    """analyze-profile aquery canonicalize-flags clean config cquery dump fetch help info license mobile-install mod
    print_action query shutdown sync vendor version""".split()  # noqa: SIM905
)


class Argument:
    """A flag with its value, in one word or two; or, with no name, a target."""

    __slots__ = ("name", "value", "words")

    def __init__(self, name: str, value: str | None, words: Sequence[str]) -> None:
        self.name, self.value, self.words = name, value, tuple(words)

    def __str__(self) -> str:
        if not self.name:
            return self.words[0]
        return f"--{self.name}" if self.value is None else f"--{self.name}={self.value}"


def read_argument(words: Sequence[str], index: int = 0) -> Argument:
    word = words[index]
    if not word.startswith("-") or word in ("-", "--"):
        return Argument("", word, [word])
    if not word.startswith("--"):
        name = flags.SHORT_NAMES.get(word[1:].removesuffix("-"), word)
        if name != word and word.endswith("-"):
            return Argument("no" + name, None, [word])
    else:
        name, equals, value = word[2:].partition("=")
        if equals:
            return Argument(name or word, value, [word])
    if index + 1 < len(words) and flags.takes_value(name):
        return Argument(name, words[index + 1], words[index : index + 2])
    return Argument(name, None, [word])


def read_arguments(words: Sequence[str]) -> list[Argument]:
    """Reads up to the real `--`: the one in `--copt --` is a value."""
    arguments, index = [], 0
    while index < len(words) and words[index] != "--":
        arguments.append(read_argument(words, index))
        index += len(arguments[-1].words)
    return arguments


def words_of(arguments: Iterable[Argument]) -> list[str]:
    return [word for argument in arguments for word in argument.words]


class _Parts:
    """What follows the command."""

    def __init__(self, command: str | None, args: tuple[str, ...]) -> None:
        self.arguments = read_arguments(args)
        self.flags = [argument for argument in self.arguments if argument.name]
        self.tail = args[sum(len(argument.words) for argument in self.arguments) :]
        others = [*(argument.words[0] for argument in self.arguments if not argument.name), *self.tail[1:]]
        self.targets = others[:1] if command == "run" else others


class Invocation:
    """Never changed in place, nor are its lists. The user's words are never re-quoted or expanded."""

    __slots__ = ("_read", "args", "command", "startup")

    def __init__(self, startup: Iterable[str], command: str | None, args: Iterable[str]) -> None:
        self.startup, self.command, self.args = tuple(startup), command, tuple(args)
        self._read: _Parts | None = None

    @classmethod
    def parse(cls, argv: Sequence[str]) -> Invocation:
        index = 0
        while index < len(argv) and argv[index].startswith("-"):
            is_last = index + 1 == len(argv)
            index += 1 if is_last else len(read_argument(argv, index).words)
        return cls(argv[:index], argv[index] if index < len(argv) else None, argv[index + 1 :])

    @property
    def argv(self) -> list[str]:
        return [*self.startup, *([] if self.command is None else [self.command]), *self.args]

    @property
    def startup_options(self) -> list[Argument]:
        return read_arguments(self.startup)

    @property
    def _parts(self) -> _Parts:
        """Read once, as there may be tens of thousands, and only if asked for."""
        if self._read is None:
            self._read = _Parts(self.command, self.args)
        return self._read

    @property
    def arguments(self) -> list[Argument]:
        return self._parts.arguments

    @property
    def flags(self) -> list[Argument]:
        return self._parts.flags

    @property
    def tail(self) -> tuple[str, ...]:
        """The real `--` and all that follows it."""
        return self._parts.tail

    @property
    def targets(self) -> list[str]:
        return self._parts.targets

    @property
    def names_no_target(self) -> bool:
        """A lone `--` or a file of patterns says that the list is empty on purpose."""
        return not (self.targets or self.tail or any(flag.name == "target_pattern_file" for flag in self.flags))

    @property
    def reads_once(self) -> bool:
        """Whether an input, like `--bazelrc=<(...)`, is used up by one attempt."""
        return any(is_stream(option.value or "") for option in (*self.startup_options, *self.flags))

    def with_startup(self, words: Iterable[str]) -> Invocation:
        return Invocation([*self.startup, *words], self.command, self.args)

    def with_arguments(self, words: Iterable[str]) -> Invocation:
        """Replaces all between the command and the real `--`."""
        return Invocation(self.startup, self.command, [*words, *self.tail])

    def adding(self, words: Iterable[str]) -> Invocation:
        """Adds words last before the real `--`, where they beat both the rc files and the user's flags."""
        return self.with_arguments([*self.args[: len(self.args) - len(self.tail)], *words])


def is_stream(path: str) -> bool:
    if path == "/dev/stdin" or path.startswith(("/dev/fd/", "/proc/self/fd/")):
        return True
    try:
        return stat.S_ISFIFO(os.stat(path).st_mode)
    except (OSError, ValueError):
        return False
