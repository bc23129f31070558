"""Whose failure it is, by its paths and labels. It needs no workspace, and runs no Bazel."""

from __future__ import annotations

import re

from bazelw.model.failure import Failure
from bazelw.model.label import MAIN, Repo
from bazelw.model.owner import Owner
from bazelw.system import files

_BUILT_IN = re.compile(r"virtual_builtins_bzl|^/DEFAULT\.WORKSPACE|^<builtin>|/embedded_tools/")
_EXTERNAL = re.compile(r"(?:^|/)external/([\w.~+-]+)/")
_IN_REGISTRY = re.compile(r"/modules/([a-z][\w.-]*)/(\d[\w.-]*)/MODULE\.bazel$")
_LABEL_REPO = re.compile(r"(?<![\w.~+-])@@?([\w.~+-]+)//")
_FETCHED_REPO = re.compile(r"fetch of repository '@*([\w.~+-]+)'")


def owner_of(failure: Failure, root: str | None = None) -> Owner:
    """The owner of the innermost call, else of the target or the file, else of the first label named.

    `root` is the workspace's, where it is known. An error that names nothing counts as the workspace's.
    """
    if failure.traceback:
        return owner_of_path(failure.traceback[-1].location.path, root)
    if failure.kind.is_action and failure.target:
        return Owner.of(failure.target.repo)
    if fetched := _FETCHED_REPO.search(failure.header):
        return Owner.of(Repo(fetched[1], is_canonical=True))
    if failure.location:
        return owner_of_path(failure.location.path, root)
    if failure.target:
        return Owner.of(failure.target.repo)
    named = _LABEL_REPO.search(failure.header)
    return Owner.of(Repo(named[1], is_canonical=True) if named else MAIN)


def owner_of_path(path: str, root: str | None = None) -> Owner:
    """Also takes a label in place of a path, as the traceback of a MODULE.bazel file may."""
    path = path.replace("\\", "/")
    if _BUILT_IN.search(path):
        return Owner.of(Repo("_builtins", is_canonical=True))
    if named := _LABEL_REPO.match(path):
        return Owner.of(Repo(named[1], is_canonical=True))
    if published := _IN_REGISTRY.search(path):
        return Owner.of_module(published[1], published[2])
    for found in _EXTERNAL.finditer(path):
        if not _is_own_folder(path[: found.start()], path, root):
            return Owner.of(Repo(found[1], is_canonical=True))
    return Owner.of(MAIN)


def path_in_repository(path: str) -> str:
    """Without the output base and the repository's folder, or the registry's address."""
    path = path.replace("\\", "/")
    if _IN_REGISTRY.search(path):
        return "MODULE.bazel"
    found = _EXTERNAL.search(path)
    return path[found.end() :] if found else path


def _is_own_folder(parent: str, path: str, root: str | None) -> bool:
    """A workspace may have a folder named external, or lie in one. It may also hold its output base."""
    return bool(root) and path.startswith(f"{root}/") and not files.exists(f"{parent}/DO_NOT_BUILD_HERE")
