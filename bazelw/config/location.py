"""Where the settings are, and a look at them that costs no slow import."""

import os

from bazelw.system import environ, files

WORKSPACE_FILE = ".bazelw.toml"


def user_file() -> str:
    return os.path.join(environ.config_folder(), "config.toml")


def paths(root: str | None) -> list[str]:
    """Those that exist, the weakest first."""
    candidates = [user_file(), f"{root}/{WORKSPACE_FILE}"] if root else [user_file()]
    return [path for path in candidates if files.exists(path)]


def mode_variable() -> str:
    return os.environ.get("BAZELW_MODE", "").strip().lower()


def may_turn_it_off(path: str) -> bool:
    """So that a file is parsed before Bazel starts only where that could matter."""
    lines = files.read_bytes(path).replace(b"\0", b"").lower().splitlines()
    return any(b"mode" in line and b"off" in line.partition(b"#")[0] for line in lines)
