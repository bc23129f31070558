"""Reads from the text of an error whose code failed, whose name it missed, and which of them is the older."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

from bazelw.knowledge import rule_sets, starlark_api
from bazelw.knowledge.starlark_api import Age, Span
from bazelw.model.failure import Failure, Kind, Location, Phase, Step
from bazelw.model.label import Label, Repo
from bazelw.model.owner import BAZEL, WORKSPACE, Owner, OwnerKind
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import ABOUT_BAZEL, ABOUT_ITSELF, SKYLIB_HELPER, WITHDRAWN, owner_of_path

_BAZELS_TYPE = re.compile(
    r"\w*ctx|\w+_common|actions|\w*[Cc]onfiguration|native|attr|config|testing|fragments|Label|File|path|depset"
    r"|runfiles|Args|repository_os|a native module|cpp|apple|objc|java|py|proto|android|platform"
)
_BUILT_IN_CALL = re.compile(r"Error in \w+: \w+\(\) got unexpected")
_MODULE_DIRECTIVE = re.compile(r"in call to (?:bazel_dep|module|use_\w+|\w+_override)\(\)")
_BEHIND_A_FLAG = re.compile(
    r"--(?:no)?incompatible_\w|is experimental and thus|cannot use private|of providers, got element of type"
)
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
_SAYS_TOO_OLD = re.compile(
    rf"{WITHDRAWN.pattern}|--(?:no)?incompatible_|not allowed to use native|of providers, got element"
)
_SAYS_TOO_NEW = re.compile(
    r"not available (?:on|in) th\w+ (?:current )?(?:Bazel|version)|is experimental and thus"
    rf"|{_MODULE_DIRECTIVE.pattern}"
    r"|(?:requires?|needs|only (?:supported|available|works) (?:in|on|with)) (?:at least )?[Bb]azel"
    r"|[Bb]azel (?:version )?[\d.x]+(?:\+| or (?:later|newer|higher|above|greater))"
)
IN_A_CYCLE = r"(?:\.->|\|  |`--) "
# From this release on, @bazel_tools only shrinks.
_TOOLS_SHRINK = (8,)


@dataclass(frozen=True)
class Mismatch:
    """`user` is where it failed. `provider` lacks what is called `lacked`, where the error shows either.

    `span` has the releases of Bazel that have it. `giver` called a function of the user's that chose to fail.
    """

    user: Step
    provider: Owner | None = None
    lacked: str = ""
    span: Span | None = None
    giver: Owner | None = None

    def age(self, evidence: str, version: tuple[int, ...]) -> Age:
        """Of the user, where the provider is Bazel."""
        if _SAYS_TOO_OLD.search(evidence):
            return Age.TOO_OLD
        if self.span:
            return self.span.age_for(version)
        has_moved = self.lacked in rule_sets.homes() or "@bazel_tools//" in self.lacked
        if has_moved and (version >= _TOOLS_SHRINK or (not version and "//" not in self.lacked)):
            return Age.TOO_OLD
        return Age.TOO_NEW if _SAYS_TOO_NEW.search(evidence) else Age.UNKNOWN


def span_of(suspicion: Suspicion) -> Span | None:
    """Of the name that a pattern captured: a `name`, perhaps of a `holder`, or a `parameter` of a `function`."""
    captured = suspicion.captured
    if "parameter" in captured:
        return starlark_api.of_parameter(captured.get("function", ""), captured["parameter"])
    holder, name = holder_of(suspicion), captured.get("name", "")
    if holder in ("", "native", "module"):  # As in "a native module has no field".
        return starlark_api.of_name(name) or starlark_api.of_name(name, "native")
    return starlark_api.of_name(name, holder)


def holder_of(suspicion: Suspicion) -> str:
    """Many things are only a `struct`. The line that the traceback quotes shows which is meant."""
    holder, name = suspicion.captured.get("holder", ""), suspicion.captured.get("name", "")
    quoted = re.findall(rf"\b(\w+)(?:\.\w+){{0,3}}\.{name}\b", suspicion.failure.text) if holder == "struct" else []
    # What ctx.attr and its like hold is up to the rule's author.
    return quoted[-1] if quoted and quoted[-1] != "ctx" and starlark_api.of_name(name, "struct") is None else holder


def read(suspicion: Suspicion) -> Mismatch | None:
    """None if the error is the machine's, or if a dependency only refuses what the user gave it."""
    failure, captured = suspicion.failure, suspicion.captured
    if failure.kind.is_action or "source" in captured or not _is_cause(suspicion):
        return None
    if Label.all_in(suspicion.evidence, after=IN_A_CYCLE):
        return of_cycle(failure)
    steps = _with_rule_set(failure.steps_to(suspicion.evidence), captured.get("implied", ""))
    is_placed_later = any(later.location for later in failure.consequences)
    if not steps and not is_placed_later and ("label" in captured or "target" in captured):
        steps = (Step(WORKSPACE),)  # Bazel names no file for a load in WORKSPACE.
    if not (outside := [step for step in steps if step.owner.kind is not OwnerKind.BAZEL]):
        return None
    found = Mismatch(outside[-1])
    if "refusal" in captured:
        return _of_refusal(found, steps, suspicion)
    return _narrowed(found, steps, suspicion)


def _narrowed(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch | None:
    captured = suspicion.captured
    if label := captured.get("label") or captured.get("target"):
        return _of_label(found, label, captured.get("symbol", ""))
    if "tag" in captured:
        return replace(found, provider=steps[0].owner, lacked=f"tag {captured['tag']}")
    if "tag_attribute" in captured:
        return replace(found, lacked=f"tag attribute {captured['tag_attribute']}")
    if "parameter" in captured:
        is_attribute = "no such attribute" in suspicion.evidence
        return (_of_attribute if is_attribute else _of_call)(found, steps, suspicion)
    if "name" in captured and (named := _of_name(found, steps, suspicion)):
        return named
    return _of_crash(found, steps, suspicion)


def _is_cause(suspicion: Suspicion) -> bool:
    failure, target = suspicion.failure, suspicion.captured.get("target")
    is_plain_error = not suspicion.captured and re.match(r"Error(?: in \w+)?: ", suspicion.evidence)
    if failure.kind is Kind.PRINTED or (is_plain_error and not failure.traceback):
        return False
    if re.search("of module '[^']+' failed", suspicion.evidence) and any(".bzl" in line for line in failure.context):
        return False  # An earlier error has said why.
    # A package that failed to load lacks all its later targets.
    return not target or not any(line.startswith("ERROR") and target not in line for line in failure.context)


def _caller(steps: tuple[Step, ...]) -> Step | None:
    """The last step before those of the innermost owner."""
    others = [step for step in steps if step.owner != steps[-1].owner and step.owner.kind is not OwnerKind.BAZEL]
    return others[-1] if others else None


def _rule_set_of(rule: str) -> Owner | None:
    module = rule_sets.module_with_rule(rule)
    return Owner.of_module(module) if module else None


def _with_rule_set(steps: tuple[Step, ...], rule: str) -> tuple[Step, ...]:
    """A rule's implicit dependency is its author's, whoever declared the target."""
    rule_set = _rule_set_of(rule)
    if not rule_set or any(rule_set.module in step.owner.repo.name for step in steps[-1:]):
        return steps
    return (*steps, Step(rule_set))


def _of_label(found: Mismatch, text: str, symbol: str) -> Mismatch | None:
    if text.startswith("//external:"):
        return replace(found, lacked=text)
    if not (label := Label.parse(f"{text}:BUILD" if text.endswith("//") else text)):
        return None
    provider = Owner.of(label.repo) if text.startswith("@") else found.user.owner
    if provider.is_users or (provider.kind is OwnerKind.GENERATED and not label.name.endswith(".bzl")):
        return None  # Which targets an extension makes depends on what the user asks of it.
    path = text[text.find("//") :] if "//" in text else text
    if provider.kind is OwnerKind.BAZEL:
        path = f"@bazel_tools{path}"
    return replace(found, provider=provider, lacked=f"{symbol} in {path}" if symbol else path)


def _of_call(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch:
    """The innermost frame is that of the function which lacks the parameter, unless that is built in."""
    callee, parameter = steps[-1].owner, suspicion.captured["parameter"]
    if callee.kind is OwnerKind.BAZEL or _BUILT_IN_CALL.search(suspicion.evidence):
        return replace(found, provider=BAZEL, lacked=parameter, span=span_of(suspicion))
    caller = _caller(steps)
    return Mismatch(caller, callee, f"parameter {parameter}") if caller and not callee.is_users else found


def _of_attribute(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch:
    """A macro may only have passed the attribute on, so the outermost file counts."""
    user, rule = next(step for step in steps if step.owner.kind is not OwnerKind.BAZEL), suspicion.captured["function"]
    span, lacked = span_of(suspicion), f"attribute {suspicion.captured['parameter']} of {rule}"
    return Mismatch(user, _rule_set_of(rule) or (BAZEL if span else None), lacked, span)


def _of_name(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch | None:
    holder, name, span = holder_of(suspicion), suspicion.captured["name"], span_of(suspicion)
    if holder == "bazel_features":
        is_module = any(step.owner.module for step in steps) or found.user.owner.is_users
        provider = Owner.of_module(holder) if is_module else Owner.of(Repo(holder))
        return replace(found, provider=provider, lacked=f"field {name}")
    is_bazels = not holder or span or starlark_api.of_name(holder) or _BAZELS_TYPE.fullmatch(holder)
    return replace(found, provider=BAZEL, lacked=name, span=span) if is_bazels else None


def _of_refusal(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch | None:
    """A `fail()` mostly says what its caller did wrong. Only some are about versions."""
    reason, failure, caller = suspicion.captured["refusal"], suspicion.failure, _caller(steps)
    if failure.owner.kind is OwnerKind.BAZEL:
        return None
    if ABOUT_BAZEL.search(reason):
        return replace(found, provider=BAZEL)
    if ABOUT_ITSELF.search(reason):
        return found
    if not caller or caller.owner.is_users or failure.owner.is_users:
        return None
    if WITHDRAWN.search(reason):
        return Mismatch(caller, steps[-1].owner)
    # The user never called what failed, and so may not know it. A fetch mostly fails over the machine.
    is_relayed = found.user == steps[-1] and failure.phase is not Phase.FETCH
    return replace(found, giver=caller.owner) if is_relayed else None


def _of_crash(found: Mismatch, steps: tuple[Step, ...], suspicion: Suspicion) -> Mismatch | None:
    evidence, caller = suspicion.evidence, _caller(steps)
    # A published MODULE.bazel was valid for some Bazel.
    if _BEHIND_A_FLAG.search(evidence) or _MODULE_DIRECTIVE.search(evidence) or WITHDRAWN.search(evidence):
        return replace(found, provider=BAZEL)
    if _OF_THE_MACHINE.search(evidence) or found.user.owner.kind is OwnerKind.MACHINE:
        return None
    if suspicion.failure.traceback and suspicion.failure.owner.kind in (OwnerKind.WORKSPACE, OwnerKind.BAZEL):
        return None
    if caller and not caller.owner.is_users and SKYLIB_HELPER.search((steps[-1].location or Location("")).path):
        return Mismatch(caller)
    return None if caller and caller.owner.is_users and _BAD_ARGUMENT.search(evidence) else found


def of_cycle(failure: Failure) -> Mismatch | None:
    """Only a ring through two repositories, neither of them the user's."""
    owners = list(dict.fromkeys(Owner.of(label.repo) for label in Label.all_in(failure.text, after=IN_A_CYCLE)))
    owners.sort(key=lambda owner: owner.kind is OwnerKind.BAZEL)
    if len(owners) < 2 or any(owner.kind not in (OwnerKind.DEPENDENCY, OwnerKind.BAZEL) for owner in owners):
        return None
    return Mismatch(Step(owners[0]), owners[1])


def of_compile(suspicion: Suspicion, root: str) -> Mismatch | None:
    """Only where the file is a dependency's and so is the target: the user's own code may misuse a header."""
    captured = suspicion.captured
    if "source" not in captured or suspicion.failure.owner.is_users:
        return None
    location = Location(captured["source"], int(captured["line"]))
    return Mismatch(Step(owner_of_path(location.path, root), location))
