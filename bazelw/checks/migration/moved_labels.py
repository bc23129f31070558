"""Labels of @bazel_tools and its like that have moved to a module."""

from __future__ import annotations

import re

from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph
from bazelw.checks.planning import Plan, planned
from bazelw.checks.source import Build, Source, once
from bazelw.model.owner import OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path
from bazelw.workspace.plans import labels

_REQUESTED_AT = re.compile(r"requested (?:at|by) (\S+?)(?::\d+)*(?::? |$)")
_REGISTRY_FILE = re.compile(r"/modules/([^/]+)/[^/]+/MODULE\.bazel$|^(?:@@)?([\w.-]+)[@~+]")


def platforms_label_moved(suspicion: Suspicion, source: Source) -> Finding | None:
    build = source if isinstance(source, Build) else None
    if source.version and source.version < (9,) and "local_config_platform" in suspicion.evidence:
        return None
    owner = suspicion.failure.owner
    # Bazel's own file is where the old label ends, and tells nothing of who uses it.
    if not owner.is_users and owner.kind is not OwnerKind.BAZEL:
        return Finding(advice=[f"Upgrade {owner} to a release that uses @platforms//, or patch it."])
    if not build:
        return Finding()
    plan = _platforms_plan(build)
    if not plan.edits and not plan.left and not plan.refusal:
        advice = ["No file of the workspace spells out such a label. Upgrade the dependency that does, or patch it."]
        return Finding(advice=advice)
    return Finding(notes=plan.notes, fix=plan.fix("with the labels of @platforms"))


@once
def _platforms_plan(build: Build) -> Plan:
    major = build.version[0] if build.version else 0
    return planned(build, lambda draft: labels.move_platforms(draft, module_graph(build), major))


def cc_configure_moved(suspicion: Suspicion, source: Source) -> Finding | None:
    graph = module_graph(source) if isinstance(source, Build) else None
    if isinstance(source, Build) and graph:
        plan = planned(source, lambda draft: labels.move_cc_configure(draft, graph))
        if plan.edits or plan.refusal:
            return Finding(notes=plan.notes, fix=plan.fix("with the extension of rules_cc"))
    place = _REQUESTED_AT.search(suspicion.evidence)
    if place and (module := _module_of(place[1])):
        return Finding(advice=[f"Upgrade {module} to a release that takes it from @rules_cc//cc:extensions.bzl."])
    return Finding()


def _module_of(path: str) -> str:
    if found := _REGISTRY_FILE.search(path):
        return found[1] or found[2]
    return owner_of_path(path).module
