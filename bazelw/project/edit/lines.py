"""Edits of files that are not Starlark: rc files and .bazelignore."""

import re
from collections.abc import Sequence

from bazelw.project.edit import layout
from bazelw.project.edit.layout import NoEditError


def add_line(data: bytes, line: str) -> bytes:
    if line.encode() in map(bytes.strip, data.splitlines()):
        return data
    return layout.appended(data, [line.encode()], is_joined=True)


def replace_flag(data: bytes, number: int, old: Sequence[str], new: Sequence[str]) -> bytes:
    """Replaces the arguments `old` in a line of an rc file. A line left with no flag goes, but for its comment."""
    lines = data.split(b"\n")
    line = lines[number - 1] if 0 < number <= len(lines) else b""
    code, mark, comment = line.partition(b"#")
    if re.match(rb"\s*keep\s*(:|$)", comment):
        raise NoEditError(f"line {number} is marked `# keep`")
    pattern = rb"(^|[ \t]+)" + rb"[ \t]+".join(re.escape(word.encode()) for word in old) + rb"(?=\s|$)"
    found = re.search(pattern, code)
    # In quotes, the same text may be part of another flag's value.
    if not found or any(code.count(quote, 0, found.start()) % 2 for quote in (b'"', b"'")):
        raise NoEditError(f"line {number} does not spell it plainly")
    if any(re.search(r"""[\s"'\\#]""", word) for word in new):
        raise NoEditError("the new flag would need quotes")
    replacement = found[1] + " ".join(new).encode() if new else b""
    code = code[: found.start()] + replacement + code[found.end() :]
    is_continuation = number > 1 and lines[number - 2].rstrip(b"\r").endswith(b"\\")
    if is_continuation or len(code.split()) > 1:
        lines[number - 1] = code + mark + comment
    else:
        lines[number - 1 : number] = [mark + comment] if mark else []
    return b"\n".join(lines)
