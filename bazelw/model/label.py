"""Labels and repositories, parsed once."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

_LABEL = re.compile(r"(?:(?P<at>@@?)(?P<repo>[\w.~+-]*))?(?P<root>//)?(?P<package>[^:]*)(?::(?P<name>[^:]+))?")
_IN_TEXT = r"(?:@@?[\w.~+-]*)?//[\w./+-]*(?::[\w./+=@,~-]*[\w+=~-])?"
_START_OF_A_WORD = r"(?<![\w:/.~+@-])"
_WILDCARDS = ("all", "*", "all-targets")
_ROOT_MODULE = ("", "_main")
_REPO_RULES = (
    *("http_archive", "http_file", "http_jar"),
    *("git_repository", "new_git_repository", "local_repository", "new_local_repository"),
)


@dataclass(frozen=True)
class Repo:
    """The main repository has no name.

    A canonical name says where the repository comes from. Bazel 6 and 7 join its parts with `~`, and later releases
    with `+`: `rules_go+`, `rules_go~0.50.1`, `gazelle++go_deps+org_x`, or `+maven+jars` from the root's extension.
    """

    name: str = ""
    is_canonical: bool = field(default=False, compare=False)

    def __str__(self) -> str:
        if self.is_main:
            return ""
        return f"@@{self.name}" if self.is_canonical else f"@{self.name}"

    @property
    def is_main(self) -> bool:
        return not self.name

    @property
    def _parts(self) -> list[str]:
        return self.name.split("~" if "~" in self.name else "+")

    @property
    def module(self) -> str:
        """The module that it is, or whose extension made it. Empty for the root module, or if the name does not say."""
        return self._parts[0] if len(self._parts) > 1 and self._parts[0] not in _ROOT_MODULE else ""

    @property
    def version(self) -> str:
        """Most canonical names leave it out since Bazel 7.1."""
        return self._parts[1] if self.module and self._parts[1][:1].isdigit() else ""

    @property
    def extension(self) -> str:
        if len(self._parts) < 3:
            return ""
        return self._parts[2 if self.module and len(self._parts) > 3 else 1]

    @property
    def is_from_repo_rule(self) -> bool:
        """Whether a MODULE.bazel declares it through `use_repo_rule`. From Bazel 9 on, the name holds the rule's."""
        return self.extension.startswith("_repo_rules") or self.extension in _REPO_RULES

    @property
    def apparent_name(self) -> str:
        """What other repositories call it, unless they rename it."""
        return self._parts[-1] if self.extension else self._parts[0]

    def may_be(self, other: Repo) -> bool:
        """Whether the two could be the canonical and the apparent name of one repository."""
        return self.name in (other.name, other.apparent_name) or self.apparent_name == other.name


MAIN = Repo()


@dataclass(frozen=True)
class Label:
    """A target, or a pattern of targets. The package of `//a/...` is `a/...`."""

    package: str
    name: str
    repo: Repo = MAIN

    @classmethod
    def parse(cls, text: str, package: str = "") -> Label | None:
        """As if typed in `package`. None if the text is no label."""
        found = _LABEL.fullmatch(text)
        if not found or not text:
            return None
        repo = Repo(found["repo"] or "", is_canonical=found["at"] == "@@")
        if found["at"] and not found["root"]:
            is_bare = found["repo"] and not found["package"] and not found["name"]
            return cls("", repo.name, repo) if is_bare else None
        folders = [found["package"]] if found["root"] else [package, found["package"]]
        path = "/".join(folder.strip("/") for folder in folders if folder.strip("/"))
        name = found["name"] or ("all" if path.endswith("...") else path.rpartition("/")[2])
        return cls(path, name, repo) if name else None

    @classmethod
    def all_in(cls, text: str, after: str = "") -> list[Label]:
        """The absolute labels in a message, or only those that follow the pattern `after`."""
        found = re.finditer(f"(?:{after or _START_OF_A_WORD})({_IN_TEXT})", text)
        return list(filter(None, (cls.parse(each[each.lastindex or 0]) for each in found)))

    def __str__(self) -> str:
        if self.is_recursive and self.name == "all":
            return f"{self.repo}//{self.package}"
        return f"{self.repo}//{self.package}:{self.name}"

    @property
    def path(self) -> str:
        """That of the file which it names, from the root of its repository."""
        return f"{self.package}/{self.name}".lstrip("/")

    @property
    def whole_package(self) -> Label:
        return Label(self.package, "all", self.repo)

    @property
    def is_recursive(self) -> bool:
        return self.package.rpartition("/")[2] == "..."

    @property
    def is_wildcard(self) -> bool:
        return self.is_recursive or self.name in _WILDCARDS

    def may_be(self, other: Label) -> bool:
        return (self.package, self.name) == (other.package, other.name) and self.repo.may_be(other.repo)

    def covers(self, other: Label) -> bool:
        """Whether a command that names this also asks for `other`."""
        if not self.repo.may_be(other.repo):
            return False
        if self.is_recursive:
            return f"{other.package}/".startswith(self.package.removesuffix("..."))
        return self.package == other.package and (self.is_wildcard or self.name == other.name)

    def spelled_in(self, repo: Repo = MAIN) -> str:
        """How a BUILD file of `repo` writes it. The canonical name is the one that every repository can see."""
        if self.repo.may_be(repo):
            prefix = ""
        elif repo.is_main:
            prefix = f"@{self.repo.apparent_name}"
        else:
            prefix = f"@@{self.repo.name}" if repo.name != repo.apparent_name else f"@{self.repo.name}"
        return f"{prefix}//{self.package}:{self.name}"

    def written_in(self, package: str) -> str:
        """In the shortest form for a BUILD file of the workspace, as buildifier writes it."""
        if self.repo.is_main and self.package == package:
            return f":{self.name}"
        if self.package.rpartition("/")[2] == self.name:
            return f"{self.repo}//{self.package}"
        return str(self.repo) if not self.package and self.name == self.repo.name else str(self)
