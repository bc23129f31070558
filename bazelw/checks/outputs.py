"""Checks for remedies/outputs."""

from __future__ import annotations

import os
import re

from bazelw.bazel import query
from bazelw.bazel.query import Rule
from bazelw.checks import leftovers, runfiles
from bazelw.checks.finding import Finding
from bazelw.checks.planning import adding_to
from bazelw.checks.source import Build, Source, location_of, needs_build
from bazelw.checks.targets import graph
from bazelw.model.change import Fix
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Failure
from bazelw.model.label import Label
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace import git

_LOCK_FREE = "experimental_local_lockfree_output"
_DECLARED_IN = {"copts": "additional_compiler_inputs", "linkopts": "additional_linker_inputs"}
_NAMES_ALL_SOURCES = re.compile(r"\$<|\$\(SRCS\)")
_NAMES_AN_OUTPUT = re.compile(r"\$@|\$\((?:@D?|OUTS|RULEDIR|BINDIR|GENDIR|location|execpath)")


def output_not_created(suspicion: Suspicion, source: Source) -> Finding | None:
    if finding := _lost_by_a_flag(source):
        return finding
    if not isinstance(source, Build):
        return Finding()
    output, failure = suspicion.captured["output"], suspicion.failure
    is_genrule = "by genrule" in failure.header
    full_path = "$@, or $(location NAME) for one of several `outs`" if is_genrule else "the output's `path`"
    if written := leftovers.written_instead(source, output):
        if written[0].startswith("bazel-out/"):
            names = listing(map(leftovers.as_declared, written))
            advice = f"Declare the name that it writes, or tell it where to write: {full_path}."
            return Finding(notes=[Note("wrote", names)], advice=[advice])
        note = Note("wrote", f"{listing(written)} in its working folder, which Bazel throws away")
        return Finding(notes=[note], advice=[f"Outputs lie under bazel-out. Write to {full_path}."])
    rule = _genrule(source, failure) if is_genrule else None
    if rule and (command := rule.string("cmd")) and not _NAMES_AN_OUTPUT.search(command):
        checked = f"the cmd of {rule.label} never names an output"
        return Finding([checked], advice=[f"Outputs lie under bazel-out. Write to {full_path}."])
    return Finding()


def snippet_for(attribute: str, label: str) -> list[str]:
    """How a genrule uses a file or a program."""
    return [f'| {attribute} = ["{label}"],', f'| cmd = "... $(location {label}) ...",']


def _lost_by_a_flag(source: Source) -> Finding | None:
    advice = [f"Build without --{_LOCK_FREE}: it is experimental, and known to lose outputs."]
    if not isinstance(source, Build):
        typed = source.invocation.flags if source.invocation else []
        return Finding(advice=advice) if any(flag.name == _LOCK_FREE for flag in typed) else None
    if not source.options.is_on(_LOCK_FREE):
        return None
    option = source.options.named(_LOCK_FREE)[-1]
    return Finding([f"{source.origin(option)} has {option.argument}"], advice=advice, location=location_of(option))


def _genrule(build: Build, failure: Failure) -> Rule | None:
    return next((rule for rule in graph.failed_rules(build, failure) if rule.kind == "genrule"), None)


@needs_build
def input_undeclared(suspicion: Suspicion, build: Build) -> Finding | None:
    failure, target = suspicion.failure, suspicion.failure.target
    if not target or not target.repo.is_main:
        return None
    for name in runfiles.unopened(failure):
        paths = (name, os.path.join(target.package, name))
        path = next((path for path in paths if not path.startswith("..") and files.is_file(f"{build.root}/{path}")), "")
        label = runfiles.label_of(build, path) if path else None
        if not label or not (rule := next(iter(query.rules(build.client, [target])), None)):
            continue
        spelled = label.name if label.package == target.package else str(label)
        attribute = "tools" if files.is_program(f"{build.root}/{path}") else "srcs"
        snippet, fix = snippet_for(attribute, spelled), None
        if label not in rule.inputs:
            if path == name and label.package == target.package and not git.ignores(build.root, path):
                fix = _adding_input(build, rule, attribute, spelled)
            advice = [f"A genrule sees only the files that it names. In {build.shown(rule.location)}:", *snippet]
        elif path != name:
            advice = ["Its cmd starts in the root, not in the package. Let Bazel give the path:", snippet[-1]]
        else:
            continue
        return Finding(facts={"file": path}, advice=advice, fix=fix, location=rule.location)
    return None


@needs_build
def location_undeclared(suspicion: Suspicion, build: Build) -> Finding | None:
    target, label = (Label.parse(suspicion.captured[name]) for name in ("target", "label"))
    if not target or not label or not target.repo.is_main:
        return None
    rule = next(iter(query.rules(build.client, [target])), None)
    path = os.path.join(build.root, label.package, label.name)
    named = query.rules(build.client, [label]) if not files.is_file(path) else []
    if not rule or not label.repo.is_main or not (named or files.is_file(path)):
        return Finding()
    attribute = _DECLARED_IN.get(suspicion.captured["attribute"], "data")
    if rule.kind == "genrule":
        attribute = "tools" if files.is_program(path) or any(other.is_program for other in named) else "srcs"
    spelled = str(label)
    if label.package == target.package:
        spelled = f":{label.name}" if named else label.name
    advice = [f'Add "{spelled}" to its {attribute}, in {build.shown(rule.location)}.']
    return Finding(advice=advice, fix=_adding_input(build, rule, attribute, spelled), location=rule.location)


def _adding_input(build: Build, rule: Rule, attribute: str, entry: str) -> Fix | None:
    if attribute == "srcs" and _NAMES_ALL_SOURCES.search(rule.string("cmd")):
        return None  # One more source would change what the command does with them all.
    return adding_to(build, rule, attribute, [entry])
