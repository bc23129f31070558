"""Which flags undo which: of several that set the same thing, Bazel or the tool behind it takes the last."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence

from bazelw.bazel.invocation import Argument, Invocation, read_arguments
from bazelw.bazel.rc import Option, Options, RcFiles
from bazelw.knowledge import flags

# Inside a flag whose values add up, the last of each of these wins.
_TOOL_SETTINGS = ("std=", "Xmx", "trustStore=", "fuse-ld=", "rtlib=")
_ADD_UP = ("config", "features", "extra_toolchains", "sandbox_add_mount_pair", "sandbox_writable_path")
# The detected C++ toolchain takes these as lists of flags, for targets and for tools.
_VARIABLES = {"BAZEL_CXXOPTS": "cxxopt", "BAZEL_LINKOPTS": "linkopt"}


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


def overridden(
    typed: Invocation, added_flags: Sequence[str], added_startup: Sequence[str], rc: RcFiles
) -> list[Option]:
    """What is in force for a command that the added flags, or the configs among them, would undo.

    An option that comes from a variable has that for its section, and no path.
    """
    in_force_anyway = {id(option) for option in rc.in_force(Invocation((), typed.command, ()))}
    expanded = rc.in_force(Invocation((), typed.command, added_flags))
    added = [
        *read_arguments(added_startup),
        *(option.argument for option in expanded if id(option) not in in_force_anyway),
    ]
    settings, same, options = settings_of(added), set(map(str, added)), rc.in_force(typed)
    given = [*_from_variables(options), *rc.startup_in_force(typed), *options]
    winners = {setting_of(option.argument): option for option in given if _can_lose(option.argument)}
    return [option for setting, option in winners.items() if setting in settings and str(option.argument) not in same]


def _can_lose(argument: Argument) -> bool:
    """A -std for C, for the linker or for single files holds whatever --cxxopt follows."""
    if not setting_of(argument).endswith("std="):
        return bool(argument.name)
    return argument.name.removeprefix("host_") in ("copt", "cxxopt") and "++" in (argument.value or "")


def _from_variables(options: Options) -> list[Option]:
    found = []
    for variable, flag in _VARIABLES.items():
        passed = [value.partition("=") for value in (*options.values("action_env"), *options.values("repo_env"))]
        values = [
            os.environ.get(variable, ""),
            *(value for name, equals, value in passed if name == variable and equals),
        ]
        for value in filter(None, values[-1].split(":")):
            found += [Option(Argument(name, value, ()), section=variable) for name in (flag, f"host_{flag}")]
    return found
