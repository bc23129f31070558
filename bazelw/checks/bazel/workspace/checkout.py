"""A folder that is not ready to be built in."""

from __future__ import annotations

import os

from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build


def not_in_workspace(suspicion: Suspicion, build: Build) -> Finding | None:
    if build.client.bazel.root:
        return Finding("unknown-marker", {"root": build.root, "release": build.release})
    if below := sorted(build.project.listing.workspaces, key=lambda path: (path.count("/"), path))[:5]:
        return Finding("further-down", {"folder": list(map(build.shown, below))})
    return Finding("no-module-file" if build.project.build_file("") else "no-marker")


def configure_not_run(suspicion: Suspicion, build: Build) -> Finding | None:
    script = next((name for name in ("configure", "configure.py") if os.path.isfile(f"{build.root}/{name}")), None)
    awaited = [path for path in build.client.rc.paths if "configure" in os.path.basename(path)]
    if not awaited and os.path.isfile(f"{build.root}/configure.py"):
        awaited = [f"{build.root}/.tf_configure.bazelrc"]
    if not script or not awaited or any(map(os.path.exists, awaited)):
        return None
    return Finding("known", {"script": script, "file": build.shown(awaited[0])})
