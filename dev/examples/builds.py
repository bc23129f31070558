"""Reads and writes the examples of a remedy, in tests/examples. docs/writing-remedies.md describes each key."""

import functools
import json
import re
from pathlib import Path
from typing import Literal

import msgspec
import tomli

from bazelw.model.failure import Kind
from bazelw.model.owner import OwnerKind

EXAMPLES = Path(__file__).resolve().parents[2] / "tests/examples"

HOME = "/home/user"
WORKSPACE = f"{HOME}/project"
OUTPUT_ROOT = f"{HOME}/.cache/bazel/_bazel_user"
OUTPUT_BASE = f"{OUTPUT_ROOT}/5f2d0c1b7a9e4d3c8b6a0f1e2d3c4b5a"
SERVER = "127.0.0.1:8080"


class Reply(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a program told a check. It answers any call that has all the words of `asks`."""

    asks: list[str]
    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""


class Build(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    note: str = ""
    origin: Literal["recorded", "reported", "scripted"]
    source: str = ""
    bazel: str = ""
    rule_sets: str = ""
    command: str = ""
    exit_code: int | None = None
    saved: bool = False
    cwd: str = ""
    http_status: int = 0
    programs: list[str] | None = None
    env: dict[str, str] = {}
    setup: str = ""
    links: dict[str, str] = {}
    files: dict[str, str] = {}
    written: dict[str, str] = {}
    output_base: dict[str, str] = {}
    log: str = ""
    answer: str = ""
    replies: list[Reply] = []

    @property
    def is_saved_log(self) -> bool:
        return self.saved or self.origin == "reported"


class Variation(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, frozen=True):
    """The remedy's own message, in other circumstances. With no exit code it is in a saved log."""

    kind: Kind | None = None
    exit_code: int | None = None
    bazel: int | None = None
    owner: OwnerKind | None = None
    after_error: bool = False
    beside: str = ""


class Examples(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    command: str = ""
    match: list[str] = []
    no_match: list[str] = []
    near_matches: list[Variation] = []
    near_misses: list[Variation] = []
    builds: list[Build] = []


def path_of(remedy_id: str) -> Path:
    return EXAMPLES / f"{remedy_id}.toml"


def read(remedy_id: str) -> Examples:
    path = path_of(remedy_id)
    try:
        return msgspec.convert(tomli.loads(path.read_text(encoding="utf-8")), Examples)
    except (OSError, tomli.TOMLDecodeError, msgspec.ValidationError) as error:
        raise ValueError(f"{path}: {error}") from None


@functools.cache
def of_all() -> dict[str, Examples]:
    return {path.stem: read(path.stem) for path in sorted(EXAMPLES.glob("*.toml"))}


def write(remedy_id: str, examples: Examples) -> None:
    text = ""
    for key, value in msgspec.to_builtins(examples).items():
        if key == "builds":
            text += "".join(_table(key, build) for build in value)
        elif isinstance(value, list):
            text += f"{key} = [\n" + "".join(f"  {_value(item)},\n" for item in value) + "]\n"
        else:
            text += f"{key} = {_value(value)}\n"
    path_of(remedy_id).write_text(text.lstrip("\n"), encoding="utf-8")


def _table(name: str, values: dict) -> str:
    text = f"\n[[{name}]]\n"
    for key, value in values.items():
        if key == "replies":
            text += "".join(_table(f"{name}.{key}", reply) for reply in value)
        elif isinstance(value, dict):
            text += "".join(f"{key}.{_value(entry)} = {_value(item)}\n" for entry, item in value.items())
        else:
            text += f"{key} = {_value(value)}\n"
    return text


def _value(value: object) -> str:
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{key} = {_value(item)}" for key, item in value.items()) + " }"
    if isinstance(value, str) and not re.search(r"'''|[\x00-\x08\x0b-\x1f\x7f]", value):
        if "\n" in value:
            return f"'''\n{value}'''"
        if '"' in value and "'" not in value:
            return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)
