"""What a wrong label in a repository of third-party packages was meant to be, by what that repository has."""

from __future__ import annotations

import os

from bazelw.deps import repositories, wheels
from bazelw.deps.wheels import normalized
from bazelw.model.label import Label
from bazelw.probes.build import Build
from bazelw.project.slips import is_slip
from bazelw.project.tree import Tree
from bazelw.system import files

_LARGEST_FILE = 1 << 26


def meant(build: Build, wrong: Label) -> tuple[list[Label], bool]:
    """The labels that it may stand for, and whether that is more than a guess at a typo."""
    folder = repositories.fetched(build).get(wrong.repo.name, "")
    hub, word = Tree(folder), normalized(wrong.name if not wrong.package else os.path.basename(wrong.package))
    if not folder or not (known := _targets(build, hub, wrong)):
        return [], False
    same = [label for label in known if normalized(label.name) == word]
    # Maven's labels start with the group.
    ending = [label for label in known if not label.package and normalized(label.name).endswith(f"_{word}")]
    if found := same or ending or _with_module(build, wrong, folder):
        return found, True
    return [label for label in known if is_slip(word, normalized(label.name))], False


def _targets(build: Build, hub: Tree, wrong: Label) -> list[Label]:
    """Empty for a repository of another kind, such as a module, where the name may be that of another version."""
    if files.is_file(f"{hub.root}/requirements.bzl"):
        return [label for label in wheels.locked(build) if label.repo == wrong.repo]
    is_maven = "maven_coordinates=" in files.read_text(hub.build_file("") or "", _LARGEST_FILE)
    if is_maven or files.is_file(f"{hub.root}/alias_rules.bzl"):
        return [Label("", label.name, wrong.repo) for label in hub.declared_in("")]
    if files.is_file(f"{hub.root}/go.mod") and not files.is_file(f"{hub.root}/MODULE.bazel"):
        packages = (hub.package_of(path) or "" for path in hub.build_files)
        wanted = [each for each in packages if each == wrong.package or os.path.basename(each) in (wrong.name, "")]
        return [Label(each.package, each.name, wrong.repo) for package in wanted for each in hub.declared_in(package)]
    return []


def _with_module(build: Build, wrong: Label, folder: str) -> list[Label]:
    is_module = files.is_file(f"{folder}/requirements.bzl") and wrong.package.isidentifier()
    return [label for label in wheels.having(build, wrong.package) if label.repo == wrong.repo] if is_module else []
