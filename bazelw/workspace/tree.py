"""A look through the files of a project that ends in time however many there are."""

from __future__ import annotations

import heapq
import math
import os
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from bazelw.bazel import workspace
from bazelw.model.failure import Location
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.workspace import starlark

_WALK_SECONDS = 0.5
_SKIPPED = frozenset({".git", ".hg", ".cache", ".venv", "node_modules", "__pycache__"})
_READ_FIRST = frozenset({"doc", "docs", "ci", ".ci", ".github", "workflows", ".circleci", "scripts", "tools"})


@dataclass
class Listing:
    """`paths` has manuals and shallow files first. `workspaces` are the others, nested in it, which it leaves out."""

    paths: list[str] = field(default_factory=list)
    workspaces: list[str] = field(default_factory=list)
    is_whole: bool = True


def walk(top: str, leave_out: Iterable[str] = (), seconds: float = _WALK_SECONDS) -> Listing:
    listing, deadline = Listing(), time.monotonic() + seconds
    ignored = {
        *leave_out,
        *(f"{top}/{line.strip('/ ')}" for line in files.read_text(f"{top}/.bazelignore").splitlines()),
    }
    queue, followed = [(0, top)], {os.path.realpath(top)}
    while queue and time.monotonic() < deadline:
        depth, folder = heapq.heappop(queue)
        names, folders = _list(folder)
        if folder != top and not set(workspace.MARKERS).isdisjoint(names):
            listing.workspaces.append(folder)
            continue
        listing.paths += [f"{folder}/{name}" for name in sorted(names)]
        for entry in folders:
            if entry.name not in _SKIPPED and entry.path not in ignored and _may_enter(entry, followed):
                heapq.heappush(queue, (depth + (1 if entry.name in _READ_FIRST else 10), entry.path))
    listing.is_whole = not queue
    return listing


def _list(folder: str) -> tuple[list[str], list[os.DirEntry[str]]]:
    try:
        entries = list(os.scandir(folder))
        return [entry.name for entry in entries if not entry.is_dir()], [entry for entry in entries if entry.is_dir()]
    except OSError:
        return [], []


def _may_enter(entry: os.DirEntry[str], followed: set[str]) -> bool:
    """A link is followed once, as Bazel would, unless it is one of Bazel's own or leads back."""
    if not entry.is_symlink():
        return True
    real = os.path.realpath(entry.path)
    if "/execroot/" in real or any(real == seen or seen.startswith(real + "/") for seen in followed):
        return False
    followed.add(real)
    return True


def texts(paths: Iterable[str], holding: str, seconds: float) -> Iterator[tuple[str, str]]:
    """Each path with its text, for the files that hold a word, until the time is up."""
    deadline = time.monotonic() + seconds
    for path in paths:
        if time.monotonic() > deadline:
            return
        if holding in (text := files.read_text(path, 1 << 19)):
            yield path, text


class Tree:
    """The files of one workspace, which are listed when they are first needed: all of them if it `is_thorough`."""

    def __init__(self, root: str, is_thorough: bool = False) -> None:
        self.root, self._is_thorough = root, is_thorough

    @cached_property
    def listing(self) -> Listing:
        return walk(self.root, seconds=math.inf if self._is_thorough else _WALK_SECONDS)

    @property
    def paths(self) -> list[str]:
        return self.listing.paths

    @property
    def build_files(self) -> list[str]:
        return [path for path in self.paths if os.path.basename(path) in workspace.BUILD_FILES]

    def package_of(self, path: str) -> str | None:
        """The package that a file of the workspace belongs to."""
        folder = os.path.dirname(path)
        while f"{folder}/".startswith(f"{self.root}/"):
            if workspace.build_file(folder, ""):
                return folder.removeprefix(self.root).strip("/")
            if folder == (folder := os.path.dirname(folder)):
                break
        return None

    @cached_property
    def declared_labels(self) -> list[Label]:
        """As the BUILD files spell them out: quick, but blind to what macros make."""
        labels = []
        for path, text in texts(self.build_files, "name", seconds=0.5):
            source, package = starlark.parse(text.encode(errors="replace")), self.package_of(path) or ""
            labels += [Label(package, call.name) for call in source.all_calls if call.name] if source else []
        return labels

    def declaration(self, label: Label) -> Location | None:
        """The BUILD file of a label of this workspace, and the line of its rule: 0 if none has that name."""
        path = workspace.build_file(self.root, label.package) if label.repo.is_main else None
        if not path:
            return None
        source = starlark.read(path)
        lines = [call.line for call in source.all_calls if call.name == label.name] if source else []
        return Location(path, lines[0] if lines else 0)

    def declares(self, label: Label) -> bool:
        location = self.declaration(label)
        return bool(location and location.line)
