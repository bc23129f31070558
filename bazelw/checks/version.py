"""Checks for remedies/version."""

from __future__ import annotations

import re

from bazelw.bazel import flags
from bazelw.bazel.locate import Search
from bazelw.checks.finding import Finding
from bazelw.checks.modules import ages, releases
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing

USE_THE_PIN = "Install the pinned version as bazel-VERSION on PATH, or install Bazelisk, which fetches it."
_SIGNS_OF_AGE = {
    "new": r"expected at most|Please downgrade|rule is deprecated|name '(?:HOST|DATA)_CFG'|bazel_compatibility: \[<",
    "old": r"expected at least|Please upgrade|is not defined|not available on the current|Exactly one of build_file"
    r"|bazel_compatibility: \[>[^,]*\]|MODULE\.bazel",
}
_WRAPPER_ADVICE = {
    "no such file": "Its first line names an interpreter that is not installed, or ends in a Windows line ending.",
    "exec format": "Give the script a first line such as #!/usr/bin/env bash.",
}
_BINARY_ADVICE = {
    "no such file": "Bazel's releases need glibc's loader, which Alpine (musl) and NixOS lack: use the distribution's"
    " own Bazel, or a Debian image. If USE_BAZEL_VERSION is a path, correct it.",
    "exec format": "It is for another CPU, or its download broke off. Delete Bazelisk's cache, and install the Bazelisk"
    " for this CPU.",
    "permission denied": "Its folder may be mounted noexec. Point BAZELISK_HOME at another.",
}
_DOWNLOAD_ADVICE = {
    r"[Ii]nvalid version": "Write only a version, such as 8.7.0, in .bazelversion or USE_BAZEL_VERSION, and save the"
    " file as plain UTF-8: PowerShell's > writes UTF-16. A form such as 8.* needs a recent Bazelisk.",
    r"-pre\.\S+ failed with error 404": "Upgrade Bazelisk, or name a regular release in .bazelversion: rolling releases"
    " have an address of their own.",
    r"error 404|Not Found": "There is no such release for this system and CPU. Correct the version in .bazelversion or"
    " USE_BAZEL_VERSION; Apple silicon needs 4.1 or later.",
    r"api\.github\.com|rate limit": "Pin a version in .bazelversion, so that Bazelisk need not ask GitHub, which limits"
    " such calls. For a fork, BAZELISK_GITHUB_TOKEN raises the limit.",
    r"x509|certificate": "Add your proxy's certificate to the system's store, or name it in SSL_CERT_FILE. Or point"
    " BAZELISK_BASE_URL at a mirror.",
}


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
def pin_not_met(suspicion: Suspicion, build: Build) -> Finding | None:
    """For errors that are ordinary mistakes, unless another Bazel than the pinned one is running."""
    return Finding([describe(build)]) if build.is_pin_unmet else None


def wrong_version(suspicion: Suspicion, source: Source) -> Finding | None:
    failure = suspicion.failure
    if suspicion.captured.get("directive") and "MODULE.bazel" not in failure.text:
        return None  # Outside that file it is undefined in every release.
    if suspicion.captured.get("for_rules") and ".bzl" not in suspicion.evidence:
        return None  # No release has it in a BUILD file.
    if (parameter := suspicion.captured.get("parameter")) and not ages.is_bazels_name(parameter):
        return None  # Bazel has found the word that it misspells.
    if "check failed" in suspicion.evidence and any("not compatible with module" in line for line in failure.context):
        return None
    age = next((age for age, signs in _SIGNS_OF_AGE.items() if re.search(signs, failure.text)), None)
    facts = {"age": f"too {age}", "other": "a newer" if age == "old" else "an older"} if age else {}
    owner = failure.owner
    if owner.kind is OwnerKind.DEPENDENCY and (failure.location or failure.traceback):
        facts["project"] = str(owner)
    if module := suspicion.captured.get("module"):
        facts["project"] = module
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    if source.is_pin_unmet:
        return Finding([describe(source)], facts, [USE_THE_PIN])
    if not age or "project" not in facts:
        return Finding([describe(source)], facts)
    owner = Owner.of_module(module) if module else owner
    return releases.with_other_releases(Finding([describe(source)], facts), owner, source, is_too_new=age == "old")


def pinned_version_missing(suspicion: Suspicion, source: Source) -> Finding | None:
    checked = [describe(source)] if isinstance(source, Build) else []
    if "USE_BAZEL_VERSION" not in suspicion.evidence:
        return Finding(checked)
    advice = [
        "The variable asks for it. Unset USE_BAZEL_VERSION, or install Bazelisk, which takes any version or path."
    ]
    return Finding(checked, advice=advice)


def bazelisk_download(suspicion: Suspicion, source: Source) -> Finding | None:
    advice = next((advice for signs, advice in _DOWNLOAD_ADVICE.items() if re.search(signs, suspicion.evidence)), None)
    return Finding(advice=[advice] if advice else [])


def bazelisk_cannot_start(suspicion: Suspicion, source: Source) -> Finding | None:
    is_wrapper = suspicion.captured["program"].endswith("tools/bazel")
    cures = _WRAPPER_ADVICE if is_wrapper else _BINARY_ADVICE
    return Finding(advice=[advice for reason, advice in cures.items() if reason in suspicion.captured["reason"]])


def flag_named_by_rules(suspicion: Suspicion, source: Source) -> Finding | None:
    """A transition or a config_setting names a flag of Bazel's by its name, and so breaks when that comes or goes."""
    flag = flags.look_up(suspicion.captured["name"])
    owner = suspicion.failure.owner
    if not flag and owner.is_users:
        return None  # Most likely a typo, which Bazel's message shows.
    if not flag:
        return Finding(facts={"owner": str(owner)}, advice=[f"Upgrade Bazel, or use an older version of {owner}."])
    running = source.version
    facts, checked = {"owner": str(owner)}, [describe(source)] if isinstance(source, Build) else []
    if running and running[0] <= flag.first and not flags.has(flag.name, running):
        return Finding(checked, facts, [f"Upgrade Bazel: {flag.first} has that flag, at least in its last release."])
    if owner.is_users:
        return Finding(checked, facts, ["Take it out of the transition or the config_setting, or pin an older Bazel."])
    return releases.with_other_releases(Finding(checked, facts), owner, source)


def repository_rule_not_loaded(suspicion: Suspicion, source: Source) -> Finding | None:
    rule = suspicion.captured["rule"]
    name = rule if rule == "new_local_repository" else rule.removeprefix("new_")
    home = "@bazel_tools//tools/build_defs/repo:" + name.removeprefix("new_").partition("_")[0] + ".bzl"
    if "MODULE.bazel" in suspicion.evidence:
        return Finding(facts={"line": f'{rule} = use_repo_rule("{home}", "{name}")'})
    symbol = f'"{name}"' if name == rule else f'{rule} = "{name}"'
    return Finding(facts={"line": f'load("{home}", {symbol})'})


def in_own_rules(suspicion: Suspicion, source: Source) -> Finding | None:
    """In a dependency's rules, the cure is another version of it."""
    return Finding() if suspicion.failure.owner.is_users else None
