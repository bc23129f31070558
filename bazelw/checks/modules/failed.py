"""An error that no other remedy knows: which dependency it is in, with whom that disagrees, and what to try."""

from __future__ import annotations

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.module_facts import module_graph
from bazelw.checks.modules import ages, dispute, party, places, releases
from bazelw.checks.modules.ages import Age
from bazelw.checks.modules.dispute import Dispute
from bazelw.checks.modules.party import Party
from bazelw.checks.modules.releases import NEWER_BAZEL, OLDER_BAZEL, Cure
from bazelw.checks.source import Build, Source
from bazelw.model.owner import OwnerKind


def dependency_failed(suspicion: Suspicion, source: Source) -> Finding | None:
    found = dispute.read(suspicion, source.root if isinstance(source, Build) else None)
    if not found or found.user.owner.is_users:
        return None
    user = party.party_of(found.user.owner, source)
    is_compile = "source" in suspicion.captured
    if is_compile and user.checkout:
        return None  # A checkout beside the workspace is as good as the user's own code.
    may_be_own = not user.is_module and places.is_top_build_file(found.user.location)
    if may_be_own and isinstance(source, Build) and places.is_given_by_workspace(found.user.location, source):
        return None
    provider = _provider(found, suspicion, source)
    if is_compile:
        why, cure = _against_compiler(user, source)
    elif found.refused_caller:
        why, cure = _refusing(user, party.party_of(found.refused_caller, source))
    elif provider and provider.owner.kind is OwnerKind.BAZEL:
        why, cure = _against_bazel(user, provider, found.lacked, suspicion.evidence, source)
    elif provider and not _are_one(user, provider):
        why, cure = _against_dependency(user, provider, found.lacked, source)
    else:
        why, cure = _alone(user, found, source)
    own_line = places.last_own_line(found, suspicion.failure, source)
    rows = {
        "where": places.describe(found, own_line, suspicion.failure, source),
        "why": why,
        "asked by": party.origin(user, source),
    }
    if may_be_own and not isinstance(source, Build):
        rows["note"] = "if you give it that file, as its build_file, correct yours"
    if source.invocation and source.invocation.command == "mod":
        rows["note"] = "bazel mod evaluates every extension, also one that no build of yours needs"
    facts = {"culprit": str(user), "whose": _whose(user, found, source)}
    # The module alone is the subject, so that a release which only fails in another way is taken back too.
    return cure.finding(facts, rows, user.name, own_line)


def _whose(user: Party, found: Dispute, source: Source) -> str:
    if user.checkout:
        return f"checked out in {user.checkout}"
    return "not in your code" if isinstance(source, Build) and not found.refused_caller else "likely not in your code"


def not_in_this_version(suspicion: Suspicion, source: Source) -> Finding | None:
    """The user's own file names something that a dependency, or Bazel's own repository, lacks."""
    found = dispute.read(suspicion, source.root if isinstance(source, Build) else None)
    if not found or not found.user.owner.is_users or not found.lacked:
        return None
    provider = _provider(found, suspicion, source)
    if not provider:
        is_tag = "tag_attribute" in suspicion.captured and not isinstance(source, Build)
        return (
            Finding(facts={"dependency": "this version of the extension", "lacked": found.lacked}) if is_tag else None
        )
    if provider.owner.kind is OwnerKind.BAZEL:
        if "@bazel_tools//" not in found.lacked:
            return None
        cure = Cure.saying("Take it from the rule set to which it has moved, such as rules_cc.").or_else(OLDER_BAZEL)
    elif provider.owner.kind is not OwnerKind.DEPENDENCY or provider.checkout:
        return None  # Its content is the user's own doing, and no other release would differ.
    else:
        compare = f"Use the name that this version of {provider.name} has: yours may be that of an older version."
        cure = Cure.saying(compare).or_else(releases.upgrade(provider, source))
    rows = {"where": places.shown(found.user.location, source), "asked by": party.origin(provider, source)}
    facts = {"dependency": str(provider), "lacked": found.lacked}
    return cure.finding(facts, rows, f"{provider.name} {found.lacked}", found.user.location)


def _provider(found: Dispute, suspicion: Suspicion, source: Source) -> Party | None:
    owner = found.provider
    if "tag_attribute" in suspicion.captured and isinstance(source, Build):
        owner = party.extension_at(found.user, source)
    return party.party_of(owner, source, found.user.owner) if owner else None


def _are_one(user: Party, provider: Party) -> bool:
    """A repository that a module generates has no versions apart from that module's."""
    if user.name == provider.name or user.owner.repo.may_be(provider.owner.repo):
        return True
    return provider.is_module and not user.is_module and user.name.endswith(provider.name)


def _against_bazel(user: Party, bazel: Party, lacked: str, evidence: str, source: Source) -> tuple[str, Cure]:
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
    return why, releases.upgrade(user, source).or_else(other_bazel)


def _against_dependency(user: Party, provider: Party, lacked: str, source: Source) -> tuple[str, Cure]:
    version = provider.release if provider.version else f"this version of {provider.name}"
    why = f"it needs {lacked}, which {version} lacks" if lacked else f"it does not fit {version}"
    graph = module_graph(source) if isinstance(source, Build) and provider.module else None
    asked = user.module.file.dependency(provider.name) if user.module and user.module.file else None
    if graph and asked and (raiser := party.raised_by(provider.name, graph, asked.version)):
        why += f". It was made for {asked.version}, and {raiser} raises that"
        return why, releases.upgrade(user, source).or_else(releases.downgrade(provider, source, asked.version))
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


def _alone(user: Party, found: Dispute, source: Source) -> tuple[str, Cure]:
    why = ""
    if found.lacked:
        why = f"it refers to {found.lacked}, which is not there"
    cure = releases.upgrade(user, source)
    if found.lacked.startswith("//external:"):
        return why, cure.or_else(Cure.saying(f"Call the deps macro of {user.name} in WORKSPACE, which binds it."))
    if not isinstance(source, Build):
        return why, cure.or_else(
            Cure.saying(f"Go back to an older release of {user.name}, or an older Bazel, if an update broke it.")
        )
    if user.is_module and not user.checkout:
        cure = cure.or_else(releases.downgrade(user, source))
    if not cure.advice:
        cure = cure.or_else(Cure.saying(f"Report it to {user.name}, and patch it with a single_version_override."))
    return why, cure


def _refusing(user: Party, caller: Party) -> tuple[str, Cure]:
    """No edit is offered, since the value that it refuses may be the user's after all."""
    advice = f"If the value comes from you, correct it. If not, try a newer release of {caller.name} or {user.name}."
    return f"it refuses what {caller} gives it", Cure.saying(advice)


def _against_compiler(user: Party, source: Source) -> tuple[str, Cure]:
    why = "its source does not fit this compiler, or the version of a library that it includes"
    compiler = Cure.saying("Use an older or newer compiler that it supports: --repo_env=CC=PATH chooses one.")
    return why, releases.upgrade(user, source).or_else(compiler)
