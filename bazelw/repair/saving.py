"""Turns remembered fixes into lines of .bazelrc."""

from __future__ import annotations

import re
from dataclasses import dataclass

from bazelw.bazel.invocation import Argument, Invocation, read_arguments
from bazelw.bazel.rc import RcFiles
from bazelw.state.store import Remembered

_NEW_CONFIG = "build:NAME"
_LOCAL_PATH = re.compile(r"(?:=|-[BIL])[/~](?!/)")
_TOOLCHAIN_FLAGS = frozenset(
    """cpu host_cpu platforms host_platform android_platforms fat_apk_cpu android_cpu ios_multi_cpus macos_cpus
    apple_platform_type compiler host_compiler crosstool_top host_crosstool_top android_crosstool_top extra_toolchains
    extra_execution_platforms remote_executor features""".split()  # noqa: SIM905
)


@dataclass(frozen=True)
class Saving:
    """`lines` is empty if the file has them already. With a `refusal` they are what to add by hand."""

    entry: Remembered
    lines: list[str]
    refusal: str = ""
    needs_config: bool = False


def plan(entries: list[Remembered], root: str) -> list[Saving]:
    rc = RcFiles(Invocation((), "build", ()), root)
    present = {(option.section, str(option.argument)) for option in rc.options if option.path.startswith(root + "/")}
    plans = []
    for entry in entries:
        section, refusal = _section_for(entry, rc)
        pairs = [*(("startup", word) for word in entry.startup), *((section, word) for word in entry.flags)]
        lines = [f"{head} {_quoted(word)}" for head, word in pairs if (head, word) not in present]
        if any(map(_LOCAL_PATH.search, entry.arguments)):
            refusal = "it names a path of this machine, which has no place in a shared file"
        if entry.is_for_this_machine:
            refusal = "it suits this machine's memory, which has no place in a shared file"
        if not refusal:
            present.update(pairs)
        comment = f"# {entry.reason} [bazelw: {entry.remedy}]"
        plans.append(Saving(entry, [comment, *lines] if lines else [], refusal, needs_config=section == _NEW_CONFIG))
    return plans


def _section_for(entry: Remembered, rc: RcFiles) -> tuple[str, str]:
    chosen = read_arguments(entry.configuration)
    configs = [flag.value or "" for flag in chosen if flag.name == "config"]

    def has_own_toolchain(config: str) -> bool:
        options = rc.in_force(Invocation((), "test", [f"--config={config}"]))
        return any(":" in option.section and _chooses_toolchain(option.argument) for option in options)

    if by_hand := [str(flag) for flag in chosen if _chooses_toolchain(flag)]:
        return _NEW_CONFIG, f"it holds only with {' '.join(by_hand)}, and no config stands for that"
    best = [*configs, *filter(has_own_toolchain, configs)]
    return f"build:{best[-1]}" if best else "build", ""


def _chooses_toolchain(flag: Argument) -> bool:
    """A fix that was found with such a flag would do harm to a build without it."""
    value = flag.value or ""
    is_compiler = flag.name.endswith("_env") and value.startswith("CC=")
    is_target = flag.name.endswith("opt") and value.startswith(
        ("-m32", "--target", "--sysroot", "-fsanitize", "-stdlib")
    )
    return flag.name in _TOOLCHAIN_FLAGS or is_compiler or is_target


def _quoted(word: str) -> str:
    return re.sub(r"""([\s'"\\#])""", r"\\\1", word)


def appended(before: bytes, lines: list[str]) -> bytes:
    """Keeps every byte of `before`, and its kind of line ending."""
    newline = b"\r\n" if b"\r\n" in before else b"\n"
    # The empty line also ends a last line that is continued by a backslash.
    gap = b"" if not before else newline if before.endswith(b"\n") else newline * 2
    return before + gap + b"".join(line.encode(errors="surrogateescape") + newline for line in lines)
