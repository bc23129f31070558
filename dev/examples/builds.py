"""Reads and writes the `[[examples.builds]]` of a remedy's file. docs/writing-remedies.md describes each key."""

import json
import re
from pathlib import Path
from typing import Literal

import msgspec
import tomli

REMEDIES = Path(__file__).resolve().parents[2] / "remedies"

HOME = "/home/user"
WORKSPACE = f"{HOME}/project"
OUTPUT_ROOT = f"{HOME}/.cache/bazel/_bazel_user"
OUTPUT_BASE = f"{OUTPUT_ROOT}/5f2d0c1b7a9e4d3c8b6a0f1e2d3c4b5a"
SERVER = "127.0.0.1:8080"

_FIRST_BUILD = re.compile(r"(?m)^\[\[examples\.builds\]\]")


class Reply(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True):
    """What a program told a check. It answers any call that has all the words of `asks`."""

    asks: list[str]
    exit_code: int = 0
    stdout: str = ""
    stderr: str = ""


class Build(msgspec.Struct, forbid_unknown_fields=True, omit_defaults=True, kw_only=True):
    note: str = ""
    bazel: str
    command: str
    exit_code: int | None = None
    origin: Literal["recorded", "reconstructed"]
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


class Examples(msgspec.Struct, forbid_unknown_fields=True):
    match: list[str] = []
    no_match: list[str] = []
    command: str = ""
    builds: list[Build] = []


def paths() -> dict[str, Path]:
    return {path.stem: path for path in sorted(REMEDIES.glob("*/*.toml"))}


def read(path: Path) -> Examples:
    try:
        return msgspec.convert(tomli.loads(path.read_text(encoding="utf-8")).get("examples", {}), Examples)
    except (tomli.TOMLDecodeError, msgspec.ValidationError) as error:
        raise ValueError(f"{path}: {error}") from None


def write(path: Path, builds: list[Build]) -> None:
    """Replaces the builds, which end the file."""
    head = _FIRST_BUILD.split(path.read_text(encoding="utf-8"))[0].rstrip("\n") + "\n"
    tables = [_table("examples.builds", msgspec.to_builtins(build)) for build in builds]
    path.write_text(head + "".join(tables), encoding="utf-8")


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
    if isinstance(value, str) and not re.search(r"'''|[\x00-\x08\x0b-\x1f\x7f]", value):
        if "\n" in value:
            return f"'''\n{value}'''"
        if '"' in value and "'" not in value:
            return f"'{value}'"
    return json.dumps(value, ensure_ascii=False)
