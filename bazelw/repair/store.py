"""The file of one workspace's remembered fixes and answers. docs/remembered-fixes.md gives its format."""

from __future__ import annotations

import json
import os

from bazelw.system import environ, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

VERSION = 1
_MOST_FIXES = 50
_MOST_WORKSPACES = 200


class Remembered:
    """`scope` is a digest of all that must be the same for it to apply; `configuration` is for people to read."""

    def __init__(self, fields: dict[str, Any]) -> None:
        self.fields = fields
        self.remedy: str = _checked(fields["remedy"], str)
        self.reason: str = _checked(fields["reason"], str)
        self.scope: str = _checked(fields["scope"], str)
        self.flags = _texts(fields["flags"])
        self.startup = _texts(fields["startup"])
        self.configuration = _texts(fields["configuration"])
        self.requested_targets = _texts(fields["requested_targets"])
        self.failed_targets = _texts(fields["failed_targets"])
        self.depends_on: dict[str, str] = _checked(fields["depends_on"], dict)

    @property
    def words(self) -> list[str]:
        return [*self.startup, *self.flags]

    @property
    def has_lapsed(self) -> bool:
        return any(files.stamp(path) != stamp for path, stamp in self.depends_on.items())


def _checked(value: Any, kind: type) -> Any:
    if not isinstance(value, kind) or (kind is str and "\0" in str(value)):
        raise TypeError(f"{value!r} is no {kind.__name__}")
    return value


def _texts(value: Any) -> list[str]:
    return [_checked(item, str) for item in _checked(value, list)]


class Memory:
    def __init__(self) -> None:
        self.fixes: list[Remembered] = []
        self.answers: dict[str, str] = {}
        self.is_writable = True

    def drop(self, entries: list[Remembered]) -> None:
        gone = [entry.fields for entry in entries]
        self.fixes = [entry for entry in self.fixes if entry.fields not in gone]


_warned: set[str] = set()


def _warn_once(problem: str) -> None:
    if not _warned:
        _warned.add(problem)
        from bazelw.system import log

        log.warn(problem)


def load(root: str) -> Memory:
    path, memory = environ.store_file(root), Memory()
    try:
        with open(path, "rb") as file:
            data = json.load(file)
        if _checked(data["version"], int) != VERSION:
            memory.is_writable = False
            _warn_once(f"{path} was written by a newer bazelw, so its fixes are not used")
        elif data["workspace"] == root:
            fixes = [Remembered(fields) for fields in data["fixes"]]
            memory.fixes, memory.answers = fixes, _checked(data["answers"], dict)
    except (FileNotFoundError, NotADirectoryError):
        pass
    except OSError as error:
        memory.is_writable = False
        _warn_once(f"cannot read the remembered fixes in {path}: {error.strerror}")
    except (ValueError, TypeError, KeyError, RecursionError):
        _warn_once(f"{path} was damaged, so its fixes are forgotten; a copy ends in .damaged")
        try:
            os.replace(path, f"{path}.damaged")
        except OSError:
            pass
    return memory


class editing:  # noqa: N801  It reads as a function, without the import of contextlib.
    """Reads, lets the block change it, and writes, all under a lock. Trouble costs one warning."""

    def __init__(self, root: str) -> None:
        self._root, self._path = root, environ.store_file(root)
        self._lock: int | None = None

    def __enter__(self) -> Memory:
        import fcntl

        try:
            if not os.path.isabs(self._path):
                raise OSError(0, "there is no home folder")
            os.makedirs(os.path.dirname(self._path), mode=0o700, exist_ok=True)
            self._lock = os.open(os.path.join(os.path.dirname(self._path), "lock"), os.O_WRONLY | os.O_CREAT, 0o600)
            fcntl.flock(self._lock, fcntl.LOCK_EX)
            self._memory = load(self._root)
        except OSError as error:
            self._memory = Memory()
            self._fail(error)
        return self._memory

    def __exit__(self, problem: object, *_: object) -> None:
        try:
            if not problem and self._memory.is_writable:
                self._write()
        except OSError as error:
            self._fail(error)
        finally:
            if self._lock is not None:
                os.close(self._lock)

    def _fail(self, error: OSError) -> None:
        self._memory.is_writable = False
        _warn_once(f"cannot store fixes in {os.path.dirname(self._path)}: {error.strerror}")

    def _write(self) -> None:
        fixes = [entry.fields for entry in self._memory.fixes[-_MOST_FIXES:]]
        if fixes or self._memory.answers:
            data = {"version": VERSION, "workspace": self._root, "fixes": fixes, "answers": self._memory.answers}
            files.write_atomically(self._path, json.dumps(data, indent=1).encode(), mode=0o600)
        elif os.path.exists(self._path):
            os.unlink(self._path)  # So that the next look-up is one stat again.
        stores = [entry for entry in os.scandir(os.path.dirname(self._path)) if entry.name != "lock"]
        for entry in sorted(stores, key=lambda entry: entry.stat().st_mtime)[:-_MOST_WORKSPACES]:
            os.unlink(entry.path)
