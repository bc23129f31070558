"""Carries WORKSPACE's plain declarations over to MODULE.bazel. WORKSPACE stays, for the releases that still read it."""

import ast
import os
from collections.abc import Callable
from dataclasses import dataclass, field

from bazelw.bazel import workspace
from bazelw.project import starlark
from bazelw.project.edit import layout, module_file
from bazelw.project.edit.draft import Draft
from bazelw.project.edit.layout import NoEditError, Splice
from bazelw.project.modules import Graph
from bazelw.project.plans import dependencies, labels, own_files
from bazelw.project.starlark import Call, Source
from bazelw.project.workspace_file import REGISTRATIONS, WorkspaceFile
from bazelw.system.words import listing

_DOWNLOADS = ("http_archive", "git_repository", "new_git_repository")
# With one of these, the repository is not what the registry has under that name.
_CUSTOMISATIONS = ("build_file", "build_file_content", "patches", "patch_cmds", "remote_patches")
_MOST_MACROS = 12

# From a repository's name and the strings of its declaration to a module and its version.
FindModule = Callable[[str, list[str]], tuple[str, str] | None]


def carry_over(draft: Draft, graph: Graph, file: WorkspaceFile, find_module: FindModule) -> list[str]:
    """Returns what is left for a person."""
    move = _Move(draft, graph, file, find_module, set(graph.root.visible_names()))
    macros = [call for call in file.macros if call.name not in move.visible]
    steps = [
        *((call, move.own_name) for call in file.source.calls_of("workspace")),
        *((call, move.declaration) for call in file.declarations if call not in macros),
        *((call, move.registration) for call in file.source.calls_of(*REGISTRATIONS)),
    ]
    left = []
    if macros:
        names = listing((f"{call.function}() in line {call.line}" for call in macros), _MOST_MACROS)
        left.append(f"{draft.name(file.path)} calls {names}: a module or an extension must take the place of a macro")
    for call, step in steps:
        try:
            step(call)
        except NoEditError as error:
            left.append(f"{draft.name(file.path)}:{call.line}: {error}")
    move.finish()
    return left + labels.replace_everywhere(draft, _bindings(file.source))


def _bindings(source: Source) -> dict[str, str]:
    bound = {f"//external:{call.name}": actual for call in source.calls_of("bind") if (actual := call.string("actual"))}
    return {old: bound.get(new, new) for old, new in bound.items()}


@dataclass
class _Move:
    """`blocks` are the statements for MODULE.bazel, each as its lines. `defined` are the variables that they set."""

    draft: Draft
    graph: Graph
    file: WorkspaceFile
    find_module: FindModule
    visible: set[str]
    blocks: list[list[bytes]] = field(default_factory=list)
    defined: dict[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.source = self.file.source
        # A module can have only one bazel_dep, so a second name for it stays a download.
        self.modules = {self.graph.root.name, *(dependency.name for dependency in self.graph.root.dependencies)}
        module = self.draft.source(self.graph.root.path)
        self.defined |= {name: ast.dump(statement.value) for name, statement in _assignments(module).items()}

    def own_name(self, call: Call) -> None:
        """Keeps it where labels use it. A module has only one name for itself."""
        old, new = call.name, self.graph.root.repo_name
        if not old or old == new:
            return
        texts = [self.draft.data(self.graph.root.path), *(data for _, data in own_files.starlark_files(self.draft))]
        if not any(_names(data, old) for data in [*texts, self.source.data]):
            return
        if new and any(_names(data, new) for data in texts):
            raise NoEditError(f"labels call this workspace both @{old} and @{new}; keep one")
        self.draft.change(self.graph.root.path, module_file.set_repo_name, old)
        self.visible.add(old)

    def declaration(self, call: Call) -> None:
        origin, rule = self.file.repository_rule(call), self.file.rule_name(call)
        if not origin or not call.name or call.name in self.visible:
            return
        if call.has_unpacking or call.argument("repo_mapping"):
            raise NoEditError(f"{call.name} has arguments that MODULE.bazel cannot take")
        label, exported = origin
        splices = self._build_file_as_label(call)
        if rule != call.function:
            splices += self._without_maybe(call, rule)
        is_plain_download = exported in _DOWNLOADS and not any(map(call.argument, _CUSTOMISATIONS))
        found = self.find_module(call.name, self._strings(call)) if is_plain_download else None
        if found and found[0] not in self.modules:
            self.modules.add(found[0])
            dependencies.add(self.draft, self.graph, *found, repo_name=call.name)
            comments = self._comments_above(call.node)
            self.draft.change(self.graph.root.path, module_file.comment_bazel_dep, found[0], comments)
        else:
            value = f'use_repo_rule("{label}", "{exported}")'
            self._copy(call, splices, {rule: (ast.parse(value, mode="eval").body, [f"{rule} = {value}".encode()])})
        self.visible.add(call.name)

    def registration(self, call: Call) -> None:
        texts = self._strings(call)
        known = self.visible | {"", "bazel_tools"}
        if any(text.startswith("@") and text.lstrip("@").partition("//")[0] not in known for text in texts):
            raise NoEditError(f"{call.function}() names a repository that MODULE.bazel lacks")
        registered = self.draft.source(self.graph.root.path).calls_of(call.function)
        if not set(texts) <= {text for other in registered for _, text in starlark.strings(other.node)}:
            self._copy(call, [], {})

    def finish(self) -> None:
        for lines in self.blocks:
            self.draft.change(self.graph.root.path, lambda source, lines: layout.appended(source.data, lines), lines)

    def _copy(self, call: Call, splices: list[Splice], definitions: dict[str, tuple[ast.expr, list[bytes]]]) -> None:
        """With the variables that it needs. `definitions` has the value and the lines of each."""
        for argument in call.node.keywords or call.node.args:
            definitions |= {name: (line.value, self._lines(line)) for name, line in self._needs(argument)}
        values = {name: ast.dump(value) for name, (value, _) in definitions.items()}
        if clash := next((name for name, value in values.items() if self.defined.get(name, value) != value), None):
            raise NoEditError(f"MODULE.bazel gives {clash} another value")
        self.blocks += [lines for name, (_, lines) in definitions.items() if name not in self.defined]
        self.blocks.append(self._lines(call.node, splices))
        self.defined |= values

    def _needs(self, node: ast.AST, users: tuple[str, ...] = ()) -> list[tuple[str, ast.Assign]]:
        """The assignments that an expression rests on, in an order in which they can be made."""
        assignments, needed = _assignments(self.source), []
        for name in [child.id for child in ast.walk(node) if isinstance(child, ast.Name)]:
            if name not in assignments or name in users:
                raise NoEditError(f"it uses {name}, which MODULE.bazel cannot load")
            needed += [*self._needs(assignments[name].value, (*users, name)), (name, assignments[name])]
        return needed

    def _strings(self, call: Call) -> list[str]:
        """Those of the declaration, and of the variables that it names."""
        assignments = _assignments(self.source)
        names = [node.id for node in ast.walk(call.node) if isinstance(node, ast.Name) and node.id in assignments]
        return [
            text for node in (call.node, *map(assignments.get, names)) if node for _, text in starlark.strings(node)
        ]

    def _lines(self, node: ast.expr | ast.stmt, splices: list[Splice] | None = None) -> list[bytes]:
        data, start, end = self.source.data, self.source.start(node), self.source.end(node)
        rest = data[end : layout.next_line(data, end)]
        shifted = [(low - start, high - start, text) for low, high, text in splices or []]
        text = layout.spliced(data[start:end], shifted) + (rest if rest.lstrip().startswith(b"#") else b"")
        return self._comments_above(node) + text.splitlines()

    def _comments_above(self, node: ast.expr | ast.stmt) -> list[bytes]:
        data, start = self.source.data, self.source.start(node)
        return data[layout.above_comments(data, start) : layout.line_start(data, start)].splitlines()

    def _without_maybe(self, call: Call, rule: str) -> list[Splice]:
        function, first = call.node.func, call.node.args[0]
        return [
            (self.source.start(function), self.source.end(function), rule.encode()),
            (self.source.start(first), self.source.start(call.node.keywords[0]), b""),
        ]

    def _build_file_as_label(self, call: Call) -> list[Splice]:
        """The built-in rule took a path there."""
        node, path = call.argument("build_file"), call.string("build_file")
        if not node or not path or ":" in path or path.startswith(("/", "@")):
            return []
        package = os.path.dirname(path)
        while package and not workspace.build_file(self.draft.root, package):
            package = os.path.dirname(package)
        return [layout.with_new_value(self.source, node, f"//{package}:{path.removeprefix(package).lstrip('/')}")]


def _assignments(source: Source) -> dict[str, ast.Assign]:
    """A variable that is set twice is left out."""
    found = [statement for statement in source.tree.body if isinstance(statement, ast.Assign)]
    names = [starlark.dotted_name(statement.targets[0]) for statement in found]
    return {name: statement for name, statement in zip(names, found, strict=True) if names.count(name) == 1}


def _names(data: bytes, repository: str) -> bool:
    return any(f"@{repository}{end}".encode() in data for end in ("//", '"', "'"))
