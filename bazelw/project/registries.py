"""What is known of modules: from registries on disk, from the lock file, and with consent from other registries."""

import json
import operator
import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any
from urllib.parse import unquote

from bazelw.project import module_file, remote_registry
from bazelw.project.module_file import ModuleFile
from bazelw.system import files

_LARGEST_LOCK_FILE = 64 << 20
_MODULE_URL = re.compile(r"/modules/([^/]+)/([^/]+)/MODULE\.bazel$")
_MODULE_NAME = re.compile(r"[a-z][a-z0-9._-]{0,200}")
_VERSION = re.compile(r"[A-Za-z0-9][A-Za-z0-9.+-]{0,200}")
_COMPATIBILITY = re.compile(r"([<>]=?|-)(\d{1,9})\.(\d{1,9})\.(\d{1,9})")
_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "-": operator.ne}

Identifiers = list[tuple[bool, int, str]]


def version_order(version: str) -> tuple[Identifiers, bool, Identifiers]:
    """A sort key for Bazel's order: numbers before words, and a prerelease before its release."""
    release, _, prerelease = version.partition("+")[0].partition("-")
    return _identifiers(release), not prerelease, _identifiers(prerelease)


def is_prerelease(version: str) -> bool:
    """A date, as in 2024-07-02, is none."""
    return bool(re.search(r"-(?!\d\d\b)", version.partition("+")[0]))


def suits_bazel(compatibility: Sequence[str], bazel_version: tuple[int, ...]) -> bool:
    """By a module's `bazel_compatibility`. An unknown version suits."""
    conditions = filter(None, map(_COMPATIBILITY.fullmatch, compatibility if bazel_version else ()))
    return all(_COMPARISONS[each[1]](bazel_version[:3], tuple(map(int, each.groups()[1:]))) for each in conditions)


def _identifiers(text: str) -> Identifiers:
    return [(False, int(part), "") if part.isdecimal() else (True, 0, part) for part in text[:200].split(".")]


def _table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _parse_json(text: str | bytes) -> dict[str, Any]:
    try:
        return _table(json.loads(text))
    except (ValueError, RecursionError):
        return {}


def _read_json(path: str) -> dict[str, Any]:
    return _parse_json(files.read_text(path, _LARGEST_LOCK_FILE))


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

    def registries(self) -> list[str]:
        """Those that Bazel has asked for a module."""
        urls = _table(self._content.get("registryFileHashes"))
        return list(dict.fromkeys(url[: found.start()] for url in urls if (found := _MODULE_URL.search(url))))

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
    """`urls` are the values of --registry. `cache` is the repository cache, which holds what was downloaded.

    Only with `may_download` is a remote registry asked for a module's versions: one of `urls`, or without any, one
    that the lock file shows Bazel to use.
    """

    def __init__(
        self, root: str, urls: Sequence[str] = (), cache: str | None = None, may_download: bool = False
    ) -> None:
        self.lock, self._cache = LockFile(root), cache
        on_disk = [unquote(url.removeprefix("file://")) for url in urls if url.startswith("file://")]
        self._folders = [folder.replace("%workspace%", root) for folder in on_disk]
        self.are_all_on_disk = bool(urls) and len(on_disk) == len(urls)
        self._to_ask = (urls or self.lock.registries()) if may_download else []
        self._downloads: dict[str, list[dict[str, Any]]] = {}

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
        for metadata in self._downloaded(name):
            found |= {version for version in metadata["versions"] if isinstance(version, str)}
        return sorted(filter(_VERSION.fullmatch, found - self.yanked(name).keys()), key=version_order)

    def lists_all(self, name: str) -> bool:
        """Whether `versions` has every one that is published."""
        return self.are_all_on_disk or bool(self._downloaded(name))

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
        for metadata in self._downloaded(name):
            found |= _table(metadata.get("yanked_versions"))
        return found

    def _downloaded(self, name: str) -> list[dict[str, Any]]:
        """The metadata.json of each remote registry that has the module."""
        if name not in self._downloads:
            urls = self._to_ask if _MODULE_NAME.fullmatch(name) else []
            replies = [_parse_json(remote_registry.download(url, f"modules/{name}/metadata.json")) for url in urls]
            self._downloads[name] = [reply for reply in replies if isinstance(reply.get("versions"), list)]
        return self._downloads[name]
