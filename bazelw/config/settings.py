"""The settings in force: the variables, over the workspace's file, over the user's."""

from __future__ import annotations

import os

from bazelw.system import environ, files

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bazelw.diagnose.remedy import Remedy

MODES = ("auto", "ask", "strict", "explain", "off")
WORKSPACE_FILE = ".bazelw.toml"


class Settings:
    """`sources` says where each key was set. `levels` holds the remedies that were promoted, demoted or turned off."""

    def __init__(self) -> None:
        self.mode = "auto"
        self.max_attempts = 4
        self.remember = not environ.in_ci()
        self.default_targets: dict[str, list[str]] = {}
        self.levels: dict[str, str] = {}
        self.own_remedies: dict[str, Remedy] = {}
        self.sources: dict[str, str] = {}
        self.problems: list[str] = []


def user_file() -> str:
    return os.path.join(environ.config_folder(), "config.toml")


def paths(root: str | None) -> list[str]:
    """Those that exist, the weakest first."""
    return [path for path in (user_file(), root and f"{root}/{WORKSPACE_FILE}") if path and files.exists(path)]


def mode_variable() -> str:
    return os.environ.get("BAZELW_MODE", "").strip().lower()


def may_be_off(root: str | None) -> bool:
    """A cheap look, so that the files are parsed before Bazel starts only where that could matter."""
    lines = (line for path in paths(root) for line in files.read_text(path).splitlines())
    return any("mode" in line and "off" in line.partition("#")[0] for line in lines)


def load(root: str | None) -> Settings:
    settings = Settings()
    for path in paths(root):
        from bazelw.config import settings_file

        settings_file.read_into(settings, path, is_users_own=path == user_file())
    if mode := mode_variable():
        # Whoever mistyped `explain` or `strict` did not want a fix to go through.
        settings.mode, settings.sources["mode"] = mode if mode in MODES else "explain", "BAZELW_MODE"
        if mode not in MODES:
            from bazelw.system.words import unknown

            settings.problems.append(f"BAZELW_MODE: {unknown('mode', mode, MODES)} Nothing will be changed")
    return settings


_loaded: dict[str | None, Settings] = {}


def in_force(root: str | None) -> Settings:
    """Reads them at the first call, and then warns of what is wrong with them."""
    if root not in _loaded:
        try:
            _loaded[root] = load(root)
        except Exception as error:
            from bazelw.system import crash

            crash.report("reading the settings", error)
            _loaded[root] = Settings()
            _loaded[root].mode = "explain"
        for problem in _loaded[root].problems:
            from bazelw.system import log

            log.warn(problem)
    return _loaded[root]
