"""From the name in an #include to the file that it means, and the rules that offer that file."""

from __future__ import annotations

import glob
import os
import re
from dataclasses import dataclass, replace

from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.model.label import Label, Repo
from bazelw.probes.build import Build
from bazelw.project.tree import Tree
from bazelw.system import files

PUBLIC = ("hdrs", "textual_hdrs")
_MOST_FILES = 50
_MOST_OF_OTHERS = 6  # Each costs a call of Bazel.
_DIRECTIVE = re.compile(r'(?m)^[ \t]*#[ \t]*(\w+)[ \t]*(?:"([^"\n]+)"|(\w*))')
_COMMENT = re.compile(r"(?s)/\*.*?\*/")


@dataclass(frozen=True)
class Provider:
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


def providers(build: Build, header: str, includer: str) -> list[Provider]:
    if path := plain_path(build, header, includer):
        return _of_file(build, build.project.label_of(path))
    if os.path.isabs(header) or ".." in header.split("/"):
        return []
    if generated := _of_file(build, build.project.label_of(f"{build.root}/{header}")):
        return generated
    name = os.path.basename(header)
    namesakes = sorted(
        (path for path in build.project.paths if path.endswith(f"/{name}")), key=lambda path: header not in path
    )
    build.project.load(build.project.label_of(path) for path in namesakes[:_MOST_FILES])
    own = [provider for path in namesakes[:_MOST_FILES] for provider in _of_file(build, build.project.label_of(path))]
    doubt = "" if build.project.listing.is_whole else say("too-costly")
    if sum(path.endswith(f"/{header}") for path in namesakes) > _MOST_FILES:
        doubt = say("many-namesakes", count=_MOST_FILES)
    if found := [replace(provider, doubt=doubt) for provider in own if header in _spellings(provider)]:
        return found
    others = [provider for file in _in_other_repositories(build, header) for provider in _of_file(build, file)]
    if found := [replace(provider, doubt=doubt) for provider in others if header in _spellings(provider)]:
        return found
    return [
        Provider(provider.rule, provider.file, False) for provider in own if provider.file.path.endswith(f"/{header}")
    ]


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


def _of_file(build: Build, file: Label | None) -> list[Provider]:
    return [Provider(rule, file) for rule in build.project.rules_listing(file, PUBLIC)] if file else []


def _spellings(provider: Provider) -> set[str]:
    rule, path = provider.rule, provider.file.path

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
            if label := top.label_of(path):
                found.append(replace(label, repo=repo))
    return found[:_MOST_OF_OTHERS]


def _visible_repositories(build: Build, external: str) -> dict[str, Repo]:
    """By folder, under the names that the workspace has for them."""
    graph, found = build.project.graph, {}
    for folder in filter(lambda name: not name.startswith("@"), files.list_folder(external)):
        repo = Repo(folder)
        dependency = graph and not repo.extension and graph.root.dependency(repo.module)
        if dependency and dependency.repo_name:
            found[folder] = Repo(dependency.repo_name)
        elif folder == repo.apparent_name or (graph and repo.apparent_name in graph.root.visible_names()):
            found[folder] = Repo(repo.apparent_name)
    return found
