"""What all edits share: lines, quotes, comments, and putting text into brackets or between statements."""

import ast
import codecs
import re
from collections.abc import Iterable, Sequence

from bazelw.project import starlark
from bazelw.project.starlark import Source

Node = ast.expr | ast.stmt | ast.keyword
Splice = tuple[int, int, bytes]
INDENT = b"    "
_KEEP = re.compile(rb"#\s*keep\s*(:.*)?$")
_LICENCE = re.compile(rb"(?i)copyright|licen[sc]e|\A#!")
_GAP = re.compile(rb"(?:\s|#[^\n]*\n)*(,)?(?:\s|#[^\n]*\n)*")


class NoEditError(Exception):
    """The edit is left to a person. The message says why, as a clause."""


def spliced(data: bytes, splices: Iterable[Splice]) -> bytes:
    """Replaces each range from start to end. Insertions at one place keep their order."""
    parts, position = [], 0
    for start, end, text in sorted(splices, key=lambda splice: splice[:2]):
        parts += [data[position:start], text]
        position = end
    return b"".join([*parts, data[position:]])


def reparsed(data: bytes) -> Source:
    if source := starlark.parse(data):
        return source
    raise NoEditError("the edited file would not parse")


def newline(data: bytes) -> bytes:
    return b"\r\n" if data.partition(b"\n")[0].endswith(b"\r") else b"\n"


def line_start(data: bytes, offset: int) -> int:
    first = len(codecs.BOM_UTF8) if data.startswith(codecs.BOM_UTF8) else 0
    return data.rfind(b"\n", 0, offset) + 1 or first


def next_line(data: bytes, offset: int) -> int:
    return data.find(b"\n", offset) + 1 or len(data)


def line_at(data: bytes, offset: int) -> bytes:
    return data[line_start(data, offset) : next_line(data, offset)]


def starts_line(data: bytes, offset: int) -> bool:
    return not data[line_start(data, offset) : offset].strip()


def indentation(data: bytes, offset: int) -> bytes:
    line = line_at(data, offset)
    return line[: len(line) - len(line.lstrip(b" \t"))]


def above_comments(data: bytes, offset: int, limit: int = 0) -> int:
    """The start of the line, or of the comment lines directly above it that begin at `limit` or later."""
    start = line_start(data, offset)
    while max(limit, line_start(data, 0)) <= (above := line_start(data, max(start - 1, 0))) < start:
        if not data[above:start].lstrip().startswith(b"#"):
            break
        start = above
    return start


def refuse_if_kept(source: Source, node: Node, what: str) -> None:
    """Gazelle's `# keep` stands above a rule, an attribute or a string, or at the end of its first or last line."""
    data, start = source.data, source.start(node)
    lines = [line_at(data, start), line_at(data, source.end(node) - 1)]
    if starts_line(data, start):
        lines += data[above_comments(data, start) : start].splitlines()
    if any(_KEEP.search(line.rstrip()) for line in lines):
        raise NoEditError(f"{what} is marked `# keep`")


def quoted(source: Source, text: str) -> bytes:
    """A string literal in the quotes that the file uses."""
    if not text.isprintable() or not set("\"'\\").isdisjoint(text):
        raise NoEditError(f"{text!r} cannot be written as a plain string")
    quote = b'"'
    if b"'" in source.data:
        starts = (source.start(node) for node, _ in starlark.strings(source.tree))
        openings = (source.data[start : start + 3] for start in starts)
        if next((opening for opening in openings if opening not in (b'"""', b"'''")), b"").startswith(b"'"):
            quote = b"'"
    return quote + text.encode() + quote


def with_new_value(source: Source, node: ast.expr, text: str) -> Splice:
    """Changes a string literal, and keeps its quotes."""
    refuse_if_kept(source, node, source.text(node))
    start, end, literal = source.start(node), source.end(node), quoted(source, text)
    if (quote := source.data[end - 1 : end]) == source.data[start : start + 1]:
        literal = quote + literal[1:-1] + quote
    return start, end, literal


def elements(source: Source, brackets: ast.List | ast.Call) -> list[Node]:
    if isinstance(brackets, ast.List):
        return list(brackets.elts)
    return sorted([*brackets.args, *brackets.keywords], key=source.start)


def inserted(source: Source, brackets: ast.List | ast.Call, index: int, text: bytes, spread: bool = False) -> bytes:
    """Adds an element or an argument in the manner of its neighbours.

    With `spread`, brackets that are on one line and gain their second element get a line for each.
    """
    data, end_of_line, items = source.data, newline(source.data), elements(source, brackets)
    close = source.end(brackets) - 1
    if not items:
        if starts_line(data, close):
            start = line_start(data, close)
            return spliced(data, [(start, start, indentation(data, close) + INDENT + text + b"," + end_of_line)])
        return spliced(data, [(close, close, text)])
    # The tree does not show parentheses round an element, so its place would be wrong.
    limits = [*map(source.start, items[1:]), close]
    gaps = [_GAP.fullmatch(data, source.end(item), limit) for item, limit in zip(items, limits, strict=True)]
    if not all(gaps) or not gaps[-1]:
        raise NoEditError(f"line {brackets.lineno} is laid out in an unusual way")
    if spread and len(items) == 1 and brackets.lineno == brackets.end_lineno:
        start, outer = source.start(items[0]), indentation(data, close)
        texts = [data[start : source.end(items[0])]]
        texts.insert(index, text)
        lines = b"".join(outer + INDENT + item + b"," + end_of_line for item in texts)
        return spliced(data, [(start, close, end_of_line + lines + outer)])
    if index < len(items):
        start = source.start(items[index])
        if not starts_line(data, start):
            return spliced(data, [(start, start, text + b", ")])
        place = above_comments(data, start, limit=source.end(items[index - 1]) if index else source.start(brackets))
        return spliced(data, [(place, place, indentation(data, start) + text + b"," + end_of_line)])
    start, end, has_comma = source.start(items[-1]), source.end(items[-1]), bool(gaps[-1][1])
    if not starts_line(data, start):
        return spliced(data, [(end, end, b", " + text)])
    if not starts_line(data, close):
        return spliced(data, [(end, end, b"," + end_of_line + indentation(data, start) + text)])
    place = next_line(data, gaps[-1].start(1) if has_comma else end)
    comma = [] if has_comma else [(end, end, b",")]
    return spliced(data, [*comma, (place, place, indentation(data, start) + text + b"," + end_of_line)])


def removed(source: Source, node: Node, end_of_previous: int) -> bytes:
    """With its lines, if it has them to itself. Otherwise with the comma before it."""
    data, start, end = source.data, source.start(node), source.end(node)
    if starts_line(data, start) and data[end : next_line(data, end)].strip() in (b"", b","):
        return spliced(data, [(line_start(data, start), next_line(data, end), b"")])
    if data[end_of_previous:start].strip() != b",":
        raise NoEditError(f"line {node.lineno} is laid out in an unusual way")
    return spliced(data, [(end_of_previous, end, b"")])


def sorted_place(is_smaller: Iterable[bool]) -> int:
    """The index after the last element that is smaller than the new one, which keeps a sorted list sorted."""
    return max((place for place, smaller in enumerate(is_smaller, 1) if smaller), default=0)


def after_statement(source: Source, statement: ast.stmt, lines: Sequence[bytes], is_joined: bool) -> Splice:
    """New lines below a statement of the file itself. Unless they are joined to it, a blank line comes between."""
    data, end_of_line = source.data, newline(source.data)
    place = next_line(data, source.end(statement))
    if any(source.end(statement) <= source.start(other) < place for other in source.tree.body):
        raise NoEditError(f"line {statement.lineno} holds more than one statement")
    before = b"" if data[:place].endswith(b"\n") else end_of_line
    if not is_joined:
        before += end_of_line
    return place, place, before + b"".join(line + end_of_line for line in lines)


def after_docstring(source: Source) -> list[ast.stmt]:
    body = source.tree.body
    return body[1:] if ast.get_docstring(source.tree, clean=False) is not None else body


def on_top(source: Source, lines: Sequence[bytes], is_joined: bool = False) -> Splice:
    """Above the first statement and the comment that belongs to it, but below a licence."""
    data, end_of_line, code = source.data, newline(source.data), after_docstring(source)
    if not code:
        return len(data), len(data), appended(data, lines)[len(data) :]
    start = source.start(code[0])
    if not starts_line(data, start):
        raise NoEditError(f"line {code[0].lineno} holds more than one statement")
    docstring_end = 0 if code[0] is source.tree.body[0] else source.end(source.tree.body[0])
    place = above_comments(data, start, limit=docstring_end)
    if not docstring_end and _LICENCE.search(data[place:start]):
        place = start
    text = b"".join(line + end_of_line for line in lines)
    if place < start or not is_joined:
        text += end_of_line
    if docstring_end and place == next_line(data, docstring_end):
        text = end_of_line + text
    return place, place, text


def appended(data: bytes, lines: Sequence[bytes], is_joined: bool = False) -> bytes:
    """New lines at the end of a file. Unless they are joined to it, a blank line comes between."""
    end_of_line, body = newline(data), data.removeprefix(codecs.BOM_UTF8)
    if body and not body.endswith(b"\n"):
        data += end_of_line
    if body and not is_joined and body.splitlines()[-1].strip():
        data += end_of_line
    return data + b"".join(line + end_of_line for line in lines)
