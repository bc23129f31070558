"""Other spellings of an argument: the name that another release uses, and what a web page made of it."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from bazelw.bazel.invocation import Argument
from bazelw.knowledge import flags

# Old name: new name, and what goes in front of the value.
_MERGED = {
    "local_ram_resources": ("local_resources", "memory="),
    "local_cpu_resources": ("local_resources", "cpu="),
    "local_extra_resources": ("local_resources", ""),
}
_PROVISIONAL = "experimental_"
_NUMBER = r"\d{1,9}(?:\.\d*)?|\.\d+"
_DASHES = "\u2010\u2011\u2012\u2013\u2014\u2015\u2212"
_QUOTES = "‘’“”„"
_SPACES = "\u00a0\u202f\u2009"
TYPOGRAPHIC = re.compile(f"[{_DASHES}{_QUOTES}{_SPACES}\u200b]")


def renamings(argument: Argument, only_newer: bool) -> list[Argument]:
    """The same setting under the names that other releases have for it. Ask Bazel which it knows."""
    if argument.name in _MERGED:
        name, prefix = _MERGED[argument.name]
        return [_spelled(name, prefix + (argument.value or "VALUE"))]
    if argument.name == "local_resources":
        return [] if only_newer else _before_merge(argument.value or "memory=VALUE")
    found = []
    for negation in ("", "no") if argument.name.startswith("no") else ("",):
        names = _other_names(argument.name.removeprefix(negation), only_newer)
        found += [_spelled(negation + name, argument.value) for name in names]
    return found


def replacements(argument: Argument, only_newer: bool) -> list[list[Argument]]:
    """As `renamings`, but one flag may have become two."""
    return split_resources(argument) or [[other] for other in renamings(argument, only_newer)]


def _before_merge(resource: str) -> list[Argument]:
    if "=" not in resource:
        return []
    name, prefix = next((name, prefix) for name, (_, prefix) in _MERGED.items() if resource.startswith(prefix))
    return [_spelled(name, resource.removeprefix(prefix))]


def split_resources(argument: Argument) -> list[list[Argument]]:
    """`--local_resources=RAM,CPU,IO`, which ended with Bazel 2, as two flags: by their old names, and by the new."""
    found = re.fullmatch(rf"({_NUMBER}),({_NUMBER})(?:,(?:{_NUMBER}))?", argument.value or "")
    if argument.name != "local_resources" or not found:
        return []
    memory, cores = (str(math.ceil(float(number))) for number in found.groups())
    return [
        [_spelled("local_ram_resources", memory), _spelled("local_cpu_resources", cores)],
        [_spelled("local_resources", f"memory={memory}"), _spelled("local_resources", f"cpu={cores}")],
    ]


def _other_names(name: str, only_newer: bool) -> list[str]:
    table = {flag.name: flag for flag in flags.all_flags()}
    names = [other for other, flag in table.items() if flag.old_name == name]
    if name.startswith(_PROVISIONAL) and name.removeprefix(_PROVISIONAL) in table:
        names.append(name.removeprefix(_PROVISIONAL))
    if not only_newer and name in table:
        names += filter(None, [table[name].old_name, _PROVISIONAL + name if _PROVISIONAL + name in table else ""])
    # A switch that became a flag with a value, or the reverse, is another setting.
    return [other for other in names if name not in table or table.get(other, table[name]).kind == table[name].kind]


def _spelled(name: str, value: str | None) -> Argument:
    return Argument(name, value, [f"--{name}" if value is None else f"--{name}={value}"])


def in_ascii(words: Sequence[str]) -> list[str]:
    """The words that a shell would have made of the same line with plain quotes, dashes and spaces."""
    plain, index = [], 0
    while index < len(words):
        word, index = words[index], index + 1
        if _count_quotes(word) % 2 and re.match(f"(?:[^{_QUOTES}]*=)?[{_QUOTES}]", word):
            closing = next((at for at in range(index, len(words)) if _count_quotes(words[at]) % 2), None)
            if closing is not None:
                word, index = " ".join([word, *words[index : closing + 1]]), closing + 1
        if _count_quotes(word):
            unquoted = re.sub(f"^([^{_QUOTES}]*=|)[{_QUOTES}](.*)[{_QUOTES}]$", r"\1\2", word)
            plain.append(_with_plain_dashes(unquoted))
        else:
            parts = re.split(f"[{_SPACES}]", word.replace("\u200b", ""))
            plain += [_with_plain_dashes(part) for part in parts if part or not word]
    return plain


def _count_quotes(word: str) -> int:
    return sum(map(word.count, _QUOTES))


def _with_plain_dashes(word: str) -> str:
    if found := re.match(f"(?=-?[{_DASHES}])[-{_DASHES}]+(\\w+)", word):
        name = found[1]
        is_long = len(name) > 1 and (flags.look_up(name) or flags.is_startup(name))
        word = ("--" if is_long else "-") + word[found.start(1) :]
    return re.sub(f"^(--\\w+opt=)[{_DASHES}]", r"\1-", word)
