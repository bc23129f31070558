"""A folder that is not ready to be built in."""

from __future__ import annotations

import os

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.model.suspicion import Suspicion


@needs_build
def not_in_workspace(suspicion: Suspicion, build: Build) -> Finding | None:
    if build.client.bazel.root:
        return Finding([f"{build.root} has a marker file that Bazel {build.client.release} is too old to know"])
    below = sorted(build.tree.listing.workspaces, key=lambda path: (path.count("/"), path))[:5]
    if not below:
        return Finding()
    return Finding(advice=["There is a workspace further down:", *(f"$ cd {build.shown(path)}" for path in below)])


@needs_build
def configure_not_run(suspicion: Suspicion, build: Build) -> Finding | None:
    script = next((name for name in ("configure", "configure.py") if os.path.isfile(f"{build.root}/{name}")), None)
    awaited = [path for path in build.client.rc.paths if "configure" in os.path.basename(path)]
    if not awaited and os.path.isfile(f"{build.root}/configure.py"):
        awaited = [f"{build.root}/.tf_configure.bazelrc"]
    if not script or not awaited or any(map(os.path.exists, awaited)):
        return None
    checked = f"./{script} is there, and {build.shown(awaited[0])}, which it writes, is not"
    return Finding([checked], advice=[f"Run ./{script} in the workspace's root, and answer its questions."])
