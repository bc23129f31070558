"""An error that no other remedy knows: which dependency it is in, with whom that disagrees, and what to try."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.modules import cures, dispute, party, places, releases
from bazelw.checks.modules.dispute import Dispute
from bazelw.checks.modules.party import Party
from bazelw.checks.modules.releases import OLDER_BAZEL, Cure
from bazelw.checks.source import Build, Source
from bazelw.model.owner import OwnerKind
from bazelw.model.suspicion import Suspicion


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
        why, cure = cures.against_compiler(user, source)
    elif found.refused_caller:
        why, cure = cures.refusing(user, party.party_of(found.refused_caller, source))
    elif provider and provider.owner.kind is OwnerKind.BAZEL:
        why, cure = cures.against_bazel(user, provider, found.lacked, suspicion.evidence, source)
    elif provider and not _are_one(user, provider):
        why, cure = cures.against_dependency(user, provider, found.lacked, source)
    else:
        why, cure = cures.alone(user, found, source)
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
        if "tag_attribute" not in suspicion.captured or isinstance(source, Build):
            return None
        return Finding(facts={"dependency": "this version of the extension", "lacked": found.lacked})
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
