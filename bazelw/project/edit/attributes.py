"""Changes the arguments of a rule, and the strings of a file."""

import ast
from collections.abc import Callable

from bazelw.project import starlark
from bazelw.project.edit import layout
from bazelw.project.edit.layout import NoEditError
from bazelw.project.starlark import Call, Source

# buildifier's order of arguments. All others come between these two groups, by name.
_FIRST = ("name", "module_name", "size", "timeout", "testonly", "src", "srcs", "out", "outs", "hdrs", "include")
_LAST = ("exports", "runtime_deps", "deps", "implementation", "alwayslink")


def add_to_list(source: Source, call: Call, attribute: str, value: str) -> bytes:
    """Adds a string to a list of a rule, in every configuration. The attribute is created if need be."""
    rule, literal = call.name or call.function, layout.quoted(source, value)
    keyword = next((keyword for keyword in call.node.keywords if keyword.arg == attribute), None)
    terms = _terms(keyword.value) if keyword else []
    lists = [term for term in terms if isinstance(term, ast.List)]
    if any(starlark.string(element) == value for term in lists for element in term.elts):
        return source.data
    layout.refuse_if_kept(source, call.node, rule)
    if keyword is None:
        return add_argument(source, call, attribute, b"[" + literal + b"]")
    layout.refuse_if_kept(source, keyword, f"`{attribute}` of {rule}")
    if lists:
        texts = [starlark.string(element) for element in lists[0].elts]
        place = layout.sorted_place(text is None or list_order(text) < list_order(value) for text in texts)
        if (
            b"do not sort"
            in source.data[layout.above_comments(source.data, source.start(keyword)) : source.end(keyword)]
        ):
            place = len(texts)
        spread = layout.starts_line(source.data, source.start(keyword))
        return layout.inserted(source, lists[0], place, literal, spread)
    if all(isinstance(term, ast.Call) and starlark.dotted_name(term.func) in ("glob", "select") for term in terms):
        end = source.end(keyword)
        return layout.spliced(source.data, [(end, end, b" + [" + literal + b"]")])
    raise NoEditError(f"`{attribute}` of {rule} is not written out there, and other rules may share it")


def remove_from_list(source: Source, brackets: ast.List, index: int) -> bytes:
    """A comment at the end of its own line goes with it."""
    data, element = source.data, brackets.elts[index]
    layout.refuse_if_kept(source, element, f"line {element.lineno}")
    start, end = source.start(element), source.end(element)
    rest = data[end : layout.next_line(data, end)]
    if layout.starts_line(data, start) and not rest.partition(b"#")[0].strip(b", \t\r\n"):
        return layout.spliced(data, [(layout.line_start(data, start), end + len(rest), b"")])
    if index and not rest.startswith(b","):
        return layout.removed(source, element, source.end(brackets.elts[index - 1]))
    return layout.spliced(data, [(start, end + len(rest) - len(rest.removeprefix(b",").lstrip(b" ")), b"")])


def set_argument(source: Source, call: Call, name: str, text: str) -> bytes:
    layout.refuse_if_kept(source, call.node, call.name or call.function)
    if not (written := call.argument(name)):
        return add_argument(source, call, name, layout.quoted(source, text))
    if starlark.string(written) is None:
        raise NoEditError(f"`{name}` of {call.name} is not written out")
    return replace_literals(source, {written: text})


def rename_argument(source: Source, call: Call, old: str, new: str) -> bytes:
    keyword = next((keyword for keyword in call.node.keywords if keyword.arg == old), None)
    if not keyword or call.argument(new):
        raise NoEditError(f"{call.name} does not have `{old}` alone")
    layout.refuse_if_kept(source, keyword, f"`{old}` of {call.name}")
    start = source.start(keyword)
    return layout.spliced(source.data, [(start, start + len(old), new.encode())])


def add_argument(source: Source, call: Call, name: str, value: bytes) -> bytes:
    if call.has_unpacking:
        raise NoEditError(f"{call.name or call.function} takes arguments from elsewhere")
    names = [keyword.arg or "" for keyword in call.node.keywords]
    place = len(call.node.args) + layout.sorted_place(_argument_order(other) < _argument_order(name) for other in names)
    start = source.start(call.node)
    is_inside_a_line = b"(" in source.data[layout.line_start(source.data, start) : start]
    return layout.inserted(source, call.node, place, name.encode() + b" = " + value, spread=not is_inside_a_line)


def replace_strings(source: Source, new_value: Callable[[str], str | None], within: ast.AST | None = None) -> bytes:
    """Changes each string literal for which `new_value` has one."""
    literals = starlark.strings(within or source.tree)
    return replace_literals(source, {node: new for node, old in literals if (new := new_value(old)) and new != old})


def replace_literals(source: Source, changes: dict[ast.expr, str]) -> bytes:
    """A line of a list that was sorted moves to its new place."""
    data = source.data
    splices = {node: layout.with_new_value(source, node, new) for node, new in changes.items()}
    for parent in ast.walk(source.tree):
        if isinstance(parent, ast.List) and not changes.keys().isdisjoint(parent.elts) and _is_sorted(source, parent):
            lines = []
            for node in parent.elts:
                start, end = source.start(node), source.end(node)
                literal = splices.pop(node)[2] if node in splices else data[start:end]
                line = data[layout.line_start(data, start) : start] + literal + data[end : layout.next_line(data, end)]
                lines.append((list_order(changes.get(node) or starlark.string(node) or ""), line))
            first = layout.line_start(data, source.start(parent.elts[0]))
            last = layout.next_line(data, source.end(parent.elts[-1]))
            splices[parent] = (first, last, b"".join(line for _, line in sorted(lines)))
    return layout.spliced(data, splices.values())


def _is_sorted(source: Source, brackets: ast.List) -> bool:
    """Whether it is a sorted list of files and labels, each with its comma on a line of its own."""
    texts = [starlark.string(element) or "-" for element in brackets.elts]
    lines = range(brackets.lineno + 1, brackets.end_lineno or 0)
    return (
        [element.lineno for element in brackets.elts] == list(lines)
        and all(source.data.startswith(b",", source.end(element)) for element in brackets.elts)
        and not any(text.startswith("-") for text in texts)
        and texts == sorted(texts, key=list_order)
    )


def list_order(text: str) -> tuple[int, list[str], str]:
    """Files, then labels of the package, of the workspace and of other repositories, as buildifier sorts them."""
    group = next((number for number, start in enumerate((":", "//", "@"), 1) if text.startswith(start)), 0)
    return group, text.replace(":", ".").split("."), text


def _argument_order(name: str) -> tuple[int, str]:
    if name in _FIRST:
        return _FIRST.index(name) - len(_FIRST), name
    return _LAST.index(name) + 1 if name in _LAST else 0, name


def _terms(node: ast.expr) -> list[ast.expr]:
    terms, rest = [], [node]
    while rest:
        if isinstance(term := rest.pop(), ast.BinOp) and isinstance(term.op, ast.Add):
            rest += [term.right, term.left]
        else:
            terms.append(term)
    return terms
