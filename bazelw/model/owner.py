"""Whose file failed."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from bazelw.model.label import MAIN, Repo


class OwnerKind(Enum):
    WORKSPACE = "workspace"
    DEPENDENCY = "dependency"  # A module, or a repository that WORKSPACE or use_repo_rule declares.
    GENERATED = "generated"  # A repository that a module extension made.
    BAZEL = "bazel"  # @bazel_tools and the built-in rules.
    MACHINE = "machine"  # A repository that describes this machine, such as @local_config_cc.


_BAZELS_OWN = ("bazel_tools", "_builtins")
_OF_THE_MACHINE = ("local_config_", "local_jdk", "host_platform", "system_python", "androidsdk", "androidndk")


@dataclass(frozen=True)
class Owner:
    kind: OwnerKind
    repo: Repo = MAIN

    @classmethod
    def of(cls, repo: Repo) -> Owner:
        if repo.is_main:
            return cls(OwnerKind.WORKSPACE)
        if repo.name in _BAZELS_OWN:
            return cls(OwnerKind.BAZEL, repo)
        if repo.apparent_name.startswith(_OF_THE_MACHINE):
            return cls(OwnerKind.MACHINE, repo)
        if repo.extension and not repo.is_from_repo_rule:
            return cls(OwnerKind.GENERATED, repo)
        return cls(OwnerKind.DEPENDENCY, repo)

    @classmethod
    def of_module(cls, name: str, version: str = "") -> Owner:
        return cls(OwnerKind.DEPENDENCY, Repo(f"{name}+{version}", is_canonical=True))

    @property
    def module(self) -> str:
        """The module that it is, or whose extension made it. Empty if the repository's name does not say."""
        return self.repo.module

    @property
    def is_users(self) -> bool:
        return self.kind is OwnerKind.WORKSPACE

    @property
    def has_releases(self) -> bool:
        return self.kind is OwnerKind.DEPENDENCY or (self.kind is OwnerKind.GENERATED and bool(self.module))

    @property
    def maker(self) -> str:
        """What to upgrade. For a generated repository, that is the module whose extension wrote its files."""
        return self.module or str(self)

    def __str__(self) -> str:
        if self.kind is OwnerKind.WORKSPACE:
            return "the workspace"
        if self.kind is OwnerKind.BAZEL:
            return "Bazel"
        return self.module if self.module and not self.repo.extension else f"@{self.repo.apparent_name}"


WORKSPACE = Owner(OwnerKind.WORKSPACE)
BAZEL = Owner(OwnerKind.BAZEL, Repo("bazel_tools", is_canonical=True))
