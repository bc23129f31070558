"""What is known of modules without the network: registries on disk, and what the lock file says of the others."""

import json
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from bazelw.system import files
from bazelw.workspace import module_file
from bazelw.workspace.module_file import ModuleFile

_LARGEST_LOCK_FILE = 64 << 20
_MODULE_URL = re.compile(r"/modules/([^/]+)/([^/]+)/MODULE\.bazel$")

Identifiers = list[tuple[bool, int, str]]


def version_order(version: str) -> tuple[Identifiers, bool, Identifiers]:
    """A sort key for Bazel's order: numbers before words, and a prerelease before its release."""
    release, _, prerelease = version.partition("+")[0].partition("-")
    return _identifiers(release), not prerelease, _identifiers(prerelease)


def _identifiers(text: str) -> Identifiers:
    return [(False, int(part), "") if part.isdecimal() else (True, 0, part) for part in text[:200].split(".")]


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _read_json(path: str) -> dict[str, Any]:
    try:
        return _table(json.loads(files.read_text(path, _LARGEST_LOCK_FILE)))
    except (ValueError, RecursionError):
        return {}


class LockFile:
    """MODULE.bazel.lock, from Bazel 7.2 on. One that is missing or broken knows nothing."""

    def __init__(self, root: str) -> None:
        self.path = f"{root}/MODULE.bazel.lock"

    @cached_property
    def _content(self) -> dict[str, Any]:
        return _read_json(self.path)

    @cached_property
    def _digests(self) -> dict[tuple[str, str], list[str]]:
        """For each module and version, what each registry that was asked gave."""
        digests: dict[tuple[str, str], list[str]] = {}
        for url, digest in _table(self._content.get("registryFileHashes")).items():
            if found := _MODULE_URL.search(url):
                digests.setdefault((found[1], found[2]), []).append(str(digest))
        return digests

    def digest(self, name: str, version: str) -> str | None:
        """The SHA-256 of that version's MODULE.bazel."""
        return next((digest for digest in self._digests.get((name, version), []) if digest.isalnum()), None)

    def records_as_missing(self, name: str, version: str) -> bool:
        """Bazel then never asks the registry again."""
        return (name, version) in self._digests and not self.digest(name, version)

    def versions(self, name: str) -> list[str]:
        return [version for module, version in self._digests if module == name and self.digest(name, version)]

    def yanked(self, name: str) -> dict[str, str]:
        selected = _table(self._content.get("selectedYankedVersions")).items()
        return {key.partition("@")[2]: str(reason) for key, reason in selected if key.startswith(f"{name}@")}

    def generated(self, extension_name: str, file_name: str) -> list[str]:
        """The repositories that an extension made. Reproducible extensions are not recorded."""
        return [
            name
            for key, results in _table(self._content.get("moduleExtensions")).items()
            if key.endswith(f"{file_name}%{extension_name}")
            for result in _table(results).values()
            for name in _table(_table(result).get("generatedRepoSpecs"))
        ]


class Registries:
    """`urls` are the values of --registry. `cache` is the repository cache, which holds what was downloaded."""

    def __init__(self, root: str, urls: Sequence[str] = (), cache: str | None = None) -> None:
        self.lock, self._cache = LockFile(root), cache
        on_disk = [unquote(url.removeprefix("file://")) for url in urls if url.startswith("file://")]
        self._folders = [folder.replace("%workspace%", root) for folder in on_disk]
        self.are_all_on_disk = bool(urls) and len(on_disk) == len(urls)

    def module_file(self, name: str, version: str) -> ModuleFile | None:
        paths = [f"{folder}/modules/{name}/{version}/MODULE.bazel" for folder in self._folders]
        if self._cache and (digest := self.lock.digest(name, version)):
            paths.append(f"{self._cache}/content_addressable/sha256/{digest}/file")
        return next(filter(None, map(module_file.read, paths)), None)

    def names(self) -> list[str]:
        """The modules of the registries on disk."""
        return sorted({name for folder in self._folders for name in files.list_folder(f"{folder}/modules")})

    def versions(self, name: str) -> list[str]:
        """Those that are known to exist and not known to be yanked, the lowest first."""
        found = set(self.lock.versions(name))
        for folder in self._folders:
            entry = f"{folder}/modules/{name}"
            found |= {
                version for version in files.list_folder(entry) if files.is_file(f"{entry}/{version}/MODULE.bazel")
            }
        return sorted(found - self.yanked(name).keys(), key=version_order)

    def newer(self, name: str, version: str) -> list[str]:
        return [other for other in self.versions(name) if version_order(other) > version_order(version)]

    def older(self, name: str, version: str) -> list[str]:
        """The nearest first."""
        return [other for other in reversed(self.versions(name)) if version_order(other) < version_order(version)]

    def origins(self, name: str) -> list[str]:
        """Where its sources are kept, such as `github:abseil/abseil-cpp`."""
        listed = (_read_json(f"{folder}/modules/{name}/metadata.json").get("repository") for folder in self._folders)
        return [str(origin) for origins in listed if isinstance(origins, list) for origin in origins]

    def source_url(self, name: str, version: str) -> str:
        urls = (_read_json(f"{folder}/modules/{name}/{version}/source.json").get("url") for folder in self._folders)
        return next((url for url in urls if isinstance(url, str)), "")

    def yanked(self, name: str) -> dict[str, str]:
        """Each withdrawn version, with the reason."""
        found = self.lock.yanked(name)
        for folder in self._folders:
            found |= _table(_read_json(f"{folder}/modules/{name}/metadata.json").get("yanked_versions"))
        return found
