"""Whether a failure could be the fault of remembered flags. Only a slow build without them can prove it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from bazelw.bazel.invocation import Argument, Invocation, read_arguments
from bazelw.model.failure import Failure, Kind, Phase
from bazelw.model.finding import InconclusiveError
from bazelw.probes.build import Build
from bazelw.probes.compiler import trials
from bazelw.state.store import Remembered

_JVM_FAILED = (33, 36, 37)
_COMPILER_FLAGS = ("copt", "cxxopt", "conlyopt")


def may_be_to_blame(entries: Sequence[Remembered], build: Build) -> bool:
    """False as soon as one error would be there without them, since bare Bazel then fails too."""
    flags = [flag for entry in entries for flag in _expanded(entry, build) if flag.name != "jobs"]
    if build.exit_code not in _JVM_FAILED:
        flags = [flag for flag in flags if not (flag.value or "").startswith("-Xmx")]
    errors = [failure for failure in build.failures if failure.phase]
    return bool(flags) and all(_could_cause(flags, failure, build) for failure in errors[:3])


def _expanded(entry: Remembered, build: Build) -> list[Argument]:
    rc, command = build.client.rc, build.invocation.command
    in_force_anyway = {id(option) for option in rc.in_force(Invocation((), command, ()))}
    options = rc.in_force(Invocation((), command, entry.flags))
    flags = [option.argument for option in options if id(option) not in in_force_anyway]
    spelled_out = [flag for flag in flags if flag.name != "config" or flag.value not in rc.configs(command)]
    return [*read_arguments(entry.startup), *spelled_out]


def _could_cause(flags: Sequence[Argument], failure: Failure, build: Build) -> bool:
    reaching = [flag for flag in flags if _reaches(flag, failure)]
    if failure.kind is Kind.COMPILE and reaching and all(_plain_name(flag) in _COMPILER_FLAGS for flag in reaching):
        return not _fails_without(reaching, failure, build)
    return bool(reaching)


def _plain_name(flag: Argument) -> str:
    return flag.name.removeprefix("host_")


def _reaches(flag: Argument, failure: Failure) -> bool:
    name = _plain_name(flag)
    if name == "linkopt" and (flag.value or "").startswith(("-l", "-pthread")):
        return failure.kind is Kind.LINK and not failure.symbols  # One more library takes no symbol away.
    if name == "linkopt":
        return failure.kind in (Kind.LINK, Kind.ACTION)
    if name in _COMPILER_FLAGS:
        return failure.phase is Phase.EXECUTION
    return name != "define" or failure.phase in (Phase.ANALYSIS, Phase.EXECUTION)


def _fails_without(flags: Sequence[Argument], failure: Failure, build: Build) -> bool:
    """Compiles the one file again. That counts only if a trial with the flags gives the error that Bazel showed."""
    if not re.match(r"\S+:\d+:", failure.cause):
        return False
    try:
        action = trials.failed_action(build, failure)
        args = list(reversed(action.args))
        for flag in flags:
            if flag.value in args:
                args.remove(flag.value)
        return not trials.Recompile(action, failure.cause).with_arguments(args[::-1]).ok
    except InconclusiveError:
        return False
