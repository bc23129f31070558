"""Reads one message into a Failure: which action failed, for which target and side, with which command."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from bazelw.diagnose.findings import Failure
from bazelw.parse.symbols import missing_symbols

_PLACE = re.compile(r"ERROR: (\S.{0,1000}?):(\d{1,9}):\d+: (?:Couldn't build file .{1,500}?: )?")
_ACTION = re.compile(r"(.{1,1000}?) failed(?::? \((?:Exit \d+|[A-Z][\w ]+)\)|: [Uu]ndeclared inclusion|: I/O exc|:$)")
_TARGET = re.compile(
    r"\(from (?:\w+ rule )?target ([^\s)]+)\)|(?:of|in) rule '([^']+)'|in \w+ rule (@?@?[\w.~+-]*//\S+?):?\s"
    r"|Executing genrule (\S+)"
)
_COMMAND = re.compile(r"error executing (?:(\w+) )?command(?: \(from [^)]*\))?(.*)")
_TOOL_OUTPUT = re.compile(r"(?:-o |-MF |@)bazel-out/(?:host|[^/\s]*-exec[^/\s]*)/")
_TOOL_PATH = re.compile(r"bazel-out/(?:host|[^/\s]{0,80}-exec[^/\s]{0,80})/")
_BOILERPLATE = re.compile(
    r"Use --(?:sandbox_debug|verbose_failures) to see|# (?:Configuration|Execution platform): |Execution platform: "
    r"|\[[\d,]+ / [\d,]+\] |    \S.*; \d+s(?: [\w, -]+)?$"
    r"|\s*\d* +(?:\+\+\+ )?\|(?: |$)"  # The source that gcc quotes.
)
_CARETS = re.compile(r"\s*~*\^[~^ ]*$")


def read_message(kind: str, header: str, lines: Sequence[str], context: tuple[str, ...]) -> Failure:
    command_line, lines = _split_command(lines)
    output = _without_boilerplate(lines)
    place = _PLACE.search(header)
    action = _ACTION.match(header, place.end() if place else len("ERROR: ")) if kind == "error" else None
    command = _COMMAND.search(header)
    if action and (place or command):
        kind = _kind_of(action[1], command[1] if command else None)
    command_line = command_line or (command[2] if command else "")
    target = _TARGET.search(header)
    symbols = tuple(missing_symbols([header, *output]))
    return Failure(
        kind=kind,
        header=header,
        output=output,
        context=context,
        path=place[1] if place else "",
        line=int(place[2]) if place else 0,
        description=action[1] if action else "",
        target=re.sub(r"^@@?//", "//", target[target.lastindex or 0]) if target else "",
        for_tool=_is_for_tool(header, command_line, output if symbols else ()),
        command=_words(command_line),
        symbols=symbols,
    )


def _kind_of(description: str, mnemonic: str | None) -> str:
    if mnemonic:
        return {"CppLink": "link", "CppCompile": "compile"}.get(mnemonic, "action")
    if description.startswith("Linking "):
        return "link"
    return "compile" if re.match(r"Compiling \S+(?: \[for \w+\])?$|C\+\+ compilation of ", description) else "action"


def _is_for_tool(header: str, command_line: str, linker_output: Sequence[str]) -> bool:
    if "[for tool]" in header or "[for host]" in header:
        return True
    if command_line.strip():
        return bool(_TOOL_OUTPUT.search(command_line))
    return any(_TOOL_PATH.search(line) for line in linker_output)


def _split_command(lines: Sequence[str]) -> tuple[str, Sequence[str]]:
    """--verbose_failures puts `(cd ... && exec env - ... COMMAND)` between the header and the tool's output."""
    if lines and lines[0].lstrip().startswith("(cd "):
        for index, line in enumerate(lines):
            if not line.endswith("\\"):
                return line.removesuffix(")"), lines[index + 1 :]
    return "", lines


def _without_boilerplate(lines: Sequence[str]) -> tuple[str, ...]:
    kept: list[str] = []
    for line in lines:
        if _CARETS.match(line):
            if kept and "error" not in kept[-1].partition("//")[0]:
                kept.pop()  # Older compilers quote the source with no margin, right above the caret.
        elif not _BOILERPLATE.match(line):
            kept.append(line)
    return tuple(kept)


def _words(command_line: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command_line) if re.search(r"['\"\\]", command_line) else command_line.split())
    except ValueError:
        return tuple(command_line.split())
