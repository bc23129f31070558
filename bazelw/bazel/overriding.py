"""Which flags undo which: of several that set the same thing, Bazel or the tool behind it takes the last."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from bazelw.bazel import flags
from bazelw.bazel.invocation import Argument, Invocation, read_arguments
from bazelw.bazel.rc import RcFiles

# Inside a flag whose values add up, the last of each of these wins.
_TOOL_SETTINGS = ("std=", "Xmx", "trustStore=", "fuse-ld=", "rtlib=")
_ADD_UP = ("config", "features", "extra_toolchains", "sandbox_add_mount_pair", "sandbox_writable_path")


def setting_of(argument: Argument) -> str:
    """The thing of which the last value wins; empty if values only add up."""
    name, value = argument.name, argument.value or ""
    if name.endswith(("opt", "_jvm_args")):
        side = "host " if name.startswith("host_") else ""
        if value.lower() in ("-fpic", "-fno-pic"):
            return f"{side}pic"
        return next((side + start for start in _TOOL_SETTINGS if start in value), "")
    if name.endswith(("_env", "_header")) or name in ("define", "local_resources"):
        return f"{name} {value.partition('=')[0]}"
    flag = flags.look_up(name)
    return "" if name in _ADD_UP else (flag.name if flag else name)


def settings_of(arguments: Iterable[Argument]) -> set[str]:
    return set(map(setting_of, arguments)) - {""}


def typed_and_overridden(
    typed: Invocation, added_flags: Sequence[str], added_startup: Sequence[str], rc: RcFiles
) -> list[Argument]:
    """What the user typed that the added flags, or the configs among them, would undo."""
    in_force_anyway = {id(option) for option in rc.in_force(Invocation((), typed.command, ()))}
    expanded = rc.in_force(Invocation((), typed.command, added_flags))
    added = [
        *read_arguments(added_startup),
        *(option.argument for option in expanded if id(option) not in in_force_anyway),
    ]
    settings, same = settings_of(added), set(map(str, added))
    given = [*typed.startup_options, *typed.flags]
    return [argument for argument in given if setting_of(argument) in settings and str(argument) not in same]
