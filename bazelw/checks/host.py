"""Checks for remedies/host."""

from __future__ import annotations

import os
import re
import shutil

from bazelw.bazel import lock
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, location_of, needs_build
from bazelw.model.change import DeleteFolder, Fix
from bazelw.system import files
from bazelw.system.words import listing


@needs_build
def missing_cc(suspicion: Suspicion, build: Build) -> Finding | None:
    variables = build.options.named("repo_env", "action_env")
    if chosen := [option for option in variables if str(option.argument.value).startswith("CC=")]:
        checked = f"{build.origin(chosen[-1])} asks for {chosen[-1].argument.value}, which is not on PATH"
        return Finding([checked], location=location_of(chosen[-1]))
    if os.environ.get("CC"):
        return Finding([f"the variable CC asks for {os.environ['CC']}, which is not on PATH"])
    return Finding([f"on PATH: {listing(filter(shutil.which, ('gcc', 'clang', 'cc'))) or 'no gcc, clang or cc'}"])


@needs_build
def program_on_path(suspicion: Suspicion, build: Build) -> Finding | None:
    name = suspicion.captured["program"]
    if found := shutil.which(name):
        return Finding([f"{found} is on your PATH, but not on the PATH that actions get"])
    similar = shutil.which(f"{name}3")
    return Finding([f"there is no {name} on your PATH" + (f", but there is {similar}" if similar else "")])


@needs_build
def output_base_locked(suspicion: Suspicion, build: Build) -> Finding | None:
    holder = lock.holder_in(suspicion.failure.text + "\n")
    return Finding(notes=lock.describe_holder(holder) if holder else ())


@needs_build
def corrupt_installation(suspicion: Suspicion, build: Build) -> Finding | None:
    folder = suspicion.captured.get("folder", "")
    if any("Loading" in line for line in suspicion.failure.context):
        return None  # The client says this before any build starts.
    if not _is_install_base(folder, build.client.startup.last("output_user_root")):
        return Finding(["the folder is not one that Bazel unpacked for you, so bazelw will not delete it"])
    fix = Fix((DeleteFolder(folder, os.lstat(folder).st_ino),), f"after deleting {folder}")
    return Finding(["it is your own, and Bazel unpacks it again"], fix=fix)


def _is_install_base(folder: str, named_root: str) -> bool:
    """The path comes from output, so its shape, its owner and its content must all be right."""
    shape = re.fullmatch(r"(/.+)/install/[0-9a-f]{32}", folder)
    if not shape or folder != os.path.normpath(folder) or os.path.islink(folder) or not os.path.isdir(folder):
        return False
    if named_root and os.path.realpath(os.path.expanduser(named_root)) != os.path.realpath(shape[1]):
        return False
    has_content = {"A-server.jar", "_embedded_binaries", "embedded_tools"} & set(files.list_folder(folder))
    return bool(has_content) and os.stat(folder).st_uid == os.geteuid() and not os.path.islink(os.path.dirname(folder))
