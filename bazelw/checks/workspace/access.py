"""A target that is hidden from the rule that uses it."""

from __future__ import annotations

import os
import re

from bazelw.bazel import query, workspace
from bazelw.bazel.query import Rule
from bazelw.checks.finding import Finding
from bazelw.checks.planning import Plan, planned
from bazelw.checks.source import Build, Source
from bazelw.checks.targets import owners
from bazelw.model.change import Level
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.workspace.plans import rules

_PAIR = re.compile(
    r"(?:alias '([^'\s]+)' referring to target '[^']*'|'([^'\s]+)') is not visible from\s[^']{0,80}'([^'\s]+)'"
)
_REFERRER = re.compile(r"referenced by '([^'\s]+)'")


def visibility(suspicion: Suspicion, source: Source) -> Finding | None:
    failure = suspicion.failure
    pair = _PAIR.search(failure.text)
    hidden, user = (Label.parse(pair[1] or pair[2]), Label.parse(pair[3])) if pair else (None, None)
    if not hidden or not user:
        return Finding()
    return _finding(source, hidden, user, is_file="exports_files" in failure.text)


def file_not_exported(suspicion: Suspicion, source: Source) -> Finding | None:
    hidden, referrer = Label.parse(suspicion.captured["label"]), _REFERRER.search(suspicion.failure.text)
    user = Label.parse(referrer[1]) if referrer else None
    return _finding(source, hidden, user, is_file=True) if hidden and user else None


def _finding(source: Source, hidden: Label, user: Label, is_file: bool) -> Finding:
    facts = {"hidden": str(hidden), "user": str(user)}
    entry = Label(user.package, "__pkg__", user.repo).spelled_in(hidden.repo)
    build_file = "its BUILD file" if not hidden.repo.is_main else f"the BUILD file of //{hidden.package}"
    if not hidden.repo.is_main and not hidden.repo.may_be(user.repo):
        advice = _cure(hidden, entry, is_file, _checkout_of(source, hidden) or build_file)
        other_way = f"If @{hidden.repo.apparent_name} is not yours to change, use a public target, or another version."
        return Finding(facts=facts, advice=[*advice, other_way])
    if not isinstance(source, Build) or not hidden.repo.is_main:
        return Finding(facts=facts, advice=_cure(hidden, entry, is_file, build_file))
    neighbours = owners.neighbours(source, hidden)
    maker = next((rule for rule in neighbours if hidden in (rule.label, *rule.outputs)), None)
    is_file = not maker and files.exists(os.path.join(source.root, hidden.package, hidden.name))
    location = maker.location if maker else source.tree.declaration(hidden)
    plan = Plan()
    # The entry is spelled as Bazel says that the workspace knows the rule's repository.
    if location and (maker or is_file) and (rule := _using(source, user, hidden)):
        entry = str(Label(rule.label.package, "__pkg__", rule.label.repo))
        name, show = (maker.label.name, rules.show_rule) if maker else (hidden.name, rules.show_file)
        plan = planned(source, lambda draft: show(draft, location.path, name, entry))
    advice = _cure(maker.label if maker else hidden, entry, is_file, source.shown(location) if location else build_file)
    fix = plan.fix(f"with {hidden} visible to {entry}", Level.UNSAFE_EDIT)
    return Finding(facts=facts, advice=advice, notes=plan.notes, fix=fix)


def _checkout_of(source: Source, label: Label) -> str:
    """Its BUILD file, if the repository is a folder of the user's and not a download."""
    if not isinstance(source, Build) or not source.output_base:
        return ""
    external = os.path.realpath(f"{source.output_base.path}/external")
    folder = os.path.join(external, label.repo.name)
    path = workspace.build_file(folder, label.package) if os.path.islink(folder) else None
    # A link may also lead into Bazel's cache of downloads.
    return source.shown(os.path.realpath(path)) if path and "/cache/repos/" not in os.path.realpath(path) else ""


def _using(build: Build, user: Label, hidden: Label) -> Rule | None:
    """None for an implicit dependency, which must be visible to the package that defines the rule."""
    return next((rule for rule in query.rules(build.client, [user]) if hidden in rule.inputs), None)


def _cure(hidden: Label, entry: str, is_file: bool, place: str) -> list[str]:
    if is_file:
        return [f"Export the file in {place}:", f'| exports_files(["{hidden.name}"], visibility = ["{entry}"])']
    return [f'Add "{entry}" to the visibility of {hidden.name} ({place}).']
