"""Which of an action's arguments a trial passes on. None loads a plugin or writes outside the trial's folder."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.probes.compiler.actions import LINK_INPUT


@dataclass(frozen=True)
class Group:
    """`alone` is a pattern for one word. Each of `with_value` takes the next word too."""

    alone: str
    with_value: tuple[str, ...] = ()


# What is built for, and with which tools.
TARGET = Group(
    r"-m(?!llvm)[\w=.,+-]+|--(?:target|sysroot|gcc-toolchain|gcc-install-dir|driver-mode)=.+|-resource-dir=.+|-B.+"
    r"|-stdlib=[\w+]+|--?specs=[\w.-]+\.specs|-no-canonical-prefixes|--no-default-config|-pthread"
    r"|-f(?:no-)?sanitize[\w=,+-]+",
    ("-target", "--sysroot", "-isysroot", "-arch", "-resource-dir", "-B"),
)
# zig builds its runtime anew for each level of optimization, and with or without symbols, so those flags stay.
LINK = Group(
    r"-fuse-ld=.+|--ld-path=.+|--?(?:rtlib|unwindlib)=[\w-]+|-static[\w+-]*|-nostd[\w+]+|-nodefaultlibs|-nostartfiles"
    r"|-shared|-(?:no-)?pie|(?:-Wl,)?-L[^,]+|-l[^-].*|-O\w?|-s|-Wl,-[sS]"
    r"|-Wl,(?:,?-{1,2}(?:Bstatic|Bdynamic|push-state|pop-state|(?:no-)?as-needed))+",
    ("-L", "-l"),
)
LINK_INPUTS = Group(
    rf"{LINK_INPUT.pattern}|-Wl,-{{1,2}}(?:(?:start|end)-(?:lib|group)|(?:no-)?whole-archive|gc-sections)"
)
_SEARCH = ("-iquote", "-isystem", "-isystem-after", "-cxx-isystem", "-stdlib++-isystem", "-idirafter", "-iframework")
_WITH_PATH = (*_SEARCH, "-I", "-F", "-include", "-imacros")
# What the source means.
SOURCE = Group(
    rf"(?:{'|'.join(map(re.escape, _WITH_PATH))})(?!-pch).+|(?:-Wp,)?-[DU][^,]+|-[DU].+|--?std=[\w+]+|-O\w*|-x[\w+-]+"
    r"|-no(?:std|stdlib|builtin)inc[+]*|-W[\w=+-]+|-w|-ansi|-pedantic(?:-errors)?"
    r"|-f(?![\w-]*(?:module|color|dump|profile|plugin|syntax-only))[\w+-]+"
    r"|-f(?:(?:template|bracket|constexpr)-[\w-]+|(?:exec|input)-charset|visibility)=[\w-]+",
    (*_WITH_PATH, "-D", "-U", "-x"),
)
_GROUPS = (TARGET, LINK, SOURCE)
_NEVER_PASSED = ("-o", "-MF", "-MT", "-Xlinker", "-Xclang", "-Xassembler", "-Xpreprocessor", "-mllvm", "-include-pch")
_TAKE_A_VALUE = frozenset({*_NEVER_PASSED, *(name for group in _GROUPS for name in group.with_value)})


def of_groups(args: Sequence[str], *groups: Group) -> list[str]:
    """In their order."""
    alone = re.compile("|".join(group.alone for group in groups))
    kept, words = [], iter(args)
    for word in words:
        if word in _TAKE_A_VALUE:
            value = next(words, "")
            if any(word in group.with_value for group in groups):
                kept += [word, value]
        elif alone.fullmatch(word):
            kept.append(word)
    return kept
