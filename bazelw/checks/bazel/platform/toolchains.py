"""Toolchain resolution, and targets that a platform rules out."""

from __future__ import annotations

import os

from bazelw.bazel.query import Rule
from bazelw.catalogue.phrases import say
from bazelw.knowledge import flags
from bazelw.model.finding import Finding
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.probes import platforms
from bazelw.probes.build import Build
from bazelw.project import starlark
from bazelw.system.words import listing

_CHOSE_A_COMPILER = ("crosstool_top", "host_crosstool_top", "android_crosstool_top", "fat_apk_cpu")
_NO_DETECTION = "BAZEL_DO_NOT_DETECT_CPP_TOOLCHAIN"


def with_target_platform(suspicion: Suspicion, build: Build) -> Finding | None:
    return Finding(facts={"platform": platforms.described(build)})


def no_matching_toolchain(suspicion: Suspicion, build: Build) -> Finding | None:
    found, wanted = (
        Finding(facts={"platform": platforms.described(build)}),
        Label.parse(suspicion.captured.get("type", "")),
    )
    toolchains = [rule for rule in build.project.all_rules if rule.kind == "toolchain"]
    own = [rule for rule in toolchains if wanted and any(map(wanted.may_be, rule.inputs))]
    present = platforms.constraints_under(build, build.options)
    if not own or present is None:
        return found
    fitting = [rule for rule in own if _needs(rule) <= present]
    if fitting and not any(_may_be_registered(build, rule.label) for rule in fitting):
        return found.as_case("unregistered", toolchain=str(fitting[0].label))
    others = [
        say("is-for", toolchain=rule.label, needs=listing(sorted(_needs(rule))))
        for rule in own[:3]
        if rule not in fitting
    ]
    choices = [flag for rule in own if not fitting for flag in platforms.flags_choosing(build, _needs(rule))[:1]]
    return found.as_case("other-platform" if choices else "", other=others, choices=" or ".join(choices[:3]))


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


def cross_toolchain_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    options = build.options
    idle = [
        say("does-nothing", name=option.argument.name, origin=build.origin(option), major=build.version[0])
        for option in options.named(*_CHOSE_A_COMPILER)[-2:]
        if build.version and (flag := flags.look_up(option.argument.name)) and flag.does_nothing_in(build.version[0])
    ]
    found = Finding(facts={"idle": idle})
    if platforms.chosen(options):
        return found.as_case("cross", platform=platforms.described(build))
    turned_off = [
        each for each in options.named("repo_env", "action_env") if each.argument.value == f"{_NO_DETECTION}=1"
    ]
    if turned_off or os.environ.get(_NO_DETECTION) == "1":
        return found.as_case("detection-off", place=build.origin(turned_off[-1]) if turned_off else None)
    return (
        found
        if options.named("cpu", *_CHOSE_A_COMPILER)
        else Finding("local", {"platform": platforms.described(build)})
    )


def incompatible_target(suspicion: Suspicion, build: Build) -> Finding | None:
    unmet = suspicion.failure.text.partition("didn't satisfy constraint")[2].partition("\n")[0]
    wanted = set(map(platforms.name_of, Label.all_in(unmet)))
    choices = platforms.flags_choosing(build, wanted) if wanted else []
    return Finding("other-platform", {"choices": " or ".join(choices[:2])}) if choices else Finding()


def platform_invalid(suspicion: Suspicion, build: Build) -> Finding | None:
    label = Label.parse(suspicion.captured["label"])
    naming = [
        option
        for option in build.options.named("platforms", "host_platform", "extra_execution_platforms")
        if label and (named := Label.parse(option.argument.value or "")) and named.may_be(label)
    ]
    found = build.about(naming[-1]) if naming and naming[-1].path else Finding()
    return found.as_case(declared=listing(map(str, platforms.having(build, ())), 5) or None)
