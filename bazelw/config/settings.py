"""The settings in force: the variables, over the workspace's file, over the user's.

A bad key is reported and skipped, and the rest still holds. Where the mistake may have been meant to hold bazelw
back, it does less.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any

import msgspec
import tomli
import webencodings

from bazelw.catalogue import builtin, team
from bazelw.catalogue.standalone import SETUP_CHANGED
from bazelw.config import location
from bazelw.config.options import OwnOptions
from bazelw.model.mode import Mode, Permission
from bazelw.model.remedy import Remedy
from bazelw.project import git
from bazelw.system import environ, log, schema
from bazelw.system.schema import FormatError
from bazelw.system.words import unknown

VERSION = 1
BISECT = "git bisect"
# There the failure is the answer. `strict` would retry without the yes that `ask` wants.
_UNDER_BISECT = {Mode.AUTO: Mode.STRICT, Mode.FIX: Mode.STRICT, Mode.ASK: Mode.EXPLAIN}


class _DefaultTargets(msgspec.Struct, forbid_unknown_fields=True):
    build: tuple[str, ...] | None = None
    test: tuple[str, ...] | None = None


class _File(msgspec.Struct, forbid_unknown_fields=True):
    version: int = VERSION
    mode: Mode | None = None
    max_attempts: Annotated[int, msgspec.Meta(ge=1, le=20)] | None = None
    remember: bool | None = None
    default_targets: _DefaultTargets | None = None
    remedy: list[Any] = []
    remedies: dict[str, Any] = {}


@dataclass
class Settings:
    """`sources` says where each key was set."""

    mode: Mode = Mode.AUTO
    max_attempts: int = 4
    remember: bool = field(default_factory=lambda: not environ.in_ci())
    default_targets: dict[str, tuple[str, ...]] = field(default_factory=dict)
    permissions: dict[str, Permission] = field(default_factory=dict)
    own_remedies: dict[str, Remedy] = field(default_factory=dict)
    sources: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)

    def remedies(self) -> list[Remedy]:
        """A team's own come first, since they know best. One with an id of the catalogue takes that remedy's place."""
        others = [remedy for remedy in builtin.load() if remedy.id not in self.own_remedies]
        return [*self.own_remedies.values(), *others]


@functools.cache
def in_force(root: str | None) -> Settings:
    """Reads them at the first call, and then warns of what is wrong with them."""
    settings = load(root)
    for problem in settings.problems:
        log.warn(problem)
    return settings


def with_options(settings: Settings, options: OwnOptions) -> Settings:
    """An option beats the mode, except that strict still fails a build that needed a fix."""
    if options.diff:
        return dataclasses.replace(settings, mode=Mode.EXPLAIN)
    if options.fix and settings.sources.get("mode") == BISECT:
        return dataclasses.replace(settings, mode=Mode.STRICT)
    if options.fix and settings.mode is not Mode.STRICT:
        return dataclasses.replace(settings, mode=Mode.FIX)
    return settings


def load(root: str | None) -> Settings:
    settings, is_in_doubt = Settings(), False
    for path in location.paths(root):
        is_in_doubt |= not _read_file(settings, path)
    if is_in_doubt and settings.mode is not Mode.OFF:
        settings.mode = Mode.EXPLAIN
    if mode := location.mode_variable():
        settings.sources["mode"] = "BAZELW_MODE"
        try:
            settings.mode = schema.convert(mode, Mode)
        except FormatError as error:
            settings.mode = Mode.EXPLAIN
            settings.problems.append(_holding_back(f"BAZELW_MODE: {error}"))
    if settings.mode in _UNDER_BISECT and root and git.is_bisecting(root):
        settings.mode, settings.sources["mode"] = _UNDER_BISECT[settings.mode], BISECT
    return settings


def _read_file(settings: Settings, path: str) -> bool:
    """False if the mode that the file was meant to set is unknown."""
    try:
        table = _parse(Path(path).read_bytes())
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        settings.problems.append(_holding_back(f"{path} is ignored: {cause}"))
        return False
    is_mode_known = True
    # [remedies] comes last, since it may name one of the file's own.
    for key in sorted(table, key=lambda key: key == "remedies"):
        try:
            _read_key(settings, path, key, table[key])
            settings.sources[key] = path
        except FormatError as error:
            is_about_mode = _may_hold_back(key, table[key])
            settings.problems.append(_holding_back(f"{path}: {error}") if is_about_mode else f"{path}: {error}")
            is_mode_known &= not is_about_mode
    return is_mode_known


def _holding_back(problem: str) -> str:
    return f"{problem}{'' if problem.endswith('?') else '.'} Until that is corrected, bazelw changes nothing"


def _parse(data: bytes) -> dict[str, Any]:
    text = webencodings.decode(data, "utf-8", errors="strict")[0].replace("\r\n", "\n")
    try:
        table = tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        # An editor does not show a no-break space or a lone carriage return.
        hidden = [character for character in text if not character.isprintable() and character not in "\t\n"]
        raise FormatError(f"{error}; the file has the invisible {hidden[0]!a}" if hidden else str(error)) from None
    if (version := schema.convert({"version": table.get("version", VERSION)}, _File).version) != VERSION:
        raise FormatError(f"it has version {version}, and this bazelw reads {VERSION}")
    return table


def _may_hold_back(key: str, value: object) -> bool:
    """Whether a refused line may have been meant to make bazelw do less, as `mode = "strcit"` and `mdoe = "strict"`."""
    name = str(value).strip().lower()
    if key.lower() == "mode":
        return name != Mode.FIX.value
    return name in [mode.value for mode in (Mode.ASK, Mode.STRICT, Mode.EXPLAIN, Mode.OFF)]


def _read_key(settings: Settings, path: str, key: str, value: object) -> None:
    if key == "default_targets" and not isinstance(value, dict):
        value = {"build": value, "test": value}
    if key == "remedy" and not isinstance(value, list):
        raise FormatError("remedy: write each one under [[remedy]], with two brackets")
    given = schema.convert({key: value}, _File)
    if given.mode is Mode.FIX and path != location.user_file():
        raise FormatError("mode: a workspace cannot consent to edits; use bazelw --fix, or your own config file")
    settings.mode = given.mode or settings.mode
    settings.max_attempts = given.max_attempts or settings.max_attempts
    if given.remember is not None:
        settings.remember = given.remember
    if given.default_targets:
        settings.default_targets |= _targets_by_command(given.default_targets)
    for number, table in enumerate(given.remedy, 1):
        with _reporting(settings, path, f"remedy {number}"):
            remedy = team.parse(table, source=path)
            settings.own_remedies[remedy.id] = remedy
    for remedy_id, permission in given.remedies.items():
        with _reporting(settings, path, f"remedies.{remedy_id}"):
            _set_permission(settings, remedy_id, permission, is_users_own=path == location.user_file())


@contextmanager
def _reporting(settings: Settings, path: str, key: str) -> Iterator[None]:
    try:
        yield
        settings.sources[key] = path
    except FormatError as error:
        settings.problems.append(f"{path}: {key}: {error}")


def _targets_by_command(given: _DefaultTargets) -> dict[str, tuple[str, ...]]:
    by_command = {}
    for command, targets in msgspec.structs.asdict(given).items():
        if targets is not None:
            by_command[command] = tuple(target.strip() for target in targets)
            if any(target[:1] in ("", "-") for target in by_command[command]):
                raise FormatError(f'default_targets: must be a list of targets, like ["//app"], not {list(targets)!r}')
    return by_command


def _set_permission(settings: Settings, remedy_id: str, value: object, is_users_own: bool) -> None:
    built_in = None if remedy_id in settings.own_remedies else builtin.find(remedy_id)
    if not built_in and remedy_id not in (SETUP_CHANGED.id, *settings.own_remedies, *builtin.retired_ids()):
        raise FormatError(unknown("remedy", remedy_id, [remedy.id for remedy in settings.remedies()]))
    try:
        permission = schema.convert(value, Permission)
    except FormatError:
        settings.permissions[remedy_id] = Permission.ADVICE  # It may have been meant to turn the remedy off.
        raise
    is_demoted = settings.permissions.get(remedy_id) in (Permission.ADVICE, Permission.OFF)
    promotes = permission is Permission.AUTO or (permission is Permission.ASK and is_demoted)
    if promotes and not is_users_own and built_in and built_in.fix_spec.deletes:
        raise FormatError("this fix deletes files, so only your own config file can promote it")
    settings.permissions[remedy_id] = permission
