"""The modules of a build, read from the disk."""

from __future__ import annotations

import os

from bazelw.bazel.rc import Options
from bazelw.checks.source import Build, once
from bazelw.workspace import modules
from bazelw.workspace.modules import Graph
from bazelw.workspace.registries import Registries


@once
def module_graph(build: Build) -> Graph | None:
    """None if the build uses no modules, or its MODULE.bazel does not parse."""
    if not uses_modules(build):
        return None
    overrides = (value.partition("=") for value in build.options.values("override_module"))
    folders = {name: _expanded(folder, build.root) for name, _, folder in overrides}
    return modules.resolve(build.root, registries(build), _output_base(build), folders)


@once
def registries(build: Build) -> Registries:
    may_download = build.allows_unsafe_edits and not _is_network_limited(build.options)
    return Registries(build.root, build.options.values("registry"), _repository_cache(build), may_download)


@once
def registries_on_disk(build: Build) -> Registries:
    """For a name from WORKSPACE, which may be private, and so is sent nowhere."""
    return Registries(build.root, build.options.values("registry"), _repository_cache(build))


def _is_network_limited(options: Options) -> bool:
    """Where Bazel may not go to a registry's own address, nor may bazelw."""
    is_offline = any(options.is_on(f"{prefix}repository_disable_download") for prefix in ("", "experimental_"))
    downloaders = ("downloader_config", "experimental_downloader_config")
    is_diverted = any(options.values(*downloaders)) or options.last(
        "experimental_remote_downloader", "remote_downloader"
    )
    return is_offline or bool(is_diverted) or not options.is_on("fetch", default=True)


def uses_modules(build: Build) -> bool:
    if build.version >= (9,):
        return True
    return build.options.is_on("enable_bzlmod", default=not build.version or build.version >= (7,))


def _output_base(build: Build) -> str | None:
    return build.output_base.path if build.output_base else None


def _repository_cache(build: Build) -> str | None:
    if named := build.options.last("repository_cache"):
        return _expanded(named, build.root)
    output_base = _output_base(build)
    if not output_base:
        return None
    # By default it lies beside the installation, which the output base links to, or else beside the output base.
    user_roots = [os.path.realpath(f"{output_base}/install").rpartition("/install/")[0], os.path.dirname(output_base)]
    if named := build.client.startup.last("output_user_root"):
        user_roots.insert(0, _expanded(named, build.root))
    return next(filter(os.path.isdir, (f"{folder}/cache/repos/v1" for folder in user_roots)), None)


def _expanded(path: str, root: str) -> str:
    return path and os.path.join(root, os.path.expanduser(path.replace("%workspace%", root)))
