"""Where a dependency failed, and the last line of the user's that led there."""

from __future__ import annotations

import os
import re

from bazelw.bazel import workspace
from bazelw.checks.modules import party, trail
from bazelw.checks.modules.dispute import Dispute
from bazelw.checks.modules.trail import Place
from bazelw.checks.source import Build, Source
from bazelw.model.failure import Failure, Location, with_consequences
from bazelw.model.label import MAIN, Label
from bazelw.model.owner import Owner
from bazelw.parse.ownership import owner_of_path, path_in_repository
from bazelw.system import files
from bazelw.workspace import starlark, tree

_OWN_PACKAGE = re.compile(r"error loading package '([^'@]*)'")
_MAY_HOLD_A_BUILD_FILE = re.compile(r"BUILD.|.BUILD|WORKSPACE|\.bazel$|\.bzl$")
_ERRORS_READ = 3


def describe(dispute: Dispute, own_line: Location | None, failure: Failure, source: Source) -> str:
    own = shown(own_line, source)
    if own and failure.target and failure.target.repo.is_main:
        own = f"{failure.target} ({own})"
    return ", ".join(filter(None, [shown(dispute.user.location, source), own and f"reached from {own}"]))


def shown(location: Location | None, source: Source) -> str:
    """A dependency's file goes without the output base, where nobody should edit it."""
    if not location:
        return ""
    if isinstance(source, Build) and owner_of_path(location.path, source.root).is_users:
        return source.shown(location)
    return path_in_repository(location.path) + (f":{location.line}" if location.line else "")


def is_top_build_file(location: Location | None) -> bool:
    return bool(location and path_in_repository(location.path) in workspace.BUILD_FILES)


def is_given_by_workspace(location: Location | None, build: Build) -> bool:
    """Whether a repository's BUILD file is the user's own, through `build_file` or `build_file_content`."""
    text = files.read_text(location.path).strip() if location else ""
    own = [path for path in build.tree.paths if _MAY_HOLD_A_BUILD_FILE.search(os.path.basename(path))]
    return bool(text) and any(tree.texts(own, holding=text, seconds=1))


def last_own_line(dispute: Dispute, failure: Failure, source: Source) -> Location | None:
    """An error in loading names the way to it only in the errors that follow."""
    if (found := _last_own(dispute.trail)) or not isinstance(source, Build):
        return found
    errors = [each for each in with_consequences(source.failures) if each.kind.is_error]
    start = errors.index(failure) if failure in errors else len(errors)
    for later in errors[start : start + _ERRORS_READ]:
        places = (*trail.leading_to(later.header.strip(), later, source.root), *dispute.trail)
        outermost = next(place.owner for place in places if not place.owner.is_users)
        package = _OWN_PACKAGE.search(later.header)
        if found := _last_own(places) or (package and _load_of(outermost, package[1], source)):
            return found
    return None


def _last_own(places: tuple[Place, ...]) -> Location | None:
    return next((place.location for place in reversed(places) if place.owner.is_users and place.location), None)


def _load_of(owner: Owner, package: str, build: Build) -> Location | None:
    path = workspace.build_file(build.root, package)
    file = starlark.read(path) if path else None
    wanted = party.party_of(owner, build).name
    for load in file.loads if file else ():
        label = Label.parse(load.label)
        if path and label and party.party_of(Owner.of(label.repo), build, Owner.of(MAIN)).name == wanted:
            return Location(path, load.node.lineno)
    return None
