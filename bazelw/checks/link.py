"""Checks for remedies/link."""

from __future__ import annotations

import dataclasses
import glob
import os
import re

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.checks.toolchain import actions, int128, libraries, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.model.change import Fix
from bazelw.model.failure import Failure
from bazelw.system import files
from bazelw.system.words import listing

_SPLIT = "framework_shared_object"
_PIP_PACKAGE = re.compile(r"pip_package|:wheel\b|\bpywrap|_pywrap")
_CUSTOM_OP = re.compile(r"custom_ops?\b|user_ops\b|_ops?\.so\b")
_STAY_SPLIT = (
    "Depend on the target that defines the symbol. Inside TensorFlow use tf_cc_binary or tf_custom_op_library.",
    "If the library has the symbol with or without [abi:cxx11], match its -D_GLIBCXX_USE_CXX11_ABI.",
)
# From this release on, the Linux sandbox has a /tmp of its own.
_PRIVATE_TMP = (7,)


@needs_build
def system_library(suspicion: Suspicion, build: Build) -> Finding | None:
    remedy, failure = suspicion.remedy, suspicion.failure
    typical = [symbol for symbol in failure.symbols if libraries.is_typical(remedy, symbol)]
    facts = {"symbols": listing(typical)} if typical else {}
    resolution = libraries.resolve(build, failure)
    if resolution is None:
        return dataclasses.replace(actions.unproved(build), facts=facts) if typical else None
    action = actions.failed_action(build, failure)
    if not action:
        return None
    if remedy.id not in resolution.flags:
        is_absent = resolution.unknown in typical and not libraries.is_installed(action, remedy, resolution.unknown)
        return Finding([f"{action.compiler} finds no library that has it"], facts) if is_absent else None
    flags = resolution.flags[remedy.id]
    facts = facts or {"symbols": listing(resolution.gains[remedy.id])}
    checked = [f"{action.compiler} finds it with {' '.join(flags)}"]
    if resolution.unknown:
        return Finding([*checked, f"no system library has {resolution.unknown}, so a retry would fail too"], facts)
    fix = trials.proved_fix(action, *(f"--{action.flag_prefix}linkopt={flag}" for flag in flags))
    facts |= {"linkopts": ", ".join(f'"{flag}"' for flag in flags), "place": build.shown(failure.location or "")}
    return Finding(checked, facts, fix=fix)


@needs_build
def link_int128_helper(suspicion: Suspicion, build: Build) -> Finding | None:
    resolution = libraries.resolve(build, suspicion.failure)
    action = actions.failed_action(build, suspicion.failure) if resolution else None
    if not resolution or not action:
        return actions.unproved(build)
    if not resolution.needs_supply and resolution.unknown not in suspicion.symbols:
        return None
    checked = [f"no library of {action.compiler} has it, so -lgcc would change nothing"]
    if resolution.unknown:
        return Finding([*checked, f"bazelw cannot supply {resolution.unknown}"])
    if not int128.is_proved_for(action):
        return Finding([*checked, "bazelw's own routine is proved for little-endian 32-bit ARM only"])
    try:
        archive = int128.supply(action)
    except OSError as error:
        return Finding([*checked, f"bazelw's own routine could not be stored: {error}"])
    if not archive:
        return Finding([*checked, "bazelw's own routine does not build with this toolchain"])
    flags = [f"--{action.flag_prefix}linkopt={archive}"]
    if os.path.realpath(archive).startswith("/tmp/") and build.version >= _PRIVATE_TMP:
        flags.append(f"--sandbox_add_mount_pair={archive}")
    checked.append(f"it links with bazelw's own {libraries.SUPPLIABLE}, compiled by that toolchain")
    return Finding(checked, fix=Fix.adding(*flags, depends_on=(trials.program(action), archive)))


@needs_build
def link_tensorflow_framework(suspicion: Suspicion, build: Build) -> Finding | None:
    failure = suspicion.failure
    if not actions.link_has_failed(build, failure):
        return actions.unproved(build)
    labels = " ".join([*build.invocation.targets, str(failure.target or ""), failure.description])
    if _PIP_PACKAGE.search(labels) or _CUSTOM_OP.search(labels) or _declares_custom_op(failure):
        checked = "this is the pip package or a custom op, which must share libtensorflow_framework.so at run time"
        return Finding([checked], advice=_STAY_SPLIT)
    if build.options.define(_SPLIT) != "true":
        checked = f"{_SPLIT} is not true, so the build is monolithic already and lacks a dependency"
        return Finding([checked], advice=_STAY_SPLIT)
    split_by = [option for option in build.options.named("define") if option.argument.value == f"{_SPLIT}=true"][-1]
    checked = f"{build.origin(split_by)} sets {_SPLIT}=true"
    if "monolithic" in build.options.values("config"):
        return Finding([f"{checked}, which undoes the --config=monolithic before it"])
    if build.client.rc.in_force(build.invocation.adding(["--config=monolithic"])).define(_SPLIT) == "false":
        return Finding([f"{checked}, and the rc files define the config"], fix=Fix.adding("--config=monolithic"))
    return Finding([checked], fix=Fix.adding(f"--define={_SPLIT}=false"))


def _declares_custom_op(failure: Failure) -> bool:
    if not failure.location:
        return False
    line = files.read_text(failure.path).splitlines()[failure.location.line - 1 : failure.location.line]
    return "custom_op" in "".join(line).partition("(")[0]


@needs_build
def link_fpic(suspicion: Suspicion, build: Build) -> Finding | None:
    failure = suspicion.failure
    link = actions.link_on_disk(build, failure) or actions.failed_action(build, failure)
    if not link or build.runs_remotely:
        return actions.unproved(build)
    complaints = "\n".join(line for line in failure.output if re.search(r"reloc|>>> referenced by|>>>    ", line))
    objects = re.findall(r"([^\s:()]{1,500}\.(?:a|lo|o))(?:\(([^\s:()]+\.o)\))?", complaints)
    if foreign := [path for path, member in objects if not _was_compiled_by_bazel(link, path, member)]:
        return Finding([f"Bazel did not compile {foreign[0]}, so no flag can change it"])
    has_flag = "-fPIC" in build.options.values(f"{link.flag_prefix}copt")
    if not objects or has_flag or any(".pic." in path + member for path, member in objects):
        return Finding(["the objects are compiled with -fPIC already, unless their rules' copts undo it"])
    return Finding([f"Bazel compiled {objects[0][0]} itself"], fix=Fix.adding(f"--{link.flag_prefix}copt=-fPIC"))


def _was_compiled_by_bazel(link: Action, path: str, member: str) -> bool:
    if not path.startswith("bazel-out/") or not os.path.exists(link.path(path)):
        return False
    if not member:
        return "/_objs/" in path
    folder, name = os.path.split(link.path(path))
    objects = os.path.join(folder, "_objs", os.path.splitext(name)[0].removeprefix("lib"))
    return bool(glob.glob(f"{glob.escape(objects)}/**/{glob.escape(member)}", recursive=True))


@needs_build
def other_linker(suspicion: Suspicion, build: Build) -> Finding | None:
    action = actions.local_action(build, suspicion.failure)
    if not action:
        return actions.unproved(build)
    in_use = ("bfd", *(argument.partition("=")[2] for argument in action.args if argument.startswith("-fuse-ld=")))[-1]
    # bfd does not know --start-lib, which Bazel passes once it has detected gold or lld.
    needs = ["-Wl,--start-lib", "-Wl,--end-lib"] if "-Wl,--start-lib" in action.args else []
    for name in ("lld", "gold", "bfd"):
        args = tuple(argument for argument in (*action.args, f"-fuse-ld={name}") if argument != "-shared")
        with trials.linker_of(dataclasses.replace(action, args=args)) as linker:
            if not in_use.endswith(name) and linker.lacks([], needs) == []:
                fix = trials.proved_fix(action, f"--{action.flag_prefix}linkopt=-fuse-ld={name}")
                return Finding([f"the link asks for {in_use}; {action.compiler} can link with {name}"], fix=fix)
    return Finding([f"the link asks for {in_use}, and no other linker here can take its place"])
