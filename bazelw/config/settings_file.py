"""Reads one settings file. A bad key is reported and skipped, and the rest still holds."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import tomli

from bazelw.config.settings import MODES, Settings
from bazelw.diagnose import catalogue
from bazelw.diagnose.remedy import LEVELS, FormatError, parse_remedy
from bazelw.system import files
from bazelw.system.words import unknown

VERSION = 1
_MOST_ATTEMPTS = 20


def read_into(settings: Settings, path: str, is_users_own: bool) -> None:
    try:
        with open(path, "rb") as file:
            table = tomli.loads(files.decode(file.read(), errors="strict"))
    except (OSError, ValueError, RecursionError) as error:
        cause = error.strerror if isinstance(error, OSError) else error
        settings.problems.append(f"{path} is ignored: {cause}")
        return
    if (version := table.pop("version", VERSION)) != VERSION:
        settings.problems.append(f"{path} is ignored: it has version {version!r}, and this bazelw reads {VERSION}")
        return
    _Reader(settings, path, is_users_own).read(table)


class _Reader:
    def __init__(self, settings: Settings, path: str, is_users_own: bool) -> None:
        self.settings, self.path, self.is_users_own = settings, path, is_users_own

    def read(self, table: dict[str, Any]) -> None:
        # In this order: [remedies] may name one of the file's own.
        readers = {
            "mode": self._mode,
            "max_attempts": self._max_attempts,
            "remember": self._remember,
            "default_targets": self._default_targets,
            "remedy": self._own_remedies,
            "remedies": self._levels,
        }
        for key in [key for key in table if key not in readers]:
            self.settings.problems.append(f"{self.path}: {unknown('key', key, [*readers, 'version'])}")
        for key in [key for key in readers if key in table]:
            self._attempt(key, readers[key], table[key])

    def _attempt(self, key: str, read: Callable[..., None], *values: object) -> None:
        try:
            read(*values)
            self.settings.sources[key] = self.path
        except FormatError as error:
            self.settings.problems.append(f"{self.path}: {key}: {error}")

    def _mode(self, value: object) -> None:
        if value not in MODES:
            raise FormatError(unknown("mode", str(value), MODES))
        self.settings.mode = str(value)

    def _max_attempts(self, value: object) -> None:
        if type(value) is not int or not 1 <= value <= _MOST_ATTEMPTS:
            raise FormatError(f"must be a whole number from 1 to {_MOST_ATTEMPTS}, not {value!r}")
        self.settings.max_attempts = value

    def _remember(self, value: object) -> None:
        if not isinstance(value, bool):
            raise FormatError(f"must be true or false, not {value!r}")
        self.settings.remember = value

    def _default_targets(self, value: object) -> None:
        by_command = value if isinstance(value, dict) else {"build": value, "test": value}
        for command, given in by_command.items():
            targets = [given] if isinstance(given, str) else given
            if command not in ("build", "test"):
                raise FormatError(unknown("command", command, ["build", "test"]))
            if not isinstance(targets, list) or not all(isinstance(one, str) and one[:1] not in "-" for one in targets):
                raise FormatError(f'must be a list of targets, like ["//app"], not {given!r}')
            self.settings.default_targets[command] = targets

    def _own_remedies(self, value: object) -> None:
        if not isinstance(value, list):
            raise FormatError("write each one under [[remedy]], with two brackets")
        for number, table in enumerate(value, 1):
            self._attempt(f"remedy {number}", self._own_remedy, table)

    def _own_remedy(self, table: object) -> None:
        remedy = parse_remedy(table, source=self.path)
        if remedy.id in catalogue.paths():
            raise FormatError(f"the id '{remedy.id}' is taken by the catalogue")
        self.settings.own_remedies[remedy.id] = remedy

    def _levels(self, value: object) -> None:
        if not isinstance(value, dict):
            raise FormatError('must be a table of lines like missing-target = "off"; your own go under [[remedy]]')
        for remedy_id, level in value.items():
            self._attempt(f"remedies.{remedy_id}", self._level, remedy_id, level)

    def _level(self, remedy_id: str, level: object) -> None:
        ids = [*catalogue.paths(), *self.settings.own_remedies]
        if remedy_id not in ids:
            raise FormatError(unknown("remedy", remedy_id, ids))
        if level not in (*LEVELS, "off"):
            raise FormatError(unknown("level", str(level), [*LEVELS, "off"]))
        if level in ("auto", "ask") and not self.is_users_own and remedy_id in catalogue.paths():
            fix = catalogue.load_one(remedy_id).fix
            is_demoted_by_user = self.settings.levels.get(remedy_id) in ("advice", "off")
            if fix and fix.deletes and (level == "auto" or is_demoted_by_user):
                raise FormatError("this fix deletes files, so only your own config file can promote it")
        self.settings.levels[remedy_id] = str(level)
