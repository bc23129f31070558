"""Whether the output of a command that succeeded is worth loading the catalogue for.

The texts to look for are derived from the remedies that hold for exit code 0, and cached until the catalogue changes.
"""

import os

from bazelw.catalogue.location import theme_folders
from bazelw.start import deferred
from bazelw.system import environ, files


def are_in(output: bytes, team_hints: list[str]) -> bool:
    may_complain = b"WARNING" in output or b"ERROR" in output
    hints = [*team_hints, *_of_catalogue()] if may_complain else team_hints
    return any(hint.encode() in output for hint in hints)


def _of_catalogue() -> list[str]:
    # git and pip replace a file to change it, which dates its folder.
    statuses = list(filter(None, map(files.status, theme_folders())))
    stamp = f"{len(statuses)} {sum(status.st_ctime_ns for status in statuses)}"
    path = os.path.join(environ.cache_folder(), "hints-1")
    # The stamp comes last, so that a file which was cut short does not count.
    *hints, cached_stamp = files.read_text(path).split("\0")
    if cached_stamp == stamp:
        return hints
    hints = deferred.catalogue_hints()
    try:
        if hints and os.path.isabs(path):
            files.write_atomically(path, "\0".join([*hints, stamp]).encode(), is_cache=True)
    except OSError:
        pass  # Then they are derived again next time.
    return hints
