"""A Bazel of another release than the code needs."""

from __future__ import annotations

import re

from bazelw.bazel.locate import Search
from bazelw.catalogue.phrases import say
from bazelw.checks.bazel.modules import mismatch, releases
from bazelw.knowledge import flags
from bazelw.knowledge.starlark_api import Age
from bazelw.model.finding import Finding
from bazelw.model.owner import Owner
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, Source
from bazelw.system.words import listing

# What a message shows of the code's age, where it lacks no name that the table has.
_SIGNS = {
    Age.TOO_OLD: r"expected at most|Please downgrade|rule is deprecated|name '(?:HOST|DATA)_CFG'|compatibility: \[<",
    Age.TOO_NEW: r"expected at least|Please upgrade|is not defined|not available on the current"
    r"|Exactly one of build_file|bazel_compatibility: \[>[^,]*\]|MODULE\.bazel",
}


def describe(build: Build) -> str:
    """Which Bazel ran, beside which one the project asks for."""
    bazel, release, pin = build.client.bazel, build.release, build.client.bazel.pin
    running = say("is-release" if release else "is-launcher", path=bazel.path, release=release)
    if not pin:
        return say("pins-none", running=running)
    if release and not pin.rejects(release):
        return say("as-pinned" if pin.accepts(release) else "may-be-pinned", running=running, pin=pin)
    installed = listing((install.version for install in Search(bazel.root, []).installed() if install.version), 8)
    return say(
        "pins-other", running=running, place=build.shown(pin.source), pin=pin.label, installed=installed or "none"
    )


def pin_not_met(suspicion: Suspicion, build: Build) -> Finding | None:
    """For errors that are ordinary mistakes, unless another Bazel than the pinned one is running."""
    return Finding(facts={"running": describe(build)}) if build.is_pin_unmet else None


def pinned_version_missing(suspicion: Suspicion, build: Build) -> Finding | None:
    return Finding(facts={"running": describe(build)})


def wrong_version(suspicion: Suspicion, source: Source) -> Finding | None:
    failure, module = suspicion.failure, suspicion.captured.get("module")
    if _is_ordinary_mistake(suspicion):
        return None
    if span := mismatch.span_of(suspicion):
        age = span.age_for(source.version)
    else:
        age = next((age for age, signs in _SIGNS.items() if re.search(signs, failure.text)), Age.UNKNOWN)
    owner = Owner.of_module(module) if module else failure.owner
    is_dependency = bool(module or failure.location or failure.traceback) and owner.has_releases
    too_old = "dependency-too-old" if is_dependency else "too-old"
    case = {Age.TOO_OLD: too_old, Age.TOO_NEW: "too-new"}.get(age, "")
    found = Finding(case, {"project": owner.maker if is_dependency else None})
    if not isinstance(source, Build):
        return found
    found = found.as_case("pin-unmet" if source.is_pin_unmet else "", running=describe(source))
    if source.is_pin_unmet or not case or not is_dependency:
        return found
    return releases.with_other_releases(found, owner, source, is_too_new=age is Age.TOO_NEW)


def _is_ordinary_mistake(suspicion: Suspicion) -> bool:
    failure, name = suspicion.failure, suspicion.captured.get("name", "")
    if "parameter" in suspicion.captured and not mismatch.span_of(suspicion):
        return failure.owner.is_users or "did you mean" in suspicion.evidence
    if "check failed" in suspicion.evidence:
        return any("not compatible with module" in line for line in failure.context)  # That line has been answered.
    # Outside its kind of file, such a name is undefined in every release.
    if re.fullmatch(r"use_\w+|\w+_(?:repo|override)|include|flag_alias", name):
        return "MODULE.bazel" not in failure.text
    return name not in ("", "json", "set", "HOST_CFG", "DATA_CFG") and ".bzl" not in suspicion.evidence


def flag_named_by_rules(suspicion: Suspicion, source: Source) -> Finding | None:
    """A transition or a config_setting names a flag of Bazel's by its name, and so breaks when that comes or goes."""
    flag, owner, running = flags.look_up(suspicion.captured["name"]), suspicion.failure.owner, source.version
    if not flag:
        return None if owner.is_users else Finding("unknown")  # The user's is most likely a typo.
    found = Finding(facts={"running": describe(source) if isinstance(source, Build) else None})
    if running and running[0] <= flag.first and not flags.has(flag.name, running):
        return found.as_case("newer", major=str(flag.first))
    return found.as_case("own") if owner.is_users else releases.with_other_releases(found, owner, source)


def repository_rule_not_loaded(suspicion: Suspicion, source: Source) -> Finding | None:
    rule = suspicion.captured["rule"]
    name = rule if rule == "new_local_repository" else rule.removeprefix("new_")
    home = "@bazel_tools//tools/build_defs/repo:" + name.removeprefix("new_").partition("_")[0] + ".bzl"
    if "MODULE.bazel" in suspicion.evidence:
        return Finding(facts={"line": f'{rule} = use_repo_rule("{home}", "{name}")'})
    symbol = f'"{name}"' if name == rule else f'{rule} = "{name}"'
    return Finding(facts={"line": f'load("{home}", {symbol})'})
