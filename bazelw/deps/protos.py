"""From generated code back to its .proto file, and from that to the rule that generates it for a language."""

from __future__ import annotations

import os
import re

from bazelw.bazel.query import Rule
from bazelw.deps import index, repositories
from bazelw.knowledge import rule_sets
from bazelw.model.label import Label, Repo
from bazelw.probes.build import Build
from bazelw.project.plans import dependencies
from bazelw.system import files

_COMMENT = re.compile(r"(?s)/\*.*?\*/|//[^\n]*")


def generated_from(build: Build, proto: Label, kinds: str) -> list[Rule]:
    """The rules of these kinds that wrap the file's proto_library. They are mostly beside it."""
    libraries = {rule.label for rule in index.libraries(build, proto) if rule.kind == "proto_library"}

    def wrappers_in(packages: list[Label]) -> list[Rule]:
        build.project.load(packages)
        rules = (rule for package in packages for rule in build.project.rules_beside(package))
        return [rule for rule in rules if re.fullmatch(kinds, rule.kind) and not libraries.isdisjoint(rule.inputs)]

    if not libraries:
        return []
    return wrappers_in([proto]) or wrappers_in(index.build_files_holding(build, f"//{proto.package}"))


def generating_class(build: Build, name: str) -> list[str]:
    """The files from which protoc makes a Java class of that full name."""
    package, _, simple = name.rpartition(".")
    paths = index.holding(build, ".proto", package) if package else []
    return [path for path in paths if _makes_class(path, package, simple)]


def _makes_class(path: str, package: str, simple: str) -> bool:
    text = _COMMENT.sub("", files.read_text(path))
    options = dict(re.findall(r"""\boption\s+(java_\w+)\s*=\s*["']?([\w.]+)""", text))
    if options.get("java_package", "".join(re.findall(r"\bpackage\s+([\w.]+)\s*;", text)[:1])) != package:
        return False
    stem = "".join(word[:1].upper() + word[1:] for word in re.split(r"[_-]", os.path.basename(path)[: -len(".proto")]))
    classes = [options.get("java_outer_classname", stem), f"{stem}OuterClass"]
    classes += [f"{service}Grpc" for service in re.findall(r"\bservice\s+(\w+)", text)]
    if options.get("java_multiple_files") == "true":
        classes += re.findall(r"\b(?:message|enum)\s+(\w+)", text)
    return simple == "*" or simple.removesuffix("OrBuilder") in classes


def in_protobuf(build: Build, target: str) -> list[Label]:
    """A target at the top of protobuf, under the project's name for that. Empty if the project lacks it."""
    name = build.graph and dependencies.repository_name(build.graph, "protobuf")
    name = name or next((old for old in rule_sets.old_names("protobuf") if old in repositories.fetched(build)), None)
    return [Label("", target, Repo(name))] if name else []
