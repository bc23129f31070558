"""The words that several remedies share, from remedies/phrases. A check puts them into its facts."""

import functools
from pathlib import Path

import tomli

from bazelw.catalogue.location import PHRASES, top_folder
from bazelw.model.remedy import fill


@functools.cache
def load() -> dict[str, str]:
    tables = (tomli.loads(path.read_text(encoding="utf-8")) for path in Path(top_folder(), PHRASES).glob("*.toml"))
    return {name: text for table in tables for name, text in table.items()}


def say(phrase: str, /, **facts: object) -> str:
    return fill(load()[phrase], {name: str(value) for name, value in facts.items()})
