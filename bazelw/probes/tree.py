"""A look through the files of a project that ends in time however many there are."""

from __future__ import annotations

import heapq
import os
import re
import time
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from bazelw.bazel import workspace
from bazelw.diagnose.findings import Failure
from bazelw.probes.scene import Scene, once
from bazelw.system import files

_WALK_SECONDS = 0.5
_SKIPPED = frozenset({".git", ".hg", ".cache", ".venv", "node_modules", "__pycache__"})
_READ_FIRST = frozenset({"doc", "docs", "ci", ".ci", ".github", "workflows", ".circleci", "scripts", "tools"})
_NAME = re.compile(r"""(?m)^[^#\n]{0,200}?\bname\s*=\s*["']([^"'\n]+)["']""")


@dataclass
class Tree:
    """`paths` has manuals and shallow files first. `workspaces` are the others, nested in it, which it leaves out."""

    paths: list[str] = field(default_factory=list)
    workspaces: list[str] = field(default_factory=list)
    is_whole: bool = True


def walk(top: str, leave_out: Iterable[str] = (), seconds: float = _WALK_SECONDS) -> Tree:
    tree, deadline = Tree(), time.monotonic() + seconds
    ignored = {
        *leave_out,
        *(f"{top}/{line.strip('/ ')}" for line in files.read_text(f"{top}/.bazelignore").splitlines()),
    }
    queue, followed = [(0, top)], {os.path.realpath(top)}
    while queue and time.monotonic() < deadline:
        depth, folder = heapq.heappop(queue)
        names, folders = _list(folder)
        if folder != top and not set(workspace.MARKERS).isdisjoint(names):
            tree.workspaces.append(folder)
            continue
        tree.paths += [f"{folder}/{name}" for name in sorted(names)]
        for entry in folders:
            if entry.name not in _SKIPPED and entry.path not in ignored and _may_enter(entry, followed):
                heapq.heappush(queue, (depth + (1 if entry.name in _READ_FIRST else 10), entry.path))
    tree.is_whole = not queue
    return tree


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


@once
def of_workspace(scene: Scene) -> Tree:
    return walk(scene.root)


def texts(paths: Iterable[str], holding: str, seconds: float) -> Iterator[tuple[str, str]]:
    """Each path with its text, for the files that hold a word, until the time is up."""
    deadline = time.monotonic() + seconds
    for path in paths:
        if time.monotonic() > deadline:
            return
        if holding in (text := files.read_text(path, 1 << 19)):
            yield path, text


def build_files(scene: Scene) -> list[str]:
    return [path for path in of_workspace(scene).paths if path.endswith(("/BUILD", "/BUILD.bazel"))]


def package_of(scene: Scene, path: str) -> str | None:
    """The package that a file of the workspace belongs to."""
    folder = os.path.dirname(path)
    while folder.startswith(scene.root):
        if workspace.build_file(folder, ""):
            return folder.removeprefix(scene.root).strip("/")
        if folder == (folder := os.path.dirname(folder)):
            break
    return None


@once
def declared_labels(scene: Scene) -> list[str]:
    """By the look of the BUILD files: quick, but blind to what macros make."""
    found = texts(build_files(scene), "name", seconds=0.5)
    return [f"//{package_of(scene, path)}:{name}" for path, text in found for name in _NAME.findall(text)]


def declaration(scene: Scene, label: str) -> tuple[str, int] | None:
    """The BUILD file of a label of this workspace, and the line that names it: 0 if none does."""
    package, name = workspace.split_label(label)
    path = workspace.build_file(scene.root, package) if label.lstrip("@").startswith("//") else None
    if not path:
        return None
    text = files.read_text(path)
    found = next((found for found in _NAME.finditer(text) if found[1] == name), None)
    return path, text.count("\n", 0, found.end()) + 1 if found else 0


def with_target(scene: Scene, failure: Failure) -> Failure:
    """Bazel 4 and 5 name a link by its output, which for a binary is the target's own name."""
    if failure.kind != "link" or failure.target or (package := package_of(scene, failure.path)) is None:
        return failure
    label = f"//{package}:{failure.description.split()[1].removeprefix(package + '/')}"
    place = declaration(scene, label)
    return replace(failure, target=label) if place and place[1] else failure
