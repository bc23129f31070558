"""Carries out the changes of a fix: those to the command line, and the steps before a retry."""

from __future__ import annotations

import os
import shutil
import time
import uuid
from collections.abc import Sequence

from bazelw.bazel import records
from bazelw.bazel.client import Client
from bazelw.bazel.invocation import Invocation
from bazelw.model.change import DeleteFolder, Fix, RunBazel, Wait
from bazelw.system import progress

_BAZEL_SECONDS = 600
_READ_BY_BUILD = ("always", "common", "build")


class StepFailedError(Exception):
    pass


def corrected(typed: Invocation, fixes: Sequence[Fix]) -> Invocation:
    """Each replacement is of the whole command line, so the last has them all."""
    replacements = [fix.replacement for fix in fixes if fix.replacement]
    return Invocation.parse(replacements[-1].after) if replacements else typed


def with_flags(invocation: Invocation, fixes: Sequence[Fix]) -> Invocation:
    for fix in fixes:
        invocation = invocation.with_startup(fix.startup).adding(fix.flags)
    return invocation


def with_own_id(client: Client) -> Invocation:
    """A build event service would take two builds with one id for the same."""
    if not client.options.last("invocation_id"):
        return client.invocation
    return client.invocation.adding([f"--invocation_id={uuid.uuid4()}"])


def only_building(client: Client) -> Invocation:
    """A `build` of what the command builds, with the same options."""
    given = client.invocation
    files = [str(option.argument) for option in client.options.named("target_pattern_file")][-1:]
    # Those that an rc file gives to `build` are there anyway.
    in_rc = [option for option in client.options.named("") if option.path and option.section not in _READ_BY_BUILD]
    targets = [*(str(option.argument) for option in in_rc), *given.targets]
    return Invocation(given.startup, "build", [*client.flags_for("build"), *files, "--", *targets])


def take_steps(fix: Fix, client: Client) -> None:
    for change in fix.changes:
        if isinstance(change, Wait):
            time.sleep(change.seconds)
        elif isinstance(change, RunBazel):
            _run_bazel(change, client)
        elif isinstance(change, DeleteFolder):
            _delete(change)


def _run_bazel(change: RunBazel, client: Client) -> None:
    with progress.shown(f"running bazel {change.arguments[0]}"), client.lock_file_kept():
        result = client.run(*change.arguments, seconds=_BAZEL_SECONDS)
    if not result.ok:
        raise StepFailedError(f"bazel {change.arguments[0]}: {records.reason_in(result)}")


def _delete(change: DeleteFolder) -> None:
    try:
        if os.lstat(change.path).st_ino != change.inode:  # Time has passed at the prompt.
            raise StepFailedError(f"{change.path} is no longer the folder that was checked")
        shutil.rmtree(change.path)
    except OSError as error:
        raise StepFailedError(f"{error.filename or change.path}: {error.strerror or error}") from None
