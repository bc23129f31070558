"""Checks parsed TOML or JSON against a type. msgspec does the checking; this puts its complaints into plain words."""

from __future__ import annotations

import functools
import re
from collections.abc import Hashable
from typing import Any, TypeVar, cast

import msgspec
from msgspec import inspect

from bazelw.system.words import unknown

_T = TypeVar("_T")
_TYPE_NAMES = {"str": "text", "int": "a whole number", "bool": "true or false", "array": "a list", "object": "a table"}


class FormatError(ValueError):
    pass


def convert(value: object, wanted: type[_T]) -> _T:
    """Also takes one item in place of a list, and a choice in another letter case or between spaces."""
    info = _type_info(cast(Hashable, wanted))
    try:
        return msgspec.convert(_tidied(value, info), wanted)
    except msgspec.ValidationError as error:
        raise FormatError(_in_plain_words(str(error), info)) from None


@functools.cache
def _type_info(wanted: Any) -> inspect.Type:
    return inspect.type_info(wanted)


def _without_none(info: inspect.Type) -> inspect.Type:
    return info.types[0] if isinstance(info, inspect.UnionType) else info


def _tidied(value: object, info: inspect.Type) -> object:
    info = _without_none(info)
    if isinstance(info, inspect.EnumType) and isinstance(value, str):
        return value.strip().lower()
    if isinstance(info, inspect.VarTupleType):
        return [_tidied(item, info.item_type) for item in (value if isinstance(value, list) else [value])]
    if isinstance(info, inspect.StructType) and isinstance(value, dict):
        fields = [field for field in info.fields if field.name in value]
        return value | {field.name: _tidied(value[field.name], field.type) for field in fields}
    return value


def _type_at(info: inspect.Type, steps: list[str]) -> inspect.Type:
    for step in steps:
        info = _without_none(info)
        if isinstance(info, inspect.StructType):
            info = next(field.type for field in info.fields if field.name == step)
        elif isinstance(info, inspect.VarTupleType):
            info = info.item_type
        elif isinstance(info, inspect.DictType):
            info = info.value_type
    return _without_none(info)


def _in_plain_words(message: str, info: inspect.Type) -> str:
    complaint, _, path = message.partition(" - at `$")
    steps = re.findall(r"\w+|\[[^\]]*\]", path)
    keys = [step for step in steps if not step.startswith("[")]
    return ": ".join([*keys, _reworded(complaint, _type_at(info, steps))])


def _reworded(complaint: str, info: inspect.Type) -> str:
    if (key := re.fullmatch(r"(?s)Object contains unknown field `(.*)`", complaint)) and isinstance(
        info, inspect.StructType
    ):
        return unknown("key", key[1], [field.name for field in info.fields])
    if key := re.fullmatch(r"Object missing required field `(.*)`", complaint):
        return f"the key '{key[1]}' is missing"
    if (value := re.fullmatch(r"(?s)Invalid enum value .(.*).", complaint)) and isinstance(info, inspect.EnumType):
        return unknown(info.cls.__name__.lower(), value[1], [member.value for member in info.cls])
    if isinstance(info, inspect.IntType) and info.le is not None:
        return f"must be a whole number from {info.ge} to {info.le}"
    if types := re.fullmatch(r"Expected `(\w+)[^`]*`, got `(\w+)`", complaint):
        return f"must be {_TYPE_NAMES.get(types[1], types[1])}, not {_TYPE_NAMES.get(types[2], types[2])}"
    return complaint
