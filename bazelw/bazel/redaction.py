"""What of a command line may reach a file. No list of secret names is complete, so this lists what is kept."""

from __future__ import annotations

import itertools
import re
from collections.abc import Collection, Iterable

from bazelw.bazel.invocation import Argument, Invocation
from bazelw.knowledge import flags
from bazelw.system.masking import (
    HARMLESS_VARIABLE,
    MASK,
    credentials_in,
    ends_in_scheme,
    is_label,
    mask,
    mask_addresses,
)

# Their whole value is somebody's free text.
_FREE_TEXT = re.compile(r"test_arg|run_under|bes_keywords|bes_system_keywords|.*(?:_password|_token|api_key)")
_HARMLESS_NAME = re.compile(
    r"--?(?:std|stdlib|rtlib|target|sysroot|fuse-ld|f(?:no-)?sanitize|W[\w-]+|m\w+)|cpu|memory"
    rf"|-Djavax\.net\.ssl\.trustStore|{HARMLESS_VARIABLE.pattern}"
)
_HARMLESS_VALUE = re.compile(r"(?i)true|false|yes|no|on|off|\d{0,3}")
_NOT_IN_A_PLAIN_WORD = re.compile(r"""[\s'"{}&;]""")


def is_known(argument: Argument) -> bool:
    return bool(flags.look_up(argument.name)) or flags.is_startup(argument.name)


def kept_of(argument: Argument) -> str:
    """The flag's value, with all that could be a secret masked."""
    value = argument.value or ""
    name, equals, rest = value.partition("=")
    if argument.name.endswith("_header"):
        return f"{name}={MASK}" if equals else MASK
    if is_label(value):
        return value
    if not is_known(argument) or _FREE_TEXT.fullmatch(argument.name):
        return value if _HARMLESS_VALUE.fullmatch(value) else MASK
    if "://" in name:
        credentials = credentials_in(value)
        return mask_addresses(value.replace(f"{credentials}@", f"{MASK}@") if credentials else value)
    if _NOT_IN_A_PLAIN_WORD.search(name):
        return _NOT_IN_A_PLAIN_WORD.split(name)[0] + MASK
    if equals and not (_HARMLESS_NAME.fullmatch(name) or _HARMLESS_VALUE.fullmatch(rest) or is_label(rest)):
        return f"{name}={MASK}"
    return mask_addresses(value)


def parted_tokens(arguments: Iterable[Argument]) -> list[str]:
    """The words that Bazel takes for targets, since `--remote_header=Authorization=Bearer TOKEN` had no quotes."""
    return [
        following.words[0]
        for flag, following in itertools.pairwise(arguments)
        if flag.name and not following.name and ends_in_scheme(flag.value or "")
        if not following.words[0].startswith(("//", "@", ":"))
    ]


def program_arguments(invocation: Invocation) -> list[str]:
    """Those of `run`; and for a test, those that were typed after `--` by mistake."""
    positional = [argument.words[0] for argument in invocation.arguments if not argument.name]
    if invocation.command == "run":
        return [*positional, *invocation.tail[1:]][1:]
    mistaken = next((at for at, word in enumerate(invocation.tail[1:], 1) if word.startswith("--")), None)
    return list(invocation.tail[mistaken:]) if mistaken else []


def redacted_argv(invocation: Invocation, added: Collection[str] = ()) -> list[str]:
    """`added` are the flags of fixes, which come from a remedy and not from the user's keyboard."""
    hidden = {*program_arguments(invocation), *parted_tokens(invocation.arguments)}
    command = [] if invocation.command is None else [invocation.command]
    tail = [*invocation.tail[:1], *(MASK if word in hidden else word for word in invocation.tail[1:])]
    startup = _redacted(invocation.startup_options, added, ())
    return [*startup, *command, *_redacted(invocation.arguments, added, hidden), *tail]


def _redacted(arguments: list[Argument], added: Collection[str], hidden: Collection[str]) -> list[str]:
    argv: list[str] = []
    may_be_value = False
    for argument in arguments:
        first = argument.words[0]
        if first in added:
            argv += map(mask, argument.words)
        elif not argument.name:
            # Bazel takes what follows an unknown flag for a target, but it may have been meant as the flag's value.
            is_hidden = first in hidden or (may_be_value and not first.startswith(("//", "@", ":")))
            argv.append(MASK if is_hidden else first)
        elif argument.value is None:
            argv.append(first if first.startswith("--") or is_known(argument) else first[:2] + MASK)
        elif len(argument.words) == 2:
            argv += [first, kept_of(argument)]
        else:
            argv.append(f"{first.partition('=')[0]}={kept_of(argument)}")
        may_be_value = bool(argument.name) and argument.value is None and not is_known(argument)
    return argv
