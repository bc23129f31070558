"""Links that need another layout, other objects or another linker."""

from __future__ import annotations

import dataclasses
import glob
import os
import re

from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.probes import actions, compiler, libraries
from bazelw.probes.actions import Action
from bazelw.probes.scene import Scene
from bazelw.system import files

_SPLIT = "framework_shared_object"
_PIP_PACKAGE = re.compile(r"pip_package|:wheel\b|\bpywrap|_pywrap")
_CUSTOM_OP = re.compile(r"custom_ops?\b|user_ops\b|_ops?\.so\b")


def split_framework(scene: Scene, suspicion: Suspicion) -> Finding | None:
    failure = suspicion.failure
    if not actions.link_has_failed(scene, failure):
        return None if scene.is_running else Finding([libraries.why_unproved(scene)])
    labels = " ".join([*scene.invocation.targets, failure.target, failure.description])
    if _PIP_PACKAGE.search(labels) or _CUSTOM_OP.search(labels) or _declares_custom_op(suspicion):
        checked = "this is the pip package or a custom op, which must share libtensorflow_framework.so at run time"
        return Finding([checked], advice=suspicion.remedy.advice[1:])
    if scene.options.define(_SPLIT) != "true":
        checked = f"{_SPLIT} is not true, so the build is monolithic already and lacks a dependency"
        return Finding([checked], advice=suspicion.remedy.advice[1:])
    split_by = [option for option in scene.options.named("define") if option.argument.value == f"{_SPLIT}=true"][-1]
    checked = f"{scene.origin(split_by)} sets {_SPLIT}=true"
    if "monolithic" in scene.options.values("config"):
        return Finding([f"{checked}, which undoes the --config=monolithic before it"])
    has_config = scene.rc.in_force(scene.invocation.adding(["--config=monolithic"])).define(_SPLIT) == "false"
    flag = "--config=monolithic" if has_config else f"--define={_SPLIT}=false"
    return Finding([checked + (", and the rc files define the config" if has_config else "")], fix=Fix(flags=(flag,)))


def _declares_custom_op(suspicion: Suspicion) -> bool:
    lines = files.read_text(suspicion.failure.path).splitlines()
    return "custom_op" in "".join(lines[suspicion.failure.line - 1 : suspicion.failure.line]).partition("(")[0]


def position_independent(scene: Scene, suspicion: Suspicion) -> Finding | None:
    failure = suspicion.failure
    link = actions.link_on_disk(scene, failure) or actions.failed_action(scene, failure)
    if not link or scene.runs_remotely:
        return None if scene.is_running else Finding([libraries.why_unproved(scene)])
    complaints = "\n".join(line for line in failure.output if re.search(r"reloc|>>> referenced by|>>>    ", line))
    named = dict.fromkeys(re.findall(r"([^\s:()]{1,500}\.(?:a|lo|o))(?:\(([^\s:()]+\.o)\))?", complaints))
    if foreign := [path for path, member in named if not _was_compiled_by_bazel(link, path, member)]:
        return Finding([f"Bazel did not compile {foreign[0]}, so no flag can change it"])
    if (
        not named
        or "-fPIC" in scene.options.values(f"{link.side}copt")
        or any(".pic." in "".join(one) for one in named)
    ):
        return Finding(["the objects are compiled with -fPIC already, unless their rules' copts undo it"])
    return Finding([f"Bazel compiled {next(iter(named))[0]} itself"], fix=Fix(flags=(f"--{link.side}copt=-fPIC",)))


def _was_compiled_by_bazel(link: Action, path: str, member: str) -> bool:
    if not path.startswith("bazel-out/") or not os.path.exists(link.path(path)):
        return False
    if not member:
        return "/_objs/" in path
    folder, name = os.path.split(link.path(path))
    objects = os.path.join(folder, "_objs", os.path.splitext(name)[0].removeprefix("lib"))
    return bool(glob.glob(f"{glob.escape(objects)}/**/{glob.escape(member)}", recursive=True))


def other_linker(scene: Scene, suspicion: Suspicion) -> Finding | None:
    action = actions.local_action(scene, suspicion.failure)
    if not action:
        return Finding([libraries.why_unproved(scene)])
    in_use = ("bfd", *(word.partition("=")[2] for word in action.args if word.startswith("-fuse-ld=")))[-1]
    # bfd does not know --start-lib, which Bazel passes once it has detected gold or lld.
    needs = ["-Wl,--start-lib", "-Wl,--end-lib"] if "-Wl,--start-lib" in action.args else []
    for name in ("lld", "gold", "bfd"):
        args = tuple(word for word in (*action.args, f"-fuse-ld={name}") if word != "-shared")
        with compiler.linker_of(dataclasses.replace(action, args=args)) as linker:
            if not in_use.endswith(name) and linker.lacks([], needs) == []:
                fix = compiler.proved_fix(action, f"--{action.side}linkopt=-fuse-ld={name}")
                return Finding([f"the link asks for {in_use}; {action.compiler} can link with {name}"], fix=fix)
    return Finding([f"the link asks for {in_use}, and no other linker here can take its place"])
