"""Protocol buffers: an import that protoc does not find, or that a rule generated from it has no dep for."""

from __future__ import annotations

import re

from bazelw.bazel.query import Rule
from bazelw.deps import index, protos, repositories
from bazelw.deps.language import Need, ThirdParty
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.probes.build import Build

IS_TRIED_WITH_REAL_RULES = True

_FILE = r"[\w./+-]+\.proto"
_MISSING = re.compile(
    rf'({_FILE}): File not found|({_FILE}) is imported, but|unable to determine Go import path for "({_FILE})"'
)
_WELL_KNOWN = re.compile(r"google/protobuf/(\w+)\.proto")


def needs(build: Build, failure: Failure) -> list[Need]:
    """protoc names every import that it lacks."""
    return [Need(found[found.lastindex or 0]) for found in filter(None, map(_MISSING.search, failure.output))]


def files(build: Build, need: Need) -> list[Label]:
    if _WELL_KNOWN.fullmatch(need.name):
        return []
    namesakes = build.project.named(need.name.rpartition("/")[2])
    own = index.labels_of(build, index.ending_with(build, need.name))
    return own or repositories.files_ending_with(build, [need.name], depth=2) or _renamed(build, need, namesakes)


def _renamed(build: Build, need: Need, namesakes: list[str]) -> list[Label]:
    labels = index.labels_of(build, namesakes)[: index.MOST_FILES]
    build.project.load(labels)
    return [file for file in labels if _libraries(build, need, file)]


def _libraries(build: Build, need: Need, file: Label) -> list[Rule]:
    rules = [rule for rule in index.libraries(build, file) if rule.kind == "proto_library"]
    return [rule for rule in rules if _import_of(rule, file) == need.name]


def _import_of(rule: Rule, file: Label) -> str:
    return index.as_imported(rule, file.path, rule.string("strip_import_prefix") or "/", rule.string("import_prefix"))


def providers(build: Build, need: Need, file: Label, user: Rule) -> list[Rule]:
    libraries = _libraries(build, need, file)
    return libraries if user.kind == "proto_library" or not libraries else protos.generated_from(build, file, user.kind)


def third_party(build: Build, need: Need, user: Rule) -> ThirdParty:
    if (known := _WELL_KNOWN.fullmatch(need.name)) and user.kind == "proto_library":
        return ThirdParty(protos.in_protobuf(build, f"{known[1]}_proto"))
    return ThirdParty()
