"""Finds and loads the remedies that ship with bazelw."""

from __future__ import annotations

import functools
import re
from pathlib import Path

import tomli

from bazelw.catalogue.location import remedy_files
from bazelw.model.remedy import Remedy
from bazelw.system import log, schema

# The examples come last in a file. They are most of it, and no build needs them.
_EXAMPLES = re.compile(r"\n\[{1,2}examples\b")


@functools.cache
def paths() -> dict[str, Path]:
    """By id."""
    return {path.stem: path for path in map(Path, remedy_files())}


def load_one(remedy_id: str) -> Remedy:
    path = paths()[remedy_id]
    table = tomli.loads(_EXAMPLES.split(path.read_text(encoding="utf-8"), maxsplit=1)[0])
    return schema.convert(table | {"id": remedy_id, "theme": path.parent.name}, Remedy)


@functools.cache
def load() -> tuple[Remedy, ...]:
    remedies = []
    for remedy_id, path in paths().items():
        try:
            remedies.append(load_one(remedy_id))
        except (OSError, ValueError) as error:
            log.warn(f"{path} is ignored: {error}")
    return tuple(remedies)


def sample_lines(remedy: Remedy) -> list[str]:
    """A few lines of a log that it matches."""
    if remedy.source or remedy.id not in paths():
        samples = remedy.examples.match
    else:
        samples = tomli.loads(paths()[remedy.id].read_text(encoding="utf-8")).get("examples", {}).get("match")
    return samples[0].strip().splitlines() if samples else []
