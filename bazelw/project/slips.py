"""Whether one name is another, mistyped."""

import os
import re

_SHORTEST_NAME = 4
_SOURCE_ENDINGS = {".c", ".cc", ".h", ".hh", ".cpp", ".hpp", ".m", ".mm", ".s", ".S", ".js", ".ts", ".py", ".pyi"}


def is_slip(typed: str, real: str) -> bool:
    """One letter more, less or other, or two swapped. Another digit is another version, and no slip."""
    if typed == real or max(len(typed), len(real)) < _SHORTEST_NAME:
        return False
    if re.findall("[0-9]+", typed) != re.findall("[0-9]+", real) or _are_kinds_of_source(typed, real):
        return False
    pairs = enumerate(zip(typed, real, strict=False))
    first = next((index for index, (one, other) in pairs if one != other), min(len(typed), len(real)))
    wrong, right = typed[first:], real[first:]
    is_swap = wrong[:2] == right[:2][::-1] and wrong[2:] == right[2:]
    return is_swap or wrong[1:] in (right, right[1:]) or wrong == right[1:] or typed.lower() == real.lower()


def _are_kinds_of_source(first: str, second: str) -> bool:
    """cart.c may be missing although cart.h is there."""
    endings = {os.path.splitext(first)[1], os.path.splitext(second)[1]}
    return len(endings) == 2 and endings <= _SOURCE_ENDINGS
