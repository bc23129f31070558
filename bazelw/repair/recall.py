"""Which remembered fixes hold for a command."""

from __future__ import annotations

import binascii
import os

from bazelw.bazel import workspace
from bazelw.bazel.invocation import BUILDING, Argument, Invocation, read_arguments
from bazelw.config import settings
from bazelw.repair import store
from bazelw.system import notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from bazelw.bazel.locate import Bazel
    from bazelw.repair.store import Remembered

# With other flags than the build's, these would discard its analysis cache or report other paths.
_CONFIGURED = BUILDING | {"cquery", "aquery", "info"}
CHOOSES_PLATFORM = frozenset(
    """cpu host_cpu platforms host_platform android_platforms fat_apk_cpu android_cpu ios_multi_cpus macos_cpus
    apple_platform_type compiler host_compiler crosstool_top host_crosstool_top android_crosstool_top extra_toolchains
    extra_execution_platforms remote_executor""".split()  # noqa: SIM905
)
_CHOOSES_CONFIGURATION = CHOOSES_PLATFORM | {"config", "compilation_mode", "define"}
_CHOOSES_RC_FILES = ("bazelrc", "ignore_all_rc_files", "noworkspace_rc", "nohome_rc", "nosystem_rc")


def chooses_platform(flag: Argument) -> bool:
    value = flag.value or ""
    is_compiler = flag.name.endswith("_env") and value.startswith("CC=")
    return (
        flag.name in CHOOSES_PLATFORM
        or is_compiler
        or (flag.name.endswith("opt") and value.startswith(("-m32", "--target", "--sysroot")))
    )


def configuration_of(invocation: Invocation) -> list[str]:
    chosen = [
        flag
        for flag in invocation.flags
        if flag.name in _CHOOSES_CONFIGURATION or chooses_platform(flag) or "//" in flag.name
    ]
    return [str(flag) for flag in chosen]


def scope_of(bazel: Bazel, invocation: Invocation, flags: list[str], startup: list[str]) -> str:
    """A digest of all that must be the same for a fix with these words to hold."""
    binary = os.stat(bazel.path)
    parts = [
        os.path.realpath(bazel.path),
        f"{binary.st_size} {binary.st_mtime_ns}",
        bazel.pin.label if bazel.pin else "",
    ]
    parts += [str(option) for option in invocation.startup_options if option.name in _CHOOSES_RC_FILES]
    if flags:
        parts += [
            *sorted(configuration_of(invocation), key=lambda flag: flag.partition("=")[0]),
            os.environ.get("CC", ""),
        ]
    # The fix comes last and wins. So once the user asks for another standard, heap or number of jobs, it steps back.
    overridden = {_setting_of(argument) for argument in read_arguments([*startup, *flags])} - {""}
    parts += [str(one) for one in (*invocation.startup_options, *invocation.flags) if _setting_of(one) in overridden]
    return f"{binascii.crc32(os.fsencode(chr(0).join(parts))):08x}"


def _setting_of(argument: Argument) -> str:
    """The thing of which the last value wins; empty if values only add up."""
    if argument.name.endswith(("opt", "_jvm_args")):
        value = argument.value or ""
        return next((start for start in ("std=", "Xmx", "trustStore=", "fuse-ld=") if start in value), "")
    return "" if argument.name.endswith("_env") or argument.name in ("config", "define") else argument.name


def targets_of(invocation: Invocation, root: str) -> list[str]:
    words = invocation.targets
    if invocation.command in ("cquery", "aquery"):
        words = " ".join(words).translate(str.maketrans("(),\"'", "     ")).split()
    package = workspace.current_package(root)
    return sorted(workspace.absolute_label(word, package) for word in words if not word.startswith("-"))


def recall(bazel: Bazel, invocation: Invocation, announced: Sequence[Remembered] = ()) -> list[Remembered]:
    """Also says which it applies, unless that was `announced` before, and forgets those that have lapsed."""
    if not (root := bazel.root):
        return []
    memory = store.load(root)
    if not (entries := [entry for entry in memory.fixes if _holds(entry, bazel, root, invocation)]):
        return []
    in_force = settings.in_force(root)
    if not in_force.remember or in_force.mode not in ("auto", "ask"):
        return []
    refusals = {"off", "advice", "never"}
    entries = [
        one for one in entries if refusals.isdisjoint([in_force.levels.get(one.remedy), memory.answers.get(one.remedy)])
    ]
    if lapsed := [entry for entry in entries if entry.has_lapsed]:
        with store.editing(root) as latest:
            latest.drop(lapsed)
    entries = [entry for entry in entries if entry not in lapsed and not set(entry.words) <= set(invocation.argv)]
    old = [word for entry in announced for word in entry.words]
    if new := [word for entry in entries for word in entry.words if word not in old]:
        notice.say(f"adding the remembered {' '.join(new)} (see: bazelw fixes)")
    return entries


def _holds(entry: Remembered, bazel: Bazel, root: str, invocation: Invocation) -> bool:
    if entry.flags and invocation.command not in _CONFIGURED:
        return False
    if entry.failed_targets or entry.requested_targets:
        requested = set(targets_of(invocation, root))
        is_same_request = entry.requested_targets and requested.issuperset(entry.requested_targets)
        if not is_same_request and requested.isdisjoint(entry.failed_targets):
            return False
    return entry.scope == scope_of(bazel, invocation, entry.flags, entry.startup)


def applied_to(invocation: Invocation, entries: list[Remembered]) -> Invocation:
    for entry in entries:
        invocation = invocation.with_startup(entry.startup).adding(entry.flags)
    return invocation
