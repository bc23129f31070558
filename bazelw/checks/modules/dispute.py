"""Reads an error as a dispute: whose code failed, and whose name it missed. It needs only the text."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bazelw.checks.modules import ages, names, trail
from bazelw.checks.modules.trail import Place
from bazelw.model.failure import Failure, Kind, Location, Phase
from bazelw.model.label import MAIN, Label, Repo
from bazelw.model.owner import Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path

BAZEL = Owner.of(Repo("bazel_tools", is_canonical=True))

_BAZELS_TYPE = re.compile(
    r"\w*ctx|\w+_common|actions|\w*[Cc]onfiguration|native|attr|config|testing|fragments|Label|File|path|depset"
    r"|runfiles|Args|repository_os|a native module|cpp|apple|objc|java|py|proto|android|platform"
)
_BUILT_IN_CALL = re.compile(r"Error in \w+: \w+\(\) got unexpected")
_MODULE_DIRECTIVE = re.compile(r"in call to (?:bazel_dep|module|use_\w+|\w+_override)\(\)")
_OF_THE_MACHINE = re.compile(
    r"java\.\w+\.|Exception|\(Exit \d|Error in (?:download\w*|execute|read|extract|patch|symlink|file|template|path"
    r"|delete|watch\w*|glob|repository_rule|decode): "
)
_BAD_ARGUMENT = re.compile(
    r"unsupported (?:binary operation|comparison)|(?:got|expected) (?:value|element) of type|missing \d+ required"
    r"|not iterable|positional argument|multiple values|invalid (?:label|target|rule name)|mandatory|conflicts with"
    r"|already|declared provider|'(?:NoneType|select|list|string|dict)' value|duplicated|for dict|want "
    r"|invalid base-\d+ literal|may not be empty|\$\(\w+\) expression"
)
_ABOUT_BAZEL = re.compile(r"[Bb]azel(?:'s)? (?:version|release|\d)|version of [Bb]azel|--(?:no)?incompatible_")
_OUT_OF_DATE = re.compile(
    r"supports a maximum|(?:file|open|report) (?:an? |this as an? )?(?:issue|bug)|[Ii]nternal error"
    r"|(?:[Uu]nknown|[Uu]nsupported|[Uu]nrecognized) (?:\w+ ){0,2}version|non-root module"
)
_SKYLIB_HELPER = re.compile(r"/bazel_skylib[\w.~+]*/lib/")
_RING = re.compile(r"(?:\.->|\|  |`--) (@{0,2}[\w.~+-]*//)")
_WITHDRAWN = re.compile(r"deprecated|(?:been|was|is) (?:removed|moved|renamed)|no longer")


@dataclass(frozen=True)
class Dispute:
    """`user` is where it failed. `provider` lacks the name `lacked`, where the error shows either.

    `trail` leads to `user`, and may go on into the provider. `refused_caller` called a function that chose to fail.
    """

    user: Place
    trail: tuple[Place, ...]
    provider: Owner | None = None
    lacked: str = ""
    refused_caller: Owner | None = None


def read(suspicion: Suspicion, root: str | None) -> Dispute | None:
    """None if the error is the machine's, or if a dependency only refuses what the user gave it.

    `root` is None for a saved log. There a compile error is left alone: its cure is mostly a flag, not a release.
    """
    failure, captured = suspicion.failure, suspicion.captured
    if failure.kind.is_action or "source" in captured:
        return _of_compile(suspicion, root) if root else None
    if not _is_cause(failure, captured):
        return None
    if "ring" in captured:
        return _of_cycle(failure, root)
    places = tuple(trail.leading_to(suspicion.evidence, failure, root))
    if "implied" in captured:
        places = _with_rule_set(places, captured["implied"])
    if not places and "label" in captured:
        places = (Place(Owner.of(MAIN)),)  # Bazel names no file for a load in WORKSPACE.
    outside = [place for place in places if place.owner.kind is not OwnerKind.BAZEL]
    if not outside:
        return None
    dispute = Dispute(outside[-1], places)
    if "refusal" in captured:
        return _of_refusal(dispute, captured["refusal"]) or (_of_relayed(dispute, failure) if root else None)
    return _narrowed(dispute, suspicion)


def _narrowed(dispute: Dispute, suspicion: Suspicion) -> Dispute | None:
    captured = suspicion.captured
    if label := captured.get("label") or captured.get("target"):
        return _of_label(dispute, label, captured.get("symbol", ""))
    if "bound" in captured:
        return _between(dispute, None, f"{captured['bound']}, a name from bind() in WORKSPACE")
    if "tag" in captured:
        return _between(dispute, dispute.trail[0].owner, f"tag {captured['tag']}")
    if "tag_attribute" in captured:
        return _between(dispute, None, f"tag attribute {captured['tag_attribute']}")
    if "parameter" in captured:
        return _of_call(dispute, captured["parameter"], suspicion.evidence)
    if "attribute" in captured:
        return _of_attribute(dispute, captured["attribute"], captured.get("rule", ""))
    if "name" in captured:
        return _of_name(dispute, captured["name"], captured.get("type", ""), suspicion)
    if "withdrawn" in captured:
        return _between(dispute, BAZEL, "")
    return _of_crash(dispute, suspicion.evidence)


def _between(dispute: Dispute, provider: Owner | None, lacked: str) -> Dispute:
    return Dispute(dispute.user, dispute.trail, provider, lacked)


def _is_cause(failure: Failure, captured: Mapping[str, str]) -> bool:
    if failure.kind is Kind.PRINTED or ("crash" in captured and not failure.traceback):
        return False
    # A package that failed to load lacks all its later targets.
    target = captured.get("target")
    return not target or not any(line.startswith("ERROR") and target not in line for line in failure.context)


def _caller(dispute: Dispute) -> Place | None:
    """The last place before the innermost party's own."""
    innermost = dispute.trail[-1].owner
    others = [place for place in dispute.trail if place.owner != innermost and place.owner.kind is not OwnerKind.BAZEL]
    return others[-1] if others else None


def _with_rule_set(places: tuple[Place, ...], rule: str) -> tuple[Place, ...]:
    """A rule's implicit dependency is its author's, whoever declared the target."""
    rule_set = names.rule_set_of(rule)
    if not rule_set or any(rule_set.module in place.owner.repo.name for place in places[-1:]):
        return places
    return (*places, Place(rule_set))


def _of_label(dispute: Dispute, text: str, symbol: str) -> Dispute | None:
    label = Label.parse(f"{text}:BUILD" if text.endswith("//") else text)
    if not label:
        return None
    is_relative = not text.startswith("@")
    provider = dispute.user.owner if is_relative else Owner.of(label.repo)
    if provider.is_users or (provider.kind is OwnerKind.GENERATED and not label.name.endswith(".bzl")):
        return None  # Which targets an extension makes depends on what the user asks of it.
    path = text[text.find("//") :] if "//" in text else text
    if provider.kind is OwnerKind.BAZEL:
        path = f"@bazel_tools{path}"
    return _between(dispute, provider, f"{symbol} in {path}" if symbol else path)


def _of_call(dispute: Dispute, parameter: str, evidence: str) -> Dispute | None:
    """The innermost frame is that of the function which lacks the parameter, unless that is built in."""
    callee = dispute.trail[-1].owner
    if callee.kind is OwnerKind.BAZEL or _BUILT_IN_CALL.search(evidence):
        return _between(dispute, BAZEL, parameter)
    caller = _caller(dispute)
    if caller and not callee.is_users:
        return Dispute(caller, dispute.trail, callee, f"parameter {parameter}")
    return dispute


def _of_attribute(dispute: Dispute, attribute: str, rule: str) -> Dispute:
    """A macro may only have passed the attribute on, so the outermost file counts."""
    user = next(place for place in dispute.trail if place.owner.kind is not OwnerKind.BAZEL)
    provider = names.rule_set_of(rule)
    return Dispute(user, dispute.trail, provider, f"attribute {attribute} of {rule}" if rule else attribute)


def _of_name(dispute: Dispute, name: str, type_name: str, suspicion: Suspicion) -> Dispute | None:
    """Many things are only a `struct`. The line that the traceback quotes shows which is meant."""
    quoted = re.findall(rf"\b(\w+)(?:\.\w+){{0,3}}\.{name}\b", suspicion.failure.text) if type_name == "struct" else []
    holder = quoted[-1] if quoted else type_name
    if holder == "bazel_features":
        is_module = any(place.owner.module for place in dispute.trail) or dispute.user.owner.is_users
        return _between(dispute, Owner.of_module(holder) if is_module else Owner.of(Repo(holder)), f"field {name}")
    # What ctx.attr and its like hold is up to the rule's author.
    if not holder or (_BAZELS_TYPE.fullmatch(holder) and not (quoted and holder == "ctx")) or ages.is_bazels_name(name):
        return _between(dispute, BAZEL, name)
    return _of_crash(dispute, suspicion.evidence)


def _of_refusal(dispute: Dispute, reason: str) -> Dispute | None:
    """A `fail()` mostly says what its caller did wrong. Only some are about versions."""
    if _ABOUT_BAZEL.search(reason):
        return _between(dispute, BAZEL, "")
    if _OUT_OF_DATE.search(reason):
        return dispute
    caller = _caller(dispute)
    if caller and not caller.owner.is_users and _WITHDRAWN.search(reason):
        return Dispute(caller, dispute.trail, dispute.trail[-1].owner)
    return None


def _of_relayed(dispute: Dispute, failure: Failure) -> Dispute | None:
    """The user never called what failed, and so may not know it. A fetch mostly fails over the machine."""
    caller = _caller(dispute)
    if not caller or caller.owner.is_users or dispute.user != dispute.trail[-1] or failure.phase is Phase.FETCH:
        return None
    return Dispute(dispute.user, dispute.trail, refused_caller=caller.owner)


def _of_crash(dispute: Dispute, evidence: str) -> Dispute | None:
    # A published MODULE.bazel was valid for some Bazel.
    if _MODULE_DIRECTIVE.search(evidence) or _WITHDRAWN.search(evidence):
        return _between(dispute, BAZEL, "")
    caller = _caller(dispute)
    is_users_call = dispute.trail[-1].owner.kind is not OwnerKind.BAZEL and caller and caller.owner.is_users
    if _OF_THE_MACHINE.search(evidence) or dispute.user.owner.kind is OwnerKind.MACHINE:
        return None
    if caller and not caller.owner.is_users and _is_helper(dispute.trail[-1]):
        return Dispute(caller, dispute.trail)
    return None if is_users_call and _BAD_ARGUMENT.search(evidence) else dispute


def _is_helper(place: Place) -> bool:
    """Skylib's functions for paths, versions and the like fail over what they are given."""
    return bool(place.location and _SKYLIB_HELPER.search(place.location.path))


def _of_cycle(failure: Failure, root: str | None) -> Dispute | None:
    """Only a ring through two repositories, neither of them the user's."""
    owners = list(dict.fromkeys(owner_of_path(label, root) for label in _RING.findall(failure.text)))
    owners.sort(key=lambda owner: owner.kind is OwnerKind.BAZEL)
    if len(owners) < 2 or any(owner.kind not in (OwnerKind.DEPENDENCY, OwnerKind.BAZEL) for owner in owners):
        return None
    return Dispute(Place(owners[0]), (Place(owners[0]),), owners[1])


def _of_compile(suspicion: Suspicion, root: str) -> Dispute | None:
    """Only where the file is a dependency's and so is the target: the user's own code may misuse a header."""
    failure, captured = suspicion.failure, suspicion.captured
    if "source" not in captured or not failure.is_external:
        return None
    location = Location(captured["source"], int(captured["line"]))
    user = Place(owner_of_path(location.path, root), location)
    return Dispute(user, (user,))
