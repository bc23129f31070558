"""Adds `load` statements where buildifier would put them."""

import ast
from collections.abc import Mapping

from bazelw.project.edit import layout
from bazelw.project.starlark import Load, Source


def add_loads(source: Source, wanted: Mapping[str, Mapping[str, str]]) -> bytes:
    """`wanted` maps the label of each file to its symbols: the name to bind, and the name in that file."""
    for label, symbols in wanted.items():
        for name, exported in symbols.items():
            if load := next((load for load in source.loads if load.label == label), None):
                source = layout.reparsed(_with_symbol(source, load, name, exported))
    loaded = {load.label for load in source.loads}
    by_place: dict[int, list[bytes]] = {}
    leading = _leading_loads(source)
    for label in sorted(wanted.keys() - loaded, key=_label_order):
        symbols = wanted[label]
        names = sorted(symbols, key=lambda name: (name != symbols[name], name))
        arguments = [layout.quoted(source, label), *(_argument(source, name, symbols[name]) for name in names)]
        place = layout.sorted_place(_label_order(load.label) < _label_order(label) for _, load in leading)
        by_place.setdefault(place, []).append(b"load(" + b", ".join(arguments) + b")")
    splices = [
        layout.after_statement(source, leading[place - 1][0], lines, is_joined=True)
        if place
        else layout.on_top(source, lines, is_joined=bool(leading))
        for place, lines in by_place.items()
    ]
    return layout.spliced(source.data, splices)


def _with_symbol(source: Source, load: Load, name: str, exported: str) -> bytes:
    if name in load.symbols:
        return source.data
    key = (name != exported, name)
    place = layout.sorted_place((other != origin, other) < key for other, origin in load.symbols.items())
    positional = len(load.node.args) - 1
    place = min(place, positional) if name == exported else max(place, positional)
    return layout.inserted(source, load.node, 1 + place, _argument(source, name, exported))


def _argument(source: Source, name: str, exported: str) -> bytes:
    literal = layout.quoted(source, exported)
    return literal if name == exported else name.encode() + b" = " + literal


def _leading_loads(source: Source) -> list[tuple[ast.stmt, Load]]:
    leading: list[tuple[ast.stmt, Load]] = []
    for statement, load in zip(layout.after_docstring(source), source.loads, strict=False):
        if not isinstance(statement, ast.Expr) or statement.value is not load.node:
            break
        leading.append((statement, load))
    return leading


def _label_order(label: str) -> tuple[bool, str, bool, list[str], list[str]]:
    """Other repositories first and the file's own package last, as buildifier sorts them."""
    repository, slashes, rest = label.partition("//")
    package, _, name = rest.partition(":") if slashes else ("", "", label.lstrip(":"))
    repository = repository.lstrip("@") if slashes else ""
    return not label.startswith("@"), repository, not slashes, package.lower().split("/"), name.lower().split("/")
