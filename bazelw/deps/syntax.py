"""Parses sources with tree-sitter, which is loaded only when one is read."""

from __future__ import annotations

import functools
import importlib
from collections.abc import Iterator
from typing import TYPE_CHECKING

from bazelw.system import files

if TYPE_CHECKING:
    from tree_sitter import Node, Parser

_LARGEST_SOURCE = 4 << 20


@functools.cache
def _parser(language: str) -> Parser:
    import tree_sitter

    return tree_sitter.Parser(tree_sitter.Language(importlib.import_module(f"tree_sitter_{language}").language()))


def parse(path: str, language: str) -> Node:
    """A file with mistakes gives what can be made of it."""
    return _parser(language).parse(files.read_bytes(path, _LARGEST_SOURCE)).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""


def below(top: Node, *types: str) -> Iterator[Node]:
    """The outermost nodes of these types, in the order of the file."""
    stack = top.children[::-1]
    while stack:
        if (node := stack.pop()).type in types:
            yield node
        else:
            stack += node.children[::-1]
