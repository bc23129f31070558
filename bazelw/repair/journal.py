"""Makes edits so that they can be undone, also after a crash. docs/design.md gives the format.

Each set of edits is a step, in a file of its own that is on disk before the workspace is touched. A step is undone by
restoring its files and then deleting it, so an undo that is cut short can be run again.
"""

import contextlib
import fcntl
import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import msgspec

from bazelw.model.change import EditFile
from bazelw.system import environ, files

VERSION = 1
_LOCK_FILE = "MODULE.bazel.lock"
_COMMANDS_KEPT = 10
_STEP_NAME = re.compile(r"(\d{8})-\d{4}\.json")


class JournalError(Exception):
    """Its message is a sentence for the user."""


class _Entry(msgspec.Struct):
    """`before` and the digest `after` are None for a file that is absent."""

    path: str
    before: bytes | None
    after: str | None
    is_left_to_bazel: bool = False


class _Step(msgspec.Struct):
    version: int
    workspace: str
    files: list[_Entry]


@dataclass
class Undone:
    """Paths relative to the workspace. `left` are the files that somebody has changed since the edit."""

    restored: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


class Journal:
    """The edits of one command. Get one from `editing`."""

    def __init__(self, root: str, folder: str) -> None:
        self._root, self._folder = root, folder
        self._command = max(_steps_by_command(folder), default=0) + 1
        self._steps: list[tuple[str, _Step]] = []

    @property
    def changed(self) -> list[str]:
        """The files that the steps which still stand have changed, relative to the workspace."""
        entries = [entry for _, step in self._steps for entry in step.files]
        return list(dict.fromkeys(entry.path for entry in entries if self._digest_now(entry) != _digest(entry.before)))

    def _digest_now(self, entry: _Entry) -> str | None:
        return _digest(_content(os.path.join(self._root, entry.path))) if entry.is_left_to_bazel else entry.after

    def apply(self, edits: Sequence[EditFile], changed_by_bazel: Sequence[str] = ()) -> None:
        """Makes all the edits or none. Until the next step, Bazel may change its lock file and `changed_by_bazel`."""
        with _explained("cannot make the edits"):
            self.settle()
            step = self._plan(edits, [*changed_by_bazel, _LOCK_FILE])
            path = os.path.join(self._folder, f"{self._command:08}-{len(self._steps):04}.json")
            _save(path, step)
            try:
                _replace_files({os.path.join(self._root, edit.path): edit.after for edit in edits})
            except BaseException:
                _undo_step(self._root, path, step, Undone())
                raise
            self._steps.append((path, step))

    def take_back(self) -> Undone:
        """Undoes the last step."""
        undone = Undone()
        with _explained("cannot take the edits back; free some space if need be, and run `bazelw undo`"):
            _undo_step(self._root, *self._steps[-1], undone)
            self._steps.pop()
            if self._steps:  # Another build may follow, and change the lock file for the edits that still stand.
                path, step = self._steps[-1]
                for entry in step.files:
                    entry.is_left_to_bazel = entry.path == _LOCK_FILE
                _save(path, step)
        return undone

    def settle(self) -> None:
        """Records what Bazel has made of its files, so that a later change to them is seen as somebody else's."""
        if not self._steps:
            return
        path, step = self._steps[-1]
        if open_entries := [entry for entry in step.files if entry.is_left_to_bazel]:
            for entry in open_entries:
                entry.after, entry.is_left_to_bazel = self._digest_now(entry), False
            _save(path, step)

    def _plan(self, edits: Sequence[EditFile], changed_by_bazel: Sequence[str]) -> _Step:
        entries = {}
        for edit in edits:
            name = self._own_name(edit.path)
            if name is None:
                raise JournalError(f"{edit.path} is not a file of this workspace")
            if name in entries or _content(os.path.join(self._root, name)) != edit.before:
                raise JournalError(f"{name} has changed since the edit was planned")
            entries[name] = _Entry(name, edit.before, _digest(edit.after))
        for name in filter(None, map(self._own_name, changed_by_bazel)):
            content = _content(os.path.join(self._root, name))
            entries.setdefault(name, _Entry(name, content, _digest(content))).is_left_to_bazel = True
        return _Step(VERSION, self._root, list(entries.values()))

    def _own_name(self, path: str) -> str | None:
        real = os.path.realpath(os.path.join(self._root, path))
        return real.removeprefix(f"{self._root}/") if real.startswith(f"{self._root}/") else None


@contextlib.contextmanager
def editing(root: str) -> Iterator[Journal]:
    """Holds the workspace against other commands that edit. Leaving the block keeps the edits."""
    root = os.path.realpath(root)
    with _locked(root) as folder:
        journal = Journal(root, folder)
        try:
            yield journal
        finally:
            with contextlib.suppress(OSError):  # Undoing works without either.
                journal.settle()
                for paths in list(_steps_by_command(folder).values())[:-_COMMANDS_KEPT]:
                    for path in paths:
                        os.unlink(path)


def undo(root: str) -> Undone | None:
    """Takes back the edits of the last command that left any. None if there is none."""
    root = os.path.realpath(root)
    if not _steps_by_command(_folder(root)):
        return None
    undone = Undone()
    with _locked(root) as folder, _explained("cannot undo the edits"):
        commands = _steps_by_command(folder)
        steps = [(path, _load(path)) for path in commands.get(max(commands, default=0), [])]
        for path, step in reversed(steps):
            _undo_step(root, path, step, undone)
    left = set(undone.left)
    return Undone(sorted(set(undone.restored) - left), sorted(left))


def _undo_step(root: str, path: str, step: _Step, undone: Undone) -> None:
    contents: dict[str, bytes | None] = {}
    for entry in step.files:
        file = os.path.join(root, entry.path)
        if os.path.realpath(file) != file:
            undone.left.append(entry.path)
            continue
        _remove(_staged(file))
        if (content := _content(file)) == entry.before:
            continue
        # Who wrote an open entry is not known. It is taken for Bazel unless somebody has touched the other files.
        if _digest(content) == entry.after or (entry.is_left_to_bazel and not undone.left):
            contents[file] = entry.before
            undone.restored.append(entry.path)
        else:
            undone.left.append(entry.path)
    # One at a time, since a disk that is nearly full may have no room for a copy of them all.
    for file, content in contents.items():
        if content is None:
            _remove(file)
        else:
            _replace_files({file: content})
    os.unlink(path)


def _replace_files(contents: dict[str, bytes]) -> None:
    """Writes every copy before it renames any, so that a full disk stops it with nothing changed.

    It does not wait for the disk, which for thousands of files takes longer than the build.
    """
    contents = {os.path.realpath(path): data for path, data in contents.items()}
    try:
        for path, data in contents.items():
            _remove(_staged(path))
            with open(_staged(path), "xb") as file:
                if status := files.status(path):
                    with contextlib.suppress(PermissionError):
                        os.fchown(file.fileno(), status.st_uid, status.st_gid)
                    shutil.copymode(path, _staged(path))
                file.write(data)
        for path in contents:
            os.replace(_staged(path), path)
    except BaseException:
        for path in contents:
            _remove(_staged(path))
        raise


def _staged(path: str) -> str:
    folder, name = os.path.split(path)
    return os.path.join(folder, f".{name}.bazelw-new")


def _remove(path: str) -> None:
    if os.path.lexists(path):
        os.unlink(path)


def _content(path: str) -> bytes | None:
    if not files.is_file(path):
        return None
    with open(path, "rb") as file:
        return file.read()


def _digest(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


def _folder(root: str) -> str:
    return os.path.join(environ.state_folder(), "journals", hashlib.sha256(os.fsencode(root)).hexdigest()[:16])


def _steps_by_command(folder: str) -> dict[int, list[str]]:
    """Oldest first."""
    commands: dict[int, list[str]] = {}
    for name in files.list_folder(folder):
        if found := _STEP_NAME.fullmatch(name):
            commands.setdefault(int(found[1]), []).append(os.path.join(folder, name))
    return commands


def _save(path: str, step: _Step) -> None:
    # Through json, since msgspec refuses a path that is not UTF-8.
    files.write_atomically(path, json.dumps(msgspec.to_builtins(step)).encode(), mode=0o600)


def _load(path: str) -> _Step:
    try:
        fields = json.loads(_content(path) or b"")
        if fields["version"] != VERSION:
            raise JournalError(f"{path} was written by another release of bazelw; undo it with that release")
        return msgspec.convert(fields, _Step)
    except (ValueError, TypeError, KeyError, msgspec.ValidationError) as error:
        raise JournalError(f"{path} is damaged, so its edits cannot be undone; delete it to go on") from error


@contextlib.contextmanager
def _locked(root: str) -> Iterator[str]:
    folder = _folder(root)
    if not os.path.isabs(folder):
        raise JournalError("there is no home folder to keep the undo journal in")
    with contextlib.ExitStack() as stack:
        with _explained("cannot keep the undo journal"):
            os.makedirs(folder, mode=0o700, exist_ok=True)
            lock = stack.enter_context(open(os.path.join(folder, "lock"), "wb"))
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise JournalError("another bazelw command is editing this workspace") from None
        yield folder


@contextlib.contextmanager
def _explained(what: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        place = f" ({error.filename})" if error.filename else ""
        raise JournalError(f"{what}: {error.strerror}{place}") from error
