"""Where the catalogue's files are. A good build may ask, so this imports nothing slow."""

import os

from bazelw.system import files

_PACKAGE = os.path.dirname(os.path.dirname(os.path.realpath(__file__)))


def theme_folders() -> list[str]:
    """They lie inside the package once installed, and beside it in a clone."""
    folder = f"{_PACKAGE}/remedies"
    if not os.path.isdir(folder):
        folder = f"{os.path.dirname(_PACKAGE)}/remedies"
    return [f"{folder}/{theme}" for theme in files.list_folder(folder)]


def remedy_files() -> list[str]:
    paths = (f"{theme}/{name}" for theme in theme_folders() for name in files.list_folder(theme))
    return [path for path in paths if path.endswith(".toml")]
