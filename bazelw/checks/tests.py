"""Checks for remedies/tests. A test may print anything, so each one looks for Bazel's part in the failure."""

from __future__ import annotations

import os
import re
import shlex
import shutil
from collections.abc import Callable, Sequence
from functools import wraps

from bazelw.bazel import flags, query
from bazelw.bazel.invocation import TESTING, Argument, Invocation, read_arguments
from bazelw.bazel.query import Rule
from bazelw.catalogue.matching import Suspicion
from bazelw.checks import runfiles
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Check, SavedLog, Source, location_of, once
from bazelw.model.change import Fix, Level
from bazelw.model.diagnosis import Note
from bazelw.model.failure import Kind, Location
from bazelw.model.label import Label
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace.edit.draft import Draft
from bazelw.workspace.edit.layout import NoEditError
from bazelw.workspace.plans import rules

_LIKELY = {"probably": "probably "}
_TIMEOUTS = {"short": 60, "moderate": 300, "long": 900, "eternal": 3600}
_SET_BY_RUN = ("BUILD_WORKSPACE_DIRECTORY", "BUILD_WORKING_DIRECTORY")
_UNSANDBOXED_TAGS = {"local", "no-sandbox"}


def _of_a_test(check: Callable[[Suspicion, Source, Label], Finding | None]) -> Check:
    """In a saved log any text may raise the suspicion, but only a test's own output counts."""

    @wraps(check)
    def checking(suspicion: Suspicion, source: Source) -> Finding | None:
        failure = suspicion.failure
        return check(suspicion, source, failure.target) if failure.kind is Kind.TEST and failure.target else None

    return checking


@once
def _rule(build: Build, test: Label) -> Rule | None:
    return next(iter(query.rules(build.client, [test])), None)


def _place(build: Build, test: Label) -> Location | None:
    return build.tree.declaration(test)


@_of_a_test
def data_missing(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        paths = runfiles.unopened(suspicion.failure)
        return Finding(facts={"files": listing(paths), **_LIKELY}) if paths else None
    lacking = [wanted for wanted in runfiles.wanted_by(source, suspicion.failure) if not wanted.is_in_runfiles]
    labels = list(filter(None, (runfiles.label_of(source, wanted.path) for wanted in lacking)))
    if not labels:
        return None
    entries = [_data_entry(source, label, test) for label in labels]
    place = _place(source, test)
    advice = [f"Add to the test's rule{f' in {source.shown(place)}' if place else ''}:"]
    advice += [f"| data = {' + '.join(entries)},".replace('"] + ["', '", "')]
    advice += [
        f'The package //{label.package} must have exports_files(["{label.name}"]).'
        for label in labels
        if label.package != test.package and not source.tree.declares(label)
    ]
    notes = [
        Note("left", f"the test starts in the root, so it must open {wanted.path}, not {wanted.opened}")
        for wanted in lacking
        if wanted.is_misspelled
    ]
    return Finding(
        facts={"files": listing(wanted.path for wanted in lacking)},
        advice=advice,
        notes=notes,
        fix=_adding_data(source, test, labels),
        location=place,
        subject=str(test),
    )


def _is_folder(build: Build, label: Label) -> bool:
    return os.path.isdir(os.path.join(build.root, label.package, label.name))


def _spelling(build: Build, label: Label, test: Label) -> str:
    if label.package != test.package:
        return str(label)
    return f":{label.name}" if build.tree.declares(label) else label.name


def _data_entry(build: Build, label: Label, test: Label) -> str:
    if _is_folder(build, label) and label.package == test.package:
        return f'glob(["{label.name}/**"])'
    return f'["{_spelling(build, label, test)}"]'


def _adding_data(build: Build, test: Label, labels: Sequence[Label]) -> Fix | None:
    """Only within the test's package: what another package exports is that package's decision."""
    if any(label.package != test.package or _is_folder(build, label) for label in labels):
        return None
    rule, place, draft = _rule(build, test), _place(build, test), Draft(build.root)
    if not rule or not place:
        return None
    entries = [_spelling(build, label, test) for label in labels]
    try:
        for entry in entries:
            rules.add_to_rule(draft, place.path, test.name, rule.kind, "data", entry)
    except NoEditError:
        return None
    summary = f"with {listing(entries)} in the data of {test}"
    return Fix(tuple(draft.edits), summary, Level.SAFE_EDIT) if draft.edits else None


@_of_a_test
def path_from_package(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        return None
    for wanted in runfiles.wanted_by(source, suspicion.failure):
        if wanted.is_in_runfiles and wanted.is_misspelled:
            return Finding(facts={"opened": wanted.opened, "path": wanted.path}, location=_place(source, test))
    return None


@_of_a_test
def home_is_empty(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    name = suspicion.captured["name"]
    if isinstance(source, SavedLog):
        return Finding(facts=_LIKELY) if name.startswith(".") else None
    if ".." in name.split("/") or not files.exists(os.path.expanduser(f"~/{name}")):
        return None
    return Finding(location=_place(source, test))


@_of_a_test
def sandbox_is_read_only(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    path = suspicion.captured["path"]
    is_runfile = not path.startswith("/") or ".runfiles/" in path
    advice = (
        ["Copy it to $TEST_TMPDIR, and change the copy: a test's data are links to your sources."] if is_runfile else []
    )
    folder = os.path.dirname(path)
    if isinstance(source, SavedLog):
        return Finding(facts={"folder": folder, **_LIKELY}, advice=advice)
    while not is_runfile and not files.exists(folder):
        folder = os.path.dirname(folder)
    rule = _rule(source, test)
    if source.runs_remotely or (rule and _UNSANDBOXED_TAGS & set(rule.strings("tags"))):
        return None
    if not is_runfile and not os.access(folder, os.W_OK):
        return None  # It would fail without the sandbox too.
    return Finding(facts={"folder": folder}, advice=advice, location=_place(source, test))


@_of_a_test
def network_is_blocked(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    if isinstance(source, SavedLog):
        typed = source.invocation.flags if source.invocation else []
        is_likely = "unreachable" in suspicion.evidence.lower() or any("allow_network" in flag.name for flag in typed)
        return Finding(facts=_LIKELY) if is_likely else None
    rule = _rule(source, test)
    tags = set(rule.strings("tags")) if rule else set()
    if not rule or tags & _UNSANDBOXED_TAGS:
        return None
    if "block-network" in tags:
        advice = ["Give the test what it fetches as data, or take the tag off."]
        return Finding([f"{source.shown(rule.location)} tags it block-network"], advice=advice, location=rule.location)
    if "requires-network" in tags or source.options.is_on("sandbox_default_allow_network", default=True):
        return None
    option = source.options.named("sandbox_default_allow_network", "nosandbox_default_allow_network")[-1]
    return Finding([f"{source.origin(option)} has {option.argument}"], location=rule.location)


@_of_a_test
def variable_not_passed(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    name = suspicion.captured["name"]
    if name in _SET_BY_RUN:
        advice = ["Only `bazel run` sets it. A test gets the workspace's files through its data."]
        return Finding(advice=advice)
    if isinstance(source, SavedLog):
        is_of_environment = re.search(r"(?i)environ|getenv|env var", suspicion.failure.text)
        return Finding(facts=_LIKELY) if is_of_environment else None
    if not os.environ.get(name) or _passes(source, name):
        return None
    return Finding([f"{name} is set in your shell"], location=_place(source, test))


def _passes(build: Build, name: str) -> bool:
    return any(value.partition("=")[0] == name for value in build.options.values("test_env"))


@_of_a_test
def program_not_on_path(suspicion: Suspicion, source: Source, test: Label) -> Finding | None:
    found = shutil.which(suspicion.captured["program"])
    if isinstance(source, SavedLog) or not found or source.runs_remotely or "PATH" in source.options.values("test_env"):
        return None
    if os.path.dirname(found) in ("/bin", "/usr/bin"):
        return None  # Bazel's own PATH has those, so the test has changed it.
    return Finding([f"you have it as {found}"], location=_place(source, test))


def timed_out(suspicion: Suspicion, source: Source) -> Finding | None:
    failure = suspicion.failure
    if isinstance(source, SavedLog):
        return Finding(facts={"target": suspicion.captured.get("target") or str(failure.target or "a test")})
    if failure.kind is not Kind.TEST or not failure.header.startswith("TIMEOUT") or not failure.target:
        return None
    if limits := source.options.named("test_timeout"):
        advice = ["If it is only slow, raise that. If it hangs, --test_output=streamed shows where."]
        checked = f"{source.origin(limits[-1])} has {limits[-1].argument}"
        return Finding([checked], advice=advice, location=location_of(limits[-1]))
    rule = _rule(source, failure.target)
    attribute = rule.element.find("string[@name='timeout']") if rule else None
    size = rule.element.find("string[@name='size']") if rule else None
    return _longer_timeout(
        source, rule, *(item.get("value", "") if item is not None else "" for item in (attribute, size))
    )


def _longer_timeout(build: Build, rule: Rule | None, timeout: str, size: str) -> Finding:
    names = list(_TIMEOUTS)
    timeout = timeout or dict(zip(("small", "medium", "large", "enormous"), names, strict=True)).get(
        size or "medium", ""
    )
    if not rule or timeout not in names[:-1]:
        return Finding()
    longer = names[names.index(timeout) + 1]
    advice = [
        f"If it hangs, --test_output=streamed shows where. If it is only slow, allow it {_TIMEOUTS[longer]} s:",
        f'| timeout = "{longer}",',
    ]
    checked = f"{build.shown(rule.location)} gives it the timeout {timeout}, which is {_TIMEOUTS[timeout]} s"
    return Finding([checked], advice=advice, location=rule.location)


def arguments_after_dashes(suspicion: Suspicion, source: Source) -> Finding | None:
    typed = source.typed if isinstance(source, Build) else source.invocation
    if not typed:
        return None
    rest = typed.tail[1:]
    first = next((index for index, word in enumerate(rest) if not _is_pattern(word, typed)), len(rest))
    patterns, strays = rest[:first], rest[first:]
    names = [word.lstrip("-").partition("=")[0] for word in strays]
    if not any(name and re.search(rf"['/:-]{re.escape(name)}['=/:]", suspicion.failure.text) for name in names):
        return None
    if (words := _as_flags(strays, typed)) is None:
        return None
    mended = Invocation(typed.startup, typed.command, [*typed.args[: -len(typed.tail)], *words])
    argv = [*mended.argv, *(["--", *patterns] if patterns else [])]
    return Finding(facts={"command": typed.command or "", "words": shlex.join(strays), "mended": shlex.join(argv)})


def _is_pattern(word: str, typed: Invocation) -> bool:
    """A bare word can only be a target where none stands before the dashes."""
    if word.startswith("--"):
        return False
    has_target = any(not argument.name for argument in typed.arguments)
    looks_like_label = re.match(r"-?(?:@|//|:|[\w./-]*(?::\w|\.\.\.$))", word) is not None
    return looks_like_label or not (has_target or word.startswith("-"))


def _as_flags(strays: Sequence[str], typed: Invocation) -> list[str] | None:
    """Bazel's own flags only stand on the wrong side. The rest is for a test, if there is one."""
    if all(map(_is_bazels, read_arguments(strays))):
        return list(strays)
    return [f"--test_arg={word}" for word in strays] if typed.command in TESTING else None


def _is_bazels(argument: Argument) -> bool:
    flag = flags.look_up(argument.name) if argument.words[0].startswith("--") else None
    return bool(flag and "test" in flag.commands and "_" in flag.name) or argument.name == "config"
