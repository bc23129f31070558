"""Checks for remedies/version."""

from __future__ import annotations

from bazelw.bazel.locate import Search
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.system.words import listing

USE_THE_PIN = "Install the pinned version as bazel-VERSION on PATH, or install Bazelisk, which fetches it."


def is_pin_unmet(build: Build) -> bool:
    pin = build.client.bazel.pin
    return bool(pin and pin.rejects(build.client.release))


def describe(build: Build) -> str:
    """Which Bazel ran, beside which one the project asks for."""
    bazel, release = build.client.bazel, build.client.release
    running = f"{bazel.path} is Bazel {release}" if release else f"the launcher is {bazel.path}"
    if not bazel.pin:
        return f"{running}, and the project pins no version"
    if release and not bazel.pin.rejects(release):
        return f"{running}, as pinned" if bazel.pin.accepts(release) else f"{running}, and the pin is {bazel.pin}"
    installed = listing((install.version for install in Search(bazel.root, []).installed() if install.version), 8)
    asked = f"{build.shown(bazel.pin.source)} asks for {bazel.pin.label}"
    return f"{running}, but {asked}; also installed: {installed or 'none'}"


@needs_build
def pinned_version(suspicion: Suspicion, build: Build) -> Finding | None:
    return Finding([describe(build)])


@needs_build
def pin_not_met(suspicion: Suspicion, build: Build) -> Finding | None:
    """For errors that are ordinary mistakes, unless another Bazel than the pinned one is running."""
    return Finding([describe(build)]) if is_pin_unmet(build) else None
