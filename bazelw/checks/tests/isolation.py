"""What Bazel keeps from a test: the home folder, writing, the network, variables and PATH."""

from __future__ import annotations

import os
import re
import shutil

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.checks.tests.subject import LIKELY, of_a_test, place_of, rule_of
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import files

_SET_BY_RUN = ("BUILD_WORKSPACE_DIRECTORY", "BUILD_WORKING_DIRECTORY")
_UNSANDBOXED_TAGS = {"local", "no-sandbox"}


@of_a_test
def home_is_empty(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    name = suspicion.captured["name"]
    if isinstance(source, SavedLog):
        return Finding(facts=LIKELY) if name.startswith(".") else None
    if ".." in name.split("/") or not files.exists(os.path.expanduser(f"~/{name}")):
        return None
    return Finding(location=place_of(source, test))


@of_a_test
def sandbox_is_read_only(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    path = suspicion.captured["path"]
    is_runfile = not path.startswith("/") or ".runfiles/" in path
    advice = (
        ["Copy it to $TEST_TMPDIR, and change the copy: a test's data are links to your sources."] if is_runfile else []
    )
    folder = os.path.dirname(path)
    if isinstance(source, SavedLog):
        return Finding(facts={"folder": folder, **LIKELY}, advice=advice)
    while not is_runfile and not files.exists(folder):
        folder = os.path.dirname(folder)
    rule = rule_of(source, test)
    if source.runs_remotely or (rule and _UNSANDBOXED_TAGS & set(rule.strings("tags"))):
        return None
    if not is_runfile and not os.access(folder, os.W_OK):
        return None  # It would fail without the sandbox too.
    return Finding(facts={"folder": folder}, advice=advice, location=place_of(source, test))


@of_a_test
def network_is_blocked(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        typed = source.invocation.flags if source.invocation else []
        is_likely = "unreachable" in suspicion.evidence.lower() or any("allow_network" in flag.name for flag in typed)
        return Finding(facts=LIKELY) if is_likely else None
    rule = rule_of(source, test)
    tags = set(rule.strings("tags")) if rule else set()
    if not rule or tags & _UNSANDBOXED_TAGS:
        return None
    if "block-network" in tags:
        advice = ["Give the test what it fetches as data, or take the tag off."]
        return Finding([f"{source.shown(rule.location)} tags it block-network"], advice=advice, location=rule.location)
    if "requires-network" in tags or source.options.is_on("sandbox_default_allow_network", default=True):
        return None
    option = source.options.named("sandbox_default_allow_network", "nosandbox_default_allow_network")[-1]
    return Finding([f"{source.origin(option)} has {option.argument}"], location=rule.location)


@of_a_test
def variable_not_passed(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    name = suspicion.captured["name"]
    if name in _SET_BY_RUN:
        advice = ["Only `bazel run` sets it. A test gets the workspace's files through its data."]
        return Finding(advice=advice)
    if isinstance(source, SavedLog):
        is_of_environment = re.search(r"(?i)environ|getenv|env var", suspicion.failure.text)
        return Finding(facts=LIKELY) if is_of_environment else None
    if not os.environ.get(name) or _passes(source, name):
        return None
    return Finding([f"{name} is set in your shell"], location=place_of(source, test))


def _passes(build: Build, name: str) -> bool:
    return any(value.partition("=")[0] == name for value in build.options.values("test_env"))


@of_a_test
def program_not_on_path(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    found = shutil.which(suspicion.captured["program"])
    if isinstance(source, SavedLog) or not found or source.runs_remotely or "PATH" in source.options.values("test_env"):
        return None
    if os.path.dirname(found) in ("/bin", "/usr/bin"):
        return None  # Bazel's own PATH has those, so the test has changed it.
    return Finding([f"you have it as {found}"], location=place_of(source, test))
