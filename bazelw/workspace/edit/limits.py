"""Which files are the workspace's own, and so may be edited."""

import fnmatch
import os
import re
from collections.abc import Collection, Iterator

from bazelw.bazel.workspace import MARKERS, build_file
from bazelw.system import files
from bazelw.workspace import starlark
from bazelw.workspace.edit.layout import NoEditError

# A folder that holds one of these is somebody else's.
_FOREIGN = {
    **dict.fromkeys(MARKERS, "another workspace"),
    "VENDOR.bazel": "Bazel's vendor folder",
    "DO_NOT_BUILD_HERE": "Bazel's output base",
    ".git": "another Git repository",
}
_NEVER_ENTERED = frozenset({".git", ".hg", ".jj", "node_modules"})
_GENERATED = re.compile(
    rb"""(?imx) @generated | \bdo\ not\ (edit|modify)\b
    | ^\W*(code\ |(this\ )?(\S+\ )?file\ (is\ |was\ |has\ been\ )?)?
      (auto(matically\ |-)?generated\b | generated\ (by|from|with|using|file|automatically)\b)"""
)


class Limits:
    def __init__(self, root: str, deleted_packages: Collection[str] = ()) -> None:
        self.root = os.path.realpath(root)
        self._deleted = {os.path.normpath(f"{self.root}/{package}") for package in deleted_packages}
        lines = files.read_text(f"{self.root}/.bazelignore").splitlines()
        self._ignored = {os.path.normpath(line.strip()) for line in lines}
        repo_file = starlark.read(f"{self.root}/REPO.bazel")
        calls = repo_file.calls_of("ignore_directories") if repo_file else []
        self._ignored_patterns = [pattern for call in calls for _, pattern in starlark.strings(call.node)]
        self._reasons: dict[str, str | None] = {self.root: None}

    def check(self, path: str, data: bytes) -> None:
        """Raises unless the file at this real path may be edited."""
        if not path.startswith(f"{self.root}/"):
            raise NoEditError("it is outside the workspace")
        if reason := self._reason(os.path.dirname(path)):
            raise NoEditError(reason)
        if self._is_in_deleted_package(os.path.dirname(path)):
            raise NoEditError("--deleted_packages takes its package out of this workspace")
        if (status := files.status(path)) and not status.st_mode & 0o222:
            raise NoEditError("it is read-only")
        if status and status.st_nlink > 1:
            raise NoEditError("it is a hard link, which an edit would part from its other names")
        if b"\0" in data or re.search(rb"\r(?!\n)", data):
            raise NoEditError("it is in an encoding, or has line ends, that Bazel does not read")
        if _GENERATED.search(_header(data)):
            raise NoEditError("it is marked as generated")

    def own_folders(self) -> Iterator[tuple[str, list[str]]]:
        """Each folder with the names of its files. Links to folders are not followed."""
        for folder, subfolders, names in os.walk(self.root):
            if folder != self.root and not _FOREIGN.keys().isdisjoint([*names, *subfolders]):
                subfolders.clear()
                continue
            self._reasons[folder] = None
            subfolders[:] = sorted(
                name for name in subfolders if name not in _NEVER_ENTERED and not self._is_ignored(f"{folder}/{name}")
            )
            if not self._is_in_deleted_package(folder):
                yield folder, sorted(names)

    def _is_in_deleted_package(self, folder: str) -> bool:
        while self._deleted and folder.startswith(f"{self.root}/"):
            if folder in self._deleted or build_file(folder, ""):
                return folder in self._deleted
            folder = os.path.dirname(folder)
        return False

    def _reason(self, folder: str) -> str | None:
        if folder not in self._reasons:
            owner = next((owner for name, owner in _FOREIGN.items() if files.exists(f"{folder}/{name}")), None)
            reason = self._reason(os.path.dirname(folder))
            if not reason and owner:
                reason = f"it belongs to {owner}, {folder.removeprefix(f'{self.root}/')}"
            elif not reason and self._is_ignored(folder):
                reason = "it is in a folder that Bazel ignores"
            self._reasons[folder] = reason
        return self._reasons[folder]

    def _is_ignored(self, folder: str) -> bool:
        name = folder.removeprefix(f"{self.root}/")
        return name in self._ignored or any(
            fnmatch.fnmatchcase(name, pattern) or name == pattern.removeprefix("**/")
            for pattern in self._ignored_patterns
        )


def _header(data: bytes) -> bytes:
    """The comments and the docstring at the top."""
    lines = data[:4096].removeprefix(b"\xef\xbb\xbf").splitlines(keepends=True)
    first_code = next((index for index, line in enumerate(lines) if line.strip()[:1] not in b"#"), len(lines))
    comments, rest = b"".join(lines[:first_code]), b"".join(lines[first_code:])
    return comments + (rest.split(b'"""')[1] if rest.startswith(b'"""') else b"")
