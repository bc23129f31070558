"""`bazelw completion`: prints a shell's script, and answers that script when Tab is pressed in a command of ours."""

from __future__ import annotations

import argparse
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from bazelw.bazel import workspace
from bazelw.catalogue.standalone import SETUP_CHANGED
from bazelw.cli import arguments
from bazelw.config import options as leading_options
from bazelw.config import settings
from bazelw.state import store
from bazelw.system import notice

# These ask the shell for its own completion.
_PATHS = {"file": ":files", "folder": ":folders"}
# An id comes from a file, and ends up on a command line.
_PLAIN_WORD = re.compile(r"[A-Za-z0-9_=-]+")


def run(options: argparse.Namespace) -> int:
    _, commands = arguments.parsers()
    if options.words is None:
        script = Path(__file__).with_name("shells").joinpath(f"bazelw.{options.shell}").read_text(encoding="utf-8")
        script = script.replace("@COMMANDS@", " ".join(commands))
        notice.write_document(script.replace("@OPTIONS@", " ".join(leading_options.NAMES)))
    elif len(options.words) > 1 and options.words[0] in commands:
        name, *words = options.words
        if options.shell == "bash":
            words = _as_two_words(words)
        for candidate in _candidates(commands[name], words[:-1], words[-1]):
            notice.write_document(f"{candidate}\n")
    return 0


def _as_two_words(words: list[str]) -> list[str]:
    """Bash makes three words of --name=value, and replaces only the value."""
    return [word for word in words if word != "="] + ([""] if words[-1] == "=" else [])


def _candidates(parser: argparse.ArgumentParser, before: Sequence[str], current: str) -> list[str]:
    actions = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    options = {name: action for action in actions for name in action.option_strings if name.startswith("--")}
    with_value = [name for name, action in options.items() if action.nargs != 0]
    name, equals, _ = current.partition("=")
    if before and before[-1] in with_value:
        return _starting(current, options[before[-1]].choices or ())
    if equals and name in options:
        return _starting(current, (f"{name}={value}" for value in options[name].choices or ()))
    if current.startswith("-"):
        return _starting(current, options)
    given = [
        word
        for previous, word in zip(["", *before], before, strict=False)
        if not word.startswith("--") and previous not in with_value
    ]
    positionals = [action for action in actions if not action.option_strings]
    left = positionals[len(given) :] or [action for action in positionals if action.nargs == "*"]
    if left and left[0].dest in _PATHS:
        return [_PATHS[left[0].dest]]
    return _starting(current, _values(left[0]) if left else options)


def _values(action: argparse.Action) -> Iterable[str]:
    root = workspace.find_root()
    if action.dest == "id":
        return [SETUP_CHANGED.id, *(remedy.id for remedy in settings.load(root).remedies())]
    if action.dest == "ids" and root:
        memory = store.load(root)
        return [*(entry.remedy for entry in memory.fixes), *memory.answers]
    return action.choices or ()


def _starting(prefix: str, words: Iterable[str]) -> list[str]:
    return sorted({word for word in words if word.startswith(prefix) and _PLAIN_WORD.fullmatch(word)})
