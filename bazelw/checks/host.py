"""Checks for remedies/host."""

from __future__ import annotations

import os
import re
import shutil

from bazelw.bazel import lock
from bazelw.bazel.rc import Option
from bazelw.checks.finding import Finding
from bazelw.checks.outputs import snippet_for
from bazelw.checks.source import Build, Source, location_of, needs_build
from bazelw.model.change import DeleteFolder, Fix
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.words import listing, nearest

_BACKPORTS = {"builtins": "future", "enum": "enum34"}
# Modules whose package has another name.
_PACKAGES = {
    "distutils": "setuptools",
    "pkg_resources": "'setuptools<81'",
    "absl": "absl-py",
    "yaml": "PyYAML",
}
_ABSENT_STRATEGIES = {
    "linux-sandbox": "It exists only on Linux. Write sandboxed, which takes each system's own.",
    "darwin-sandbox": "It exists only on macOS. Write sandboxed, which takes each system's own.",
    "sandboxed": "This system has no sandbox. Write local, or keep the flag to the systems that have one.",
    "remote": "It exists only with a --remote_executor. Name one, or take remote out of the list.",
    "docker": "It exists only with --experimental_enable_docker_sandbox, and a Docker that runs.",
}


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
def tool_not_found(suspicion: Suspicion, build: Build) -> Finding | None:
    name, failure = suspicion.captured["program"], suspicion.failure
    if build.options.last("workspace_status_command").removeprefix("./").partition(" ")[0] == name:
        return None  # Bazel drops the ./ in front of a script that is not there.
    found = None if build.runs_remotely else shutil.which(name)
    if not failure.kind.is_action:
        # A repository rule gets the shell's PATH, unless --repo_env gives it another.
        checked = [f"you have it as {found}"] if found else []
        advice = ["Pass your PATH on with --repo_env=PATH." if found else "Install it, and put it on your PATH."]
        return Finding(checked, {"user": "the build"}, advice)
    facts = {"user": str(failure.target)} if failure.target else {}
    is_own_genrule = failure.rule_kind == "genrule" and not failure.is_external
    own = [label for label in build.tree.declared_labels if label.name == name and label != failure.target]
    if is_own_genrule and len(own) == 1:
        advice = ["Name it in the rule, and call it by its path:", *snippet_for("tools", str(own[0]))]
        return Finding([f"the workspace builds it as {own[0]}"], facts, advice)
    in_tools = " Better, have Bazel build it, and name it in the rule's `tools`." if is_own_genrule else ""
    if build.runs_remotely:
        return Finding(facts=facts, advice=[f"Install it in the image of the remote workers.{in_tools}"])
    if found:
        flag = "--host_action_env" if failure.for_tool else "--action_env"
        return Finding([f"you have it as {found}"], facts, [f"Pass your PATH on with {flag}=PATH.{in_tools}"])
    return Finding([f"there is no {name} on your PATH either"], facts, [f"Install it.{in_tools}"])


def python_module_missing(suspicion: Suspicion, source: Source) -> Finding | None:
    module = suspicion.captured.get("module", "numpy")
    if backport := _BACKPORTS.get(module):
        advice = [f"It is Python 2. Point PYTHON_BIN_PATH at Python 3, or else: python2 -m pip install {backport}"]
        return Finding(advice=advice)
    package = _PACKAGES.get(module, module)
    if ".runfiles/" not in suspicion.failure.text:
        return Finding(facts={"package": package})
    advice = [
        f"If the project's packages come from pip.parse, add {package} to its requirements and to the rule's deps."
        " If it uses the system's Python, install it there, without sudo:",
        f"$ python3 -m pip install {package}",
    ]
    return Finding(advice=advice)


def strategy_unknown(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured["strategy"]
    listed = re.search(r"Valid values are: \[([\w, -]*)", suspicion.failure.text)
    guess = nearest(name, listed[1].split(", ")) if listed else None
    advice = _ABSENT_STRATEGIES.get(name) or (f"Did you mean {guess}?" if guess else "")
    options = [option for option in source.options if _asks_for(option, name)] if isinstance(source, Build) else []
    if not options or not isinstance(source, Build):
        return Finding(advice=[advice] if advice else [])
    checked = f"{source.origin(options[-1])} has {options[-1].argument}"
    return Finding([checked], advice=[advice] if advice else [], location=location_of(options[-1]))


def _asks_for(option: Option, strategy: str) -> bool:
    return "strategy" in option.argument.name and strategy in re.split("[=,]", option.argument.value or "")


@needs_build
def repo_cache_in_workspace(suspicion: Suspicion, build: Build) -> Finding | None:
    options = [
        *build.client.startup.named("output_user_root"),
        *build.options.named("repository_cache"),
        *build.options.named("repo_contents_cache"),
    ]
    if not options:
        return Finding()
    return Finding([f"{build.origin(options[-1])} has {options[-1].argument}"], location=location_of(options[-1]))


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
