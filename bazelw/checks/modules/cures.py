"""For each kind of dispute, why the dependency fails and what to try."""

from __future__ import annotations

from bazelw.checks.module_facts import module_graph
from bazelw.checks.modules import ages, party, releases
from bazelw.checks.modules.ages import Age
from bazelw.checks.modules.dispute import Dispute
from bazelw.checks.modules.party import Party
from bazelw.checks.modules.releases import NEWER_BAZEL, OLDER_BAZEL, Cure
from bazelw.checks.source import Build, Source
from bazelw.workspace.registries import version_order


def against_bazel(user: Party, bazel: Party, lacked: str, evidence: str, source: Source) -> tuple[str, Cure]:
    age = ages.age_of(evidence, lacked, source.version)
    running = bazel.release if bazel.version else "this Bazel"
    if isinstance(source, Build) and source.is_pin_unmet:
        why = f"it does not fit {running}, and the project pins {source.client.bazel.pin}"
        return why, Cure.saying("Run the pinned Bazel, which Bazelisk fetches by itself.")
    seems = "is" if isinstance(source, Build) else "is likely"
    if age is Age.TOO_OLD:
        why = f"it {seems} too old for {running}" + (f", which no longer has {lacked}" if lacked else "")
        return why, releases.upgrade(user, source).or_else(OLDER_BAZEL)
    if age is Age.TOO_NEW:
        why = f"it {seems} too new for {running}" + (f", which does not have {lacked} yet" if lacked else "")
        return why, NEWER_BAZEL.or_else(releases.downgrade(user, source))
    why = f"it uses {lacked}, which {running} lacks" if lacked else f"it does not fit {running}"
    other_bazel = Cure.saying(f"Name in .bazelversion an older or newer Bazel that {user.name} supports.")
    cure = releases.upgrade(user, source)
    # The direction is unknown, so older releases are tried after the newer.
    if (older := releases.downgrade(user, source)).fixes:
        cure = cure.or_else(older)
    return why, cure.or_else(other_bazel)


def against_dependency(user: Party, provider: Party, lacked: str, source: Source) -> tuple[str, Cure]:
    version = provider.release if provider.version else f"this version of {provider.name}"
    why = f"it needs {lacked}, which {version} lacks" if lacked else f"it does not fit {version}"
    graph = module_graph(source) if isinstance(source, Build) and provider.module else None
    asked = user.module.file.dependency(provider.name) if user.module and user.module.file else None
    if graph and asked and (raiser := party.raised_by(provider.name, graph, asked.version)):
        why += f". It was made for {asked.version}, and {raiser} raises that"
        return why, releases.upgrade(user, source).or_else(releases.downgrade(provider, source, asked.version))
    if asked and provider.version and version_order(provider.version) < version_order(asked.version):
        why += f". It was made for {asked.version}, and your override holds that back"
    if graph and asked:
        return why, releases.upgrade(provider, source).or_else(releases.upgrade(user, source))
    if isinstance(source, Build):
        return why, releases.upgrade(user, source).or_else(releases.upgrade(provider, source))
    advice = [f"Their versions do not match. Try a newer release of {user.name}, or of {provider.name} if it is older."]
    if user.is_module or provider.is_module:
        advice.append(
            f"A bazel_dep in your MODULE.bazel raises a module; an older {provider.name} takes a "
            "single_version_override."
        )
    return why, Cure(advice)


def alone(user: Party, found: Dispute, source: Source) -> tuple[str, Cure]:
    why = ""
    if found.lacked:
        why = f"it refers to {found.lacked}, which is not there"
    cure = releases.upgrade(user, source)
    if found.lacked.startswith("//external:"):
        return why, cure.or_else(Cure.saying(f"Call the deps macro of {user.name} in WORKSPACE, which binds it."))
    if not isinstance(source, Build):
        back = f"Go back to an older release of {user.name}, or an older Bazel, if an update broke it."
        return why, cure.or_else(Cure.saying(back))
    if user.is_module and not user.checkout:
        cure = cure.or_else(releases.downgrade(user, source))
    if not cure.advice:
        cure = cure.or_else(Cure.saying(f"Report it to {user.name}, and patch it with a single_version_override."))
    return why, cure


def refusing(user: Party, caller: Party) -> tuple[str, Cure]:
    """No edit is offered, since the value that it refuses may be the user's after all."""
    advice = f"If the value comes from you, correct it. If not, try a newer release of {caller.name} or {user.name}."
    return f"it refuses what {caller} gives it", Cure.saying(advice)


def against_compiler(user: Party, source: Source) -> tuple[str, Cure]:
    why = "its source does not fit this compiler, or the version of a library that it includes"
    compiler = Cure.saying("Use an older or newer compiler that it supports: --repo_env=CC=PATH chooses one.")
    return why, releases.upgrade(user, source).or_else(compiler)
