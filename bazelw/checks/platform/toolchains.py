"""Toolchain resolution, and targets that a platform rules out."""

from __future__ import annotations

import os
import re

from bazelw.bazel import flags
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.platform import platforms
from bazelw.checks.source import Build, location_of, needs_build
from bazelw.checks.targets import graph
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing
from bazelw.workspace import starlark

_CHOSE_A_COMPILER = ("crosstool_top", "host_crosstool_top", "android_crosstool_top", "fat_apk_cpu")
_NO_DETECTION = "BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN"


@needs_build
def with_target_platform(suspicion: Suspicion, build: Build) -> Finding | None:
    return Finding([platforms.described(build)])


@needs_build
def no_matching_toolchain(suspicion: Suspicion, build: Build) -> Finding | None:
    checked, wanted = [platforms.described(build)], Label.parse(suspicion.captured.get("type", ""))
    toolchains = [rule for rule in graph.all_rules(build) if rule.kind == "toolchain"]
    own = [rule for rule in toolchains if wanted and any(map(wanted.may_be, rule.inputs))]
    present = platforms.constraints_under(build, build.options)
    if not own or present is None:
        return Finding(checked)
    fitting = [rule for rule in own if _needs(rule) <= present]
    if fitting and not any(_may_be_registered(build, rule.label) for rule in fitting):
        label = fitting[0].label
        advice = [
            f"{label} would fit, but is not registered. Add to MODULE.bazel:",
            f'| register_toolchains("{label}")',
        ]
        return Finding(checked, advice=advice)
    checked += [f"{rule.label} is for {listing(sorted(_needs(rule)))}" for rule in own[:3] if rule not in fitting]
    choices = [flag for rule in own if not fitting for flag in platforms.flags_choosing(build, _needs(rule))[:1]]
    advice = [f"Pass {' or '.join(choices[:3])}, or register a toolchain for this platform."] if choices else []
    return Finding(checked, advice=advice)


def _needs(toolchain: Rule) -> set[str]:
    return set(map(platforms.name_of, toolchain.labels("target_compatible_with")))


def _may_be_registered(build: Build, toolchain: Label) -> bool:
    """A WORKSPACE file's macros and an included file may register anything."""
    module = starlark.read(f"{build.root}/MODULE.bazel")
    if not module or module.calls_of("include") or build.version < (8,) or build.options.is_on("enable_workspace"):
        return True
    patterns = [text for call in module.calls_of("register_toolchains") for _, text in starlark.strings(call.node)]
    patterns += [text for value in build.options.values("extra_toolchains") for text in value.split(",")]
    return any(pattern.covers(toolchain) for pattern in filter(None, map(Label.parse, patterns)))


@needs_build
def cross_toolchain_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    options = build.options
    checked = [
        f"--{option.argument.name} ({build.origin(option)}) does nothing in Bazel {build.version[0]}"
        for option in options.named(*_CHOSE_A_COMPILER)[-2:]
        if build.version and (flag := flags.look_up(option.argument.name)) and flag.does_nothing_in(build.version[0])
    ]
    detection_off = [
        option for option in options.named("repo_env", "action_env") if option.argument.value == f"{_NO_DETECTION}=1"
    ]
    if not platforms.chosen(options) and (detection_off or os.environ.get(_NO_DETECTION) == "1"):
        place = build.origin(detection_off[-1]) if detection_off else "the environment"
        advice = ["Register a C++ toolchain for this machine, or remove that setting."]
        checked.append(f"{place} sets {_NO_DETECTION}=1, so Bazel does not use the local compiler")
        return Finding(checked, advice=advice)
    if not platforms.chosen(options) and options.named("cpu", *_CHOSE_A_COMPILER):
        return Finding(checked)
    if not platforms.chosen(options):
        advice = [
            "Install a C++ compiler, or name yours with --repo_env=CC=PATH. If a rule changes the platform, as for an"
            " image or a phone, register a cross compiler for that one."
        ]
        return Finding([platforms.described(build)], advice=advice)
    advice = [
        "Register a cross compiler for it, with register_toolchains or --extra_toolchains: toolchains_llvm and"
        " hermetic_cc_toolchain offer many, and rules_android_ndk has Android's. The project may have a --config too."
    ]
    return Finding([platforms.described(build), *checked], advice=advice)


@needs_build
def incompatible_target(suspicion: Suspicion, build: Build) -> Finding | None:
    unmet = suspicion.failure.text.partition("didn't satisfy constraint")[2].partition("\n")[0]
    labels = filter(None, map(Label.parse, re.findall(r"@*[\w.~+-]*//[\w./-]*:[\w.-]+", unmet)))
    wanted = set(map(platforms.name_of, labels))
    choices = platforms.flags_choosing(build, wanted) if wanted else []
    return Finding(
        advice=[f"To build it for a platform that fits, pass {' or '.join(choices[:2])}."] if choices else []
    )


@needs_build
def platform_invalid(suspicion: Suspicion, build: Build) -> Finding | None:
    label = Label.parse(suspicion.captured["label"])
    naming = [
        option
        for option in build.options.named("platforms", "host_platform", "extra_execution_platforms")
        if label and (named := Label.parse(option.argument.value or "")) and named.may_be(label)
    ]
    checked = [f"{build.origin(option)} sets {option.argument}" for option in naming[-1:] if option.path]
    if declared := platforms.having(build, ()):
        checked.append(f"the workspace's platforms are {listing(map(str, declared), 5)}")
    return Finding(checked, location=location_of(naming[-1]) if naming else None)
