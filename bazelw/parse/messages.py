"""Reads one message into a Failure: where it failed, in which phase, for which target, with which command."""

from __future__ import annotations

import re
import shlex
from collections.abc import Sequence

from bazelw.model.failure import FailedAction, Failure, Frame, Kind, Location
from bazelw.model.label import Label
from bazelw.parse.phases import phase_of
from bazelw.parse.symbols import missing_symbols

_LOCATION = re.compile(r"ERROR: (\S.{0,1000}?):(\d{1,9}):(\d{1,9}): (?:Couldn't build file .{1,500}?: )?")
_ROOT = r"(?:/|[A-Za-z]:[/\\])"
# A path may hold spaces, but then it is absolute, and has no colon or quote at the end of a word.
_WHOLE_PATH = re.compile(rf"\S+|{_ROOT}(?:(?![:',] ).)*")
_BEFORE_PATH = re.compile(rf".* (?={_ROOT}(?:(?![:',] ).)*$)|.* ")
_RULE_KIND = re.compile(r"(?:\(from|in|Executing) (?:(\w+) rule |(genrule) )")
_FRAME = re.compile(r'File "([^"]+)", line (\d{1,9})(?:, column (\d{1,9}))?(?:, in (\S+))?')
_STARLARK_ERROR = re.compile(r"Error(?: in \w+)?: ")
# The word, as in `error:` or `KeyError`, and no part of a file's name.
_TOOL_ERROR = re.compile(r"(?:(?<![\w/-])(?i:error)|[a-z]Error)(?![\w/-]|\.\w)")
_ACTION = re.compile(
    r"(.{1,1000}?) failed(?::? \((?:Exit \d+|[A-Z][\w ]+)\)|: (?:[Uu]ndeclared|absolute path) inclusion|: I/O exc|:$)"
)
_TARGET = re.compile(
    r"\(from (?:\w+ rule )?target ([^\s)]+)\)|(?:of|in) rule '([^']+)'|in \w+ rule (@?@?[\w.~+-]*//\S+?):?(?:\s|$)"
    r"|Executing genrule (\S+)"
)
_COMMAND = re.compile(r"error executing (?:(\w+) )?command(?: \(from [^)]*\))?(.*)")
_QUOTED_WORD = re.compile(r" -c '|^\s+\w+='")
_TOOL_OUTPUT = re.compile(r"(?:-o |-MF |@)bazel-out/(?:host|[^/\s]*-exec[^/\s]*)/")
_TOOL_PATH = re.compile(r"bazel-out/(?:host|[^/\s]{0,80}-exec[^/\s]{0,80})/")
_BOILERPLATE = re.compile(
    r"Use --(?:sandbox_debug|verbose_failures) to see|# (?:Configuration|Execution platform): |Execution platform: "
    r"|\[[\d,]+ / [\d,]+\] |    \S.*; \d+s(?: [\w, -]+)?$"
    r"|\s*\d* +(?:\+\+\+ )?\|(?!   @)(?: |$)"  # The source that gcc quotes, and not a ring of labels.
)
_CARETS = re.compile(r"\s*~*\^[~^ ]*$")


def read_message(kind: Kind, header: str, lines: Sequence[str], context: tuple[str, ...]) -> Failure:
    header, *lines = _with_whole_words([header, *lines]) if "error executing" in header else [header, *lines]
    command_line, lines = _split_command(lines)
    output = _without_boilerplate(lines)
    location = _LOCATION.search(header)
    statement = header[location.end() :] if location else header.removeprefix("ERROR: ")
    description = _ACTION.match(statement) if kind is Kind.ERROR else None
    command = _COMMAND.search(header)
    command_line = command_line or (command[2] if command else "")
    action = None
    if description and (location or command):
        action = FailedAction(description[1], command[1] or "" if command else "", _split(command_line))
        kind = _kind_of(action)
    target, rule_kind = _TARGET.search(header), _RULE_KIND.search(header)
    symbols = tuple(missing_symbols([header, *output]))
    return Failure(
        kind=kind,
        header=header,
        output=output,
        context=context,
        phase=phase_of(kind, header, output),
        location=Location(_path_in(location[1]), int(location[2]), int(location[3])) if location else None,
        target=Label.parse(target[target.lastindex or 0]) if target else None,
        rule_kind=rule_kind[1] or rule_kind[2] if rule_kind else "",
        traceback=() if action else _traceback_in(output),
        action=action,
        for_tool=_is_for_tool(header, command_line, output if symbols else ()),
        symbols=symbols,
        cause=_cause_in(output, bool(action)) or statement,
    )


def _path_in(text: str) -> str:
    """Bazel may name the place only at the end of a sentence, as in "Error loading ..., requested by PATH"."""
    return text if _WHOLE_PATH.fullmatch(text) else _BEFORE_PATH.sub("", text, count=1)


def _kind_of(action: FailedAction) -> Kind:
    if action.mnemonic:
        return {"CppLink": Kind.LINK, "CppCompile": Kind.COMPILE}.get(action.mnemonic, Kind.ACTION)
    if action.description.startswith("Linking "):
        return Kind.LINK
    is_compile = re.match(r"Compiling \S+(?: \[for \w+\])?$|C\+\+ compilation of ", action.description)
    return Kind.COMPILE if is_compile else Kind.ACTION


def _traceback_in(output: Sequence[str]) -> tuple[Frame, ...]:
    frames = filter(None, (_FRAME.search(line) for line in output if 'File "' in line))
    return tuple(Frame(Location(found[1], int(found[2]), int(found[3] or 0)), found[4] or "") for found in frames)


def _cause_in(output: Sequence[str], is_action: bool) -> str:
    """A tool's first error, or the error at the end of a traceback."""
    if is_action:
        return next((line.strip() for line in output if _TOOL_ERROR.search(line)), "")
    return next((line for line in output if _STARLARK_ERROR.match(line)), "")


def _is_for_tool(header: str, command_line: str, linker_output: Sequence[str]) -> bool:
    if "[for tool]" in header or "[for host]" in header:
        return True
    if command_line.strip():
        return bool(_TOOL_OUTPUT.search(command_line))
    return any(_TOOL_PATH.search(line) for line in linker_output)


def _with_whole_words(lines: Sequence[str]) -> list[str]:
    """Joins the lines of a quoted script or variable in the command, so that they are not taken for its output."""
    joined: list[str] = []
    rest = lines
    while rest and (not joined or joined[-1].endswith("\\") or rest[0].lstrip().startswith("(cd ")):
        length = _length_of_word(rest) if _QUOTED_WORD.search(rest[0]) else 1
        joined, rest = [*joined, " ".join(rest[:length])], rest[length:]
    return [*joined, *rest]


def _length_of_word(lines: Sequence[str]) -> int:
    quotes = 0
    for length, line in enumerate(lines, 1):
        quotes += line.replace("'\\''", "").count("'")
        if quotes % 2 == 0:
            return length
    return 1  # The log was cut.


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


def _split(command_line: str) -> tuple[str, ...]:
    try:
        return tuple(shlex.split(command_line) if re.search(r"['\"\\]", command_line) else command_line.split())
    except ValueError:
        return tuple(command_line.split())
