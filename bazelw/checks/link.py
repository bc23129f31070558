"""Checks for remedies/link."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Sequence

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source, needs_build
from bazelw.checks.toolchain import actions, detection, int128, libraries, linker, own_symbols, packages, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.checks.toolchain.own_symbols import Claim
from bazelw.checks.toolchain.trials import InconclusiveError
from bazelw.model.change import Fix, Level
from bazelw.model.failure import Failure
from bazelw.model.label import MAIN, Repo
from bazelw.model.remedy import Remedy
from bazelw.model.suspicion import Suspicion
from bazelw.system import files
from bazelw.system.words import listing
from bazelw.workspace import module_file, workspace_file

_SPLIT = "framework_shared_object"
_PIP_PACKAGE = re.compile(r"pip_package|:wheel\b|\bpywrap|_pywrap")
_CUSTOM_OP = re.compile(r"custom_ops?\b|user_ops\b|_ops?\.so\b")
_STAY_SPLIT = (
    "Depend on the target that defines the symbol. Inside TensorFlow use tf_cc_binary or tf_custom_op_library.",
    "If the library has the symbol with or without [abi:cxx11], match its -D_GLIBCXX_USE_CXX11_ABI.",
)
# From this release on, the Linux sandbox has a /tmp of its own.
_PRIVATE_TMP = (7,)
_TEST = re.compile(r"(?i)tests?$")
_LINKED_FILE = re.compile(r"(?:bazel-out|external)/[^\s:()]{1,500}\.(?:a|lo|o)\b")
_LINES_OF_A_DUPLICATE = 5
_OF_THE_TOOLCHAIN = {
    "stdc++": "Install libstdc++-N-dev, where N is the newest gcc on the system, which clang picks. "
    "For a static link on Fedora, install libstdc++-static.",
    "c++": "Install libc++-dev and libc++abi-dev, in the version of your clang.",
    "atomic": "Install libatomic1 and libgcc-N-dev (libatomic on Fedora). macOS has no libatomic, and needs none.",
} | dict.fromkeys(("c", "m"), "Install libc6-dev. For a static link on Fedora, install glibc-static.")
_FOR_ANOTHER_TARGET = "A toolchain with its own sysroot does not see the system's, and needs the library in deps."
# Of the libraries that bazelw may link, those that are no part of a toolchain, with the names of their repositories.
_REPOSITORIES = {"-lz": r"(?:\w+_)?(?:zlib|libz)(?:[_-](?:ng|archive))?"}
_LINKERS = ("lld", "gold", "bfd")


@needs_build
def system_library(suspicion: Suspicion, build: Build) -> Finding | None:
    remedy, failure = suspicion.remedy, suspicion.failure
    typical = [symbol for symbol in failure.symbols if libraries.is_typical(remedy, symbol)]
    facts = {"symbols": listing(typical)} if typical else {}
    resolution = libraries.resolve(build, failure)
    if resolution.doubt:
        return Finding([f"nothing: {resolution.doubt}"], facts) if typical else None
    if remedy.id not in resolution.flags and resolution.unknown not in typical:
        return None
    claims = resolution.claims.get(remedy.id, [])
    if not (action := actions.failed_action(build, failure)) or any(claim.is_certain for claim in claims):
        return None
    if remedy.id not in resolution.flags:
        return _library_is_absent(action, remedy, resolution.unknown, facts)
    flags = resolution.flags[remedy.id]
    facts = facts or {"symbols": listing(resolution.gains[remedy.id])}
    checked = [f"{action.compiler} finds it with {' '.join(flags)}"]
    if unknown := resolution.unknown:
        return Finding([*checked, f"no system library has {unknown}, so a retry would fail too"], facts)
    if own := resolution.own:
        return Finding([*checked, f"{own[0].symbol} is the project's own, so a retry would fail too"], facts)
    if repository := _own_copy(flags, build):
        advice = [f"Add the library of @{repository} to the deps of the rule that calls it."]
        return Finding([f"the project has @{repository}, so the system's copy is not linked"], facts, advice)
    fix = trials.proved_fix(action, *(f"--{action.flag_prefix}linkopt={flag}" for flag in flags))
    facts |= {"linkopts": ", ".join(f'"{flag}"' for flag in flags), "place": build.shown(failure.location or "")}
    if doubt := _doubt_about(claims[0], build) if claims else _doubt_about_other_links(remedy, build):
        return Finding([*checked, doubt], facts, fix=dataclasses.replace(fix, level=Level.ASK))
    return Finding(checked, facts, fix=fix)


def _own_copy(flags: Sequence[str], build: Build) -> str:
    """The repository in which the project builds a library that these flags would take from the system."""
    patterns = [_REPOSITORIES[flag] for flag in flags if flag in _REPOSITORIES]
    if not patterns:
        return ""
    module, legacy = module_file.read(f"{build.root}/MODULE.bazel"), workspace_file.read(build.root)
    names = {name: name for name in module.visible_names()} if module else {}
    names |= {dependency.name: dependency.repo_name or "" for dependency in module.dependencies} if module else {}
    names |= {call.name: call.name for call in legacy.declarations if call.name} if legacy else {}
    return next((seen_as for name, seen_as in names.items() if any(re.fullmatch(each, name) for each in patterns)), "")


def _library_is_absent(action: Action, remedy: Remedy, symbol: str, facts: dict[str, str]) -> Finding | None:
    try:
        is_absent = libraries.is_absent(action, remedy, symbol)
    except InconclusiveError as error:
        return error.finding(facts)
    return Finding([f"{action.compiler} finds no library that has it"], facts) if is_absent else None


def _doubt_about(claim: Claim, build: Build) -> str:
    if not claim.path:
        return f"the workspace is too large to make sure that it has no {claim.symbol} of its own"
    verb = "defines" if claim.defines else "declares"
    return f"{build.shown(claim.path)} {verb} a {claim.symbol} too, which may be the one that is meant"


def _doubt_about_other_links(remedy: Remedy, build: Build) -> str:
    claim = own_symbols.bystander(build, lambda name: libraries.is_typical(remedy, name))
    if not claim:
        return ""
    return f"{build.shown(claim.path)} has its own {claim.symbol}, and the flag could replace that in another target"


@needs_build
def link_own_symbol(suspicion: Suspicion, build: Build) -> Finding | None:
    if not (own := libraries.resolve(build, suspicion.failure).own):
        return None
    return Finding(facts={"symbols": own[0].symbol, "file": build.shown(own[0].path)})


@needs_build
def link_int128_helper(suspicion: Suspicion, build: Build) -> Finding | None:
    resolution = libraries.resolve(build, suspicion.failure)
    if resolution.doubt:
        return Finding([f"nothing: {resolution.doubt}"])
    if not (action := actions.failed_action(build, suspicion.failure)):
        return actions.unproved(build)
    if not resolution.needs_supply and resolution.unknown not in suspicion.symbols:
        return None
    checked = [f"no library of {action.compiler} has it, so -lgcc would change nothing"]
    if resolution.unknown:
        return Finding([*checked, f"bazelw cannot supply {resolution.unknown}"])
    try:
        if not int128.is_proved_for(action):
            return Finding([*checked, "bazelw's own routine is proved for little-endian 32-bit ARM only"])
        archive = int128.supply(action)
    except InconclusiveError as error:
        return Finding([*checked, str(error)])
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
    if _PIP_PACKAGE.search(labels) or _CUSTOM_OP.search(labels) or "custom_op" in _declaration(failure):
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


def _declaration(failure: Failure) -> str:
    """The name of the rule or macro on the line that failed."""
    if not failure.location:
        return ""
    line = files.read_text(failure.path).splitlines()[failure.location.line - 1 : failure.location.line]
    return "".join(line).partition("(")[0].strip()


@needs_build
def link_fpic(suspicion: Suspicion, build: Build) -> Finding | None:
    failure = suspicion.failure
    link = actions.link_on_disk(build, failure) or actions.failed_action(build, failure)
    if not link or build.runs_remotely:
        return actions.unproved(build)
    complaints = "\n".join(line for line in failure.output if re.search(r"reloc|>>> referenced by|>>>    ", line))
    objects = re.findall(r"([^\s:()]{1,500}\.(?:a|lo|o))(?:\(([^\s:()]+\.o)\))?", complaints)
    if foreign := [path for path, member in objects if not link.objects(path, member)]:
        return Finding([f"Bazel did not compile {foreign[0]}, so no flag can change it"])
    has_flag = "-fPIC" in build.options.values(f"{link.flag_prefix}copt")
    if not objects or has_flag or any(".pic." in path + member for path, member in objects):
        return Finding(["the objects are compiled with -fPIC already, unless their rules' copts undo it"])
    return Finding([f"Bazel compiled {objects[0][0]} itself"], fix=Fix.adding(f"--{link.flag_prefix}copt=-fPIC"))


def linker_not_found(suspicion: Suspicion, source: Source) -> Finding | None:
    finding = other_linker(suspicion, source) or Finding()
    return dataclasses.replace(finding, facts={"detect_again": " ".join(detection.command(suspicion.failure, source))})


@needs_build
def other_linker(suspicion: Suspicion, build: Build) -> Finding | None:
    action = actions.local_action(build, suspicion.failure)
    if not action:
        return actions.unproved(build)
    in_use = linker.name_in(action) or "bfd"
    try:
        name = next((name for name in _LINKERS if not in_use.endswith(name) and _links_with(action, name)), None)
    except InconclusiveError as error:
        return error.finding()
    if not name:
        return Finding([f"the link asks for {in_use}, and no other linker here can take its place"])
    fix = trials.proved_fix(action, f"--{action.flag_prefix}linkopt=-fuse-ld={name}")
    return Finding([f"the link asks for {in_use}; {action.compiler} can link with {name}"], fix=fix)


def _links_with(action: Action, name: str) -> bool:
    # bfd does not know --start-lib, which Bazel passes once it has detected gold or lld.
    needs = ["-Wl,--start-lib", "-Wl,--end-lib"] if "-Wl,--start-lib" in action.args else []
    args = tuple(argument for argument in (*action.args, f"-fuse-ld={name}") if argument != "-shared")
    with linker.linker_of(dataclasses.replace(action, args=args)) as trial:
        return trial.lacks([], needs) == []


def link_no_main(suspicion: Suspicion, source: Source) -> Finding | None:
    """In a cc_binary that is meant as a program, the linker's own words say it all."""
    failure = suspicion.failure
    name = failure.target.name if failure.target else failure.description.split(" [")[0]
    if re.search(r"\.(?:so|dylib|dll)\b", name):
        return Finding(advice=["Set linkshared = True on the rule, to make it a shared library."])
    if failure.rule_kind.endswith("_test") or _declaration(failure).endswith("_test") or _TEST.search(name):
        return Finding(advice=["Add the test framework's main to the deps, such as @googletest//:gtest_main."])
    return None if name else Finding()


def link_duplicate_library(suspicion: Suspicion, source: Source) -> Finding | None:
    """Within one repository, a second definition is an ordinary mistake."""
    lines = suspicion.failure.lines
    start = next(number for number, line in enumerate(lines) if suspicion.evidence in line)
    inputs = _LINKED_FILE.findall("\n".join(lines[start : start + _LINES_OF_A_DUPLICATE]))
    if start and len(inputs) < 2:  # bfd names the first object a line earlier.
        inputs = [*_LINKED_FILE.findall(lines[start - 1]), *inputs]
    repos = sorted(dict.fromkeys(Repo.of_path(path) or MAIN for path in inputs), key=lambda repo: not repo.is_main)
    if len(repos) < 2:
        return None
    return Finding(facts={"first": str(repos[0]) or "the workspace", "second": str(repos[1])})


def library_not_installed(suspicion: Suspicion, source: Source) -> Finding | None:
    name = re.sub(r"^:lib|\.(?:a|so[.\d]*)$", "", suspicion.captured["library"])
    if name in _OF_THE_TOOLCHAIN:
        return Finding(advice=[_OF_THE_TOOLCHAIN[name]])
    package = packages.with_library(name)
    return Finding(advice=[f"{package.advice} {_FOR_ANOTHER_TARGET}"] if package else ())
