"""Splits a bazelrc file into words, as Bazel's client does."""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

_WHITESPACE = " \t\r\v\f"  # Not str.strip's: a no-break space is part of a word.


def read_lines(text: str) -> Iterator[tuple[list[int], list[str]]]:
    """For each logical line that has words: the physical line on which each starts, and the words."""
    pieces: list[str] = []
    for number, line in enumerate([*text.replace("\r\n", "\n").split("\n"), ""], 1):
        pieces.append(line.removesuffix("\\"))
        if line.endswith("\\"):
            continue
        joined = "".join(pieces).rstrip(_WHITESPACE)
        if words := _split(joined, start=len(joined) - len(joined.lstrip(_WHITESPACE))):
            offsets = [offset for offset, _ in words]
            yield _line_numbers(offsets, pieces, number + 1 - len(pieces)), [word for _, word in words]
        pieces = []


def _line_numbers(offsets: list[int], pieces: list[str], first: int) -> list[int]:
    numbers, index, end = [], 0, len(pieces[0])
    for offset in offsets:
        while offset >= end:
            index += 1
            end += len(pieces[index])
        numbers.append(first + index)
    return numbers


def _split(line: str, start: int) -> list[tuple[int, str]]:
    """Each word with its offset. Not shlex: a backslash escapes inside single quotes too, and a quote may stay open."""
    words, word, quote, escaped = [], "", "", False
    for offset, char in enumerate(line[start:], start):
        if escaped:
            word += char
            escaped = False
        elif char == "\\":
            escaped = True
        elif char == quote:
            quote = ""
        elif quote or char not in "'\"# \t":
            word += char
        elif char in "'\"":
            quote = char
        elif char == "#":
            break
        else:
            words.append((start, word))
            word, start = "", offset + 1
    return [(offset, text) for offset, text in (*words, (start, word)) if text]
