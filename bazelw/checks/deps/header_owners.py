"""From the name in an #include to the file that it means, and the rules that offer that file."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass, replace

from bazelw.bazel.query import Rule
from bazelw.checks.module_facts import module_graph
from bazelw.checks.planning import TOO_COSTLY
from bazelw.checks.source import Build
from bazelw.checks.targets import owners
from bazelw.model.label import Label, Repo
from bazelw.system import files
from bazelw.workspace.tree import Tree

PUBLIC = ("hdrs", "textual_hdrs")
_MOST_FILES = 50
_MOST_OF_OTHERS = 6  # Each costs a call of Bazel.
_DIRECTIVE = re.compile(r'(?m)^[ \t]*#[ \t]*(\w+)[ \t]*(?:"([^"\n]+)"|(\w*))')
_COMMENT = re.compile(r"(?s)/\*.*?\*/")


@dataclass(frozen=True)
class Offer:
    """A rule that has the file in its hdrs. Unless `is_spelled_right`, the #include would still not find it.

    `doubt` says why the search may have missed another.
    """

    rule: Rule
    file: Label
    is_spelled_right: bool = True
    doubt: str = ""


def plain_path(build: Build, header: str, includer: str) -> str | None:
    """The file of the workspace that the name means with no include path: beside the includer, or from the root."""
    paths = (os.path.normpath(os.path.join(folder, header)) for folder in (os.path.dirname(includer), build.root))
    return next((path for path in paths if path.startswith(f"{build.root}/") and files.is_file(path)), None)


def offers(build: Build, header: str, includer: str) -> list[Offer]:
    if path := plain_path(build, header, includer):
        return _of_file(build, owners.label_of(build, path))
    if os.path.isabs(header) or ".." in header.split("/"):
        return []
    if generated := _of_file(build, owners.label_of(build, f"{build.root}/{header}")):
        return generated
    name = os.path.basename(header)
    namesakes = sorted(
        (path for path in build.tree.paths if path.endswith(f"/{name}")), key=lambda path: header not in path
    )
    owners.load(build, (owners.label_of(build, path) for path in namesakes[:_MOST_FILES]))
    own = [offer for path in namesakes[:_MOST_FILES] for offer in _of_file(build, owners.label_of(build, path))]
    doubt = "" if build.tree.listing.is_whole else TOO_COSTLY
    if sum(path.endswith(f"/{header}") for path in namesakes) > _MOST_FILES:
        doubt = f"more than {_MOST_FILES} files have that name"
    if found := [replace(offer, doubt=doubt) for offer in own if header in _spellings(offer)]:
        return found
    others = [offer for file in _in_other_repositories(build, header) for offer in _of_file(build, file)]
    if found := [replace(offer, doubt=doubt) for offer in others if header in _spellings(offer)]:
        return found
    return [Offer(offer.rule, offer.file, False) for offer in own if path_of(offer.file).endswith(f"/{header}")]


def path_of(file: Label) -> str:
    return os.path.join(file.package, file.name)


def unconditional_includes(path: str) -> list[str]:
    """Those in quotes that stand in no #if, but for an include guard."""
    directives = _DIRECTIVE.findall(_COMMENT.sub("", files.read_text(path)))
    first_two = [(word, macro) for word, _, macro in directives[:2]]
    has_guard = len(first_two) == 2 and first_two == [("ifndef", first_two[0][1]), ("define", first_two[0][1])]
    depth, found = -1 if has_guard else 0, []
    for word, header, _ in directives:
        if word.startswith("if"):
            depth += 1
        elif word == "endif":
            depth -= 1
        elif word == "include" and header and depth <= 0:
            found.append(header)
    return found


def _of_file(build: Build, file: Label | None) -> list[Offer]:
    return [Offer(rule, file) for rule in owners.listing_it(build, file, PUBLIC)] if file else []


def _spellings(offer: Offer) -> set[str]:
    rule, path = offer.rule, path_of(offer.file)

    def below(folder: str) -> str:
        start = folder.lstrip("/") if folder.startswith("/") else os.path.join(rule.label.package, folder)
        return os.path.relpath(f"/{path}", f"/{start}")

    stripped, prefix = rule.string("strip_include_prefix"), rule.string("include_prefix")
    renamed = [os.path.normpath(os.path.join(prefix, below(stripped)))] if stripped or prefix else []
    return {path, *map(below, rule.strings("includes")), *renamed}


def _in_other_repositories(build: Build, header: str) -> list[Label]:
    """In those that are fetched and that the workspace can name, at most two folders down."""
    external = f"{build.output_base.path}/external" if build.output_base else ""
    found = []
    for name, repo in _visible_repositories(build, external).items() if external else ():
        top = Tree(f"{external}/{name}")
        patterns = (f"{glob.escape(top.root)}/{'*/' * depth}{glob.escape(header)}" for depth in range(3))
        for path in (path for pattern in patterns for path in glob.glob(pattern)):
            if (package := top.package_of(path)) is not None:
                found.append(Label(package, os.path.relpath(path, os.path.join(top.root, package)), repo))
    return found[:_MOST_OF_OTHERS]


def _visible_repositories(build: Build, external: str) -> dict[str, Repo]:
    """By folder, under the names that the workspace has for them."""
    graph, found = module_graph(build), {}
    for folder in filter(lambda name: not name.startswith("@"), files.list_folder(external)):
        repo = Repo(folder)
        dependency = graph and not repo.extension and graph.root.dependency(repo.module)
        if dependency and dependency.repo_name:
            found[folder] = Repo(dependency.repo_name)
        elif folder == repo.apparent_name or (graph and repo.apparent_name in graph.root.visible_names()):
            found[folder] = Repo(repo.apparent_name)
    return found
