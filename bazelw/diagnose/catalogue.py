"""Finds and loads the remedies that ship with bazelw."""

from __future__ import annotations

import functools
from pathlib import Path

import tomli

from bazelw.diagnose.remedy import Remedy, parse_remedy
from bazelw.system import log

_PACKAGE = Path(__file__).resolve().parent.parent


@functools.cache
def paths() -> dict[str, Path]:
    """By id. They lie inside the package once installed, and beside it in a clone."""
    folder = _PACKAGE / "remedies" if (_PACKAGE / "remedies").is_dir() else _PACKAGE.parent / "remedies"
    return {path.stem: path for path in sorted(folder.glob("*/*.toml"))}


def load_one(remedy_id: str) -> Remedy:
    text = paths()[remedy_id].read_text(encoding="utf-8").partition("\n[[examples.builds]]")[0]
    return parse_remedy({"id": remedy_id} | tomli.loads(text))


@functools.cache
def load() -> tuple[Remedy, ...]:
    remedies = []
    for remedy_id, path in paths().items():
        try:
            remedies.append(load_one(remedy_id))
        except (OSError, ValueError) as error:
            log.warn(f"{path} is ignored: {error}")
    return tuple(remedies)
