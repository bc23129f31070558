"""Labels of @bazel_tools and its like that have moved to a module."""

from __future__ import annotations

import re

from bazelw.model.finding import Finding
from bazelw.model.owner import OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path
from bazelw.probes.build import Build, Source, once
from bazelw.project.plan import Plan
from bazelw.project.plans import labels

_REQUESTED_AT = re.compile(r"requested (?:at|by) (\S+?)(?::\d+)*(?::? |$)")
_MODULE_KEY = re.compile(r"(?:@@)?([\w.-]+)[@~+]")


def platforms_label_moved(suspicion: Suspicion, source: Source) -> Finding | None:
    if () < source.version < (9,) and "local_config_platform" in suspicion.evidence:
        return None
    # Bazel's own file is where the old label ends, and tells nothing of who uses it.
    if suspicion.failure.owner.kind not in (OwnerKind.WORKSPACE, OwnerKind.BAZEL):
        return Finding("of-dependency")
    if not isinstance(source, Build):
        return Finding()
    plan = _platforms_plan(source)
    return Finding("not-in-workspace") if plan == Plan() else Finding(fix=plan.fix(), notes=plan.notes)


@once
def _platforms_plan(build: Build) -> Plan:
    major = build.version[0] if build.version else 0
    return build.project.plan(lambda draft: labels.move_platforms(draft, build.graph, major))


def cc_configure_moved(suspicion: Suspicion, source: Source) -> Finding | None:
    if isinstance(source, Build) and (graph := source.graph):
        plan = source.project.plan(lambda draft: labels.move_cc_configure(draft, graph))
        if plan.edits or plan.refusal:
            return Finding(fix=plan.fix(), notes=plan.notes)
    place = _REQUESTED_AT.search(suspicion.evidence)
    module = place and (key[1] if (key := _MODULE_KEY.match(place[1])) else owner_of_path(place[1]).module)
    return Finding("of-dependency", {"module": module}) if module else Finding()
