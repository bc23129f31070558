"""Checks for remedies/compile."""

from __future__ import annotations

import dataclasses
import os
import re

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.checks.toolchain import actions, detection, packages, standards, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.checks.toolchain.standards import Wanted
from bazelw.checks.toolchain.trials import InconclusiveError
from bazelw.model.change import Fix, Level, RunBazel
from bazelw.model.label import Repo
from bazelw.model.suspicion import Suspicion
from bazelw.workspace import tree

_XNNPACK_X86 = {
    "avxvnni": "-mavxvnni",
    "avxvnniint8": "-mavxvnniint8",
    "avx512fp16": "-mavx512fp16",
    "avx512amx": "-mamx-int8",
    "avx512vnnigfni": "-mgfni",
    "avx512bf16": "-mavx512bf16",
}
_XNNPACK_ARM = {"arm_i8mm": "-march=armv8.2-a+i8mm", "arm_bf16": "-march=armv8.2-a+bf16"}
_WARNINGS_OF_EVERY_COMPILER = frozenset(
    ["unused-variable", "unused-parameter", "unused-function", "return-type", "reorder", "sign-compare", "switch"]
)
_INCLUDABLE = frozenset(
    """algorithm array atomic cassert cctype chrono climits cmath cstddef cstdint cstdio cstdlib cstring ctime exception
    functional iterator limits map memory mutex optional set stdexcept string thread tuple type_traits utility
    vector""".split()  # noqa: SIM905
)
_STANDARD_HEADERS = {
    "limits": "numeric_limits",
    "cstdint": r"u?int(?:8|16|32|64|ptr|max|_fast\d+|_least\d+)_t",
    "stdexcept": "runtime_error|logic_error|invalid_argument|out_of_range",
    "algorithm": "find|find_if|sort|any_of|all_of|copy_n|remove_if",
    "cstddef": "size_t|ptrdiff_t",
    "cstring": "memcpy|memset|strlen|strcmp",
    "memory": "unique_ptr|shared_ptr",
    "functional": "function",
    "utility": "exchange",
}
_NO_FLAG_HELPS = ("Use a newer compiler, chosen with --repo_env=CC=, or a version of the code that needs less.",)
_UNWRITABLE_CACHE = {"CCACHE_DIR": f"{os.devnull}/cache", "CCACHE_TEMPDIR": f"{os.devnull}/tmp"}
_MOST_WARNINGS = 8
_WARNING_AS_ERROR = re.compile(r"\[-Werror(?:=|,-W)([a-z][\w+-]*)=?\]")
_LET_ALL_WARNINGS_PASS = (
    "If it is in a dependency, upgrade that, or let the warnings of dependencies pass, in .bazelrc:",
    "| build --per_file_copt=external/.*@-w --host_per_file_copt=external/.*@-w",
)
_OTHER_PEOPLES_CODE = re.compile(r"(?:^|/)(?:external|third_party)/")
_BUILT_FROM_SOURCE = re.compile(r"(?:^|/)(?:tensorflow|tsl|xla|mediapipe|absl|llvm)/")


def cxx_standard_too_old(suspicion: Suspicion, source: Source) -> Finding | None:
    wanted = standards.wanted_by(suspicion, can_try=isinstance(source, Build))
    if not wanted:
        return None
    prefix, facts = "host_" if suspicion.failure.for_tool else "", {"standard": wanted.standard}
    is_set_lower = standards.is_set_lower(source, prefix, wanted)
    advice = standards.advice_for(source, prefix, f"-std=c++{wanted.standard}") if is_set_lower else []
    if isinstance(source, SavedLog):
        asked = [word for word in suspicion.failure.command if word.startswith("-std=")][-1:]
        if "name" in suspicion.captured and asked == [f"-std=c++{wanted.standard}"]:
            return None  # The standard has the name, so only its #include is missing.
        return Finding(facts=facts, advice=advice)
    if source.client.is_running:
        return Finding(facts=facts, fix=standards.fix_while_running(source, suspicion, wanted))
    try:
        return _try_newer_standards(suspicion, source, wanted)
    except InconclusiveError as error:
        is_likely = wanted.demand or (is_set_lower and standards.wanted_by(suspicion, can_try=False))
        return dataclasses.replace(error.finding(facts), advice=advice) if is_likely else None


def _try_newer_standards(suspicion: Suspicion, build: Build, wanted: Wanted) -> Finding | None:
    candidates = [] if build.runs_remotely else actions.failed_actions(build, suspicion.failure)
    if not candidates:
        raise InconclusiveError(actions.why_unproved(build))
    for action in candidates:
        if finding := standards.raise_standard(build, suspicion, action, wanted):
            return finding
    if not wanted.demand:
        return None  # A name that no newer standard supplies is an ordinary mistake.
    checked = f"{candidates[0].compiler} has that standard already, or does not compile the file with it"
    return Finding([checked], {"standard": wanted.standard}, advice=_NO_FLAG_HELPS)


def xnnpack_instructions(suspicion: Suspicion, source: Source) -> Finding | None:
    option = suspicion.captured["option"]
    feature = "arm_i8mm" if "i8mm" in option else re.sub(r"^-mamx.*", "avx512amx", option).removeprefix("-m")
    facts = {"define": f"xnn_enable_{feature}"}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    known = _xnnpack_features(suspicion.failure.path)
    if not known:
        return None
    action = actions.local_action(source, suspicion.failure)
    if not action:
        return actions.unproved(source, facts)
    family = _XNNPACK_ARM if "-march" in option else _XNNPACK_X86
    still_on = [name for name in family if name in known and source.options.define(f"xnn_enable_{name}") != "false"]
    try:
        lacking = [name for name in still_on if not trials.accepts(action, family[name])]
    except InconclusiveError as error:
        return error.finding(facts)
    if feature not in lacking:
        return Finding([f"this XNNPACK has no xnn_enable_{feature} that is still on"], facts)
    fix = trials.proved_fix(action, *(f"--define=xnn_enable_{name}=false" for name in lacking))
    return Finding([f"{action.compiler} rejects {', '.join(family[name] for name in lacking)}"], facts, fix=fix)


def _xnnpack_features(build_file: str) -> set[str]:
    repository = re.match(r".*/external/[^/]+", build_file)
    paths = tree.walk(repository[0] if repository else os.path.dirname(build_file)).paths
    found = tree.texts((path for path in paths if re.search(r"/BUILD[.\w]*$|\.bzl$", path)), "xnn_enable_", 1)
    return {name for _, text in found for name in re.findall(r"xnn_enable_(\w+)", text)}


@needs_build
def ccache_in_sandbox(suspicion: Suspicion, build: Build) -> Finding | None:
    action = actions.local_action(build, suspicion.failure)
    if not action:
        return actions.unproved(build)
    try:
        fails_without_cache = not trials.compiles_empty_file(action, [], env=_UNWRITABLE_CACHE)
        works = trials.compiles_empty_file(action, [], env=_UNWRITABLE_CACHE | {"CCACHE_DISABLE": "1"})
    except InconclusiveError as error:
        return error.finding()
    if not works or (action.for_tool and not build.client.knows_flag("host_action_env")):
        return Finding([f"{action.compiler} cannot be made to work without its cache"])
    fix = trials.proved_fix(action, f"--{action.flag_prefix}action_env=CCACHE_DISABLE=1")
    if not fails_without_cache:
        checked = f"outside the sandbox, {action.compiler} works with or without CCACHE_DISABLE=1"
        return Finding([checked], fix=dataclasses.replace(fix, level=Level.ASK))
    return Finding([f"{action.compiler} works with CCACHE_DISABLE=1"], fix=fix)


def werror_new_compiler(suspicion: Suspicion, source: Source) -> Finding | None:
    """A pasted log rarely shows whose code it is, and there the advice says what to do in either case."""
    failure = suspicion.failure
    names = list(dict.fromkeys(_WARNING_AS_ERROR.findall(failure.text)))[:_MOST_WARNINGS]
    if isinstance(source, SavedLog):
        is_others = failure.is_external or "external/" in suspicion.evidence or "third_party/" in suspicion.evidence
        if names and not is_others and _WARNINGS_OF_EVERY_COMPILER.issuperset(names):
            return None
        return Finding(advice=() if names else _LET_ALL_WARNINGS_PASS)
    if not failure.is_external:
        return None
    if not names:
        return Finding(advice=_LET_ALL_WARNINGS_PASS)
    if not (action := actions.local_action(source, failure)):
        return actions.unproved(source)
    try:
        return _let_warnings_pass(action, names, suspicion.evidence)
    except InconclusiveError as error:
        return error.finding()


def _let_warnings_pass(action: Action, names: list[str], evidence: str) -> Finding:
    flags = [f"-Wno-error={name}" for name in names]
    # The rule's own -Werror=NAME comes after any --copt, though not after the trial's flags.
    is_undone = any(f"-Werror={name}" in action.args for name in names)
    result = trials.Recompile(action, evidence, needs_code=True).adding(*flags)
    if is_undone or not (result.ok or set(_WARNING_AS_ERROR.findall(result.stderr)) - set(names)):
        return Finding([f"{flags[0]} in --copt would not be enough here"], advice=_LET_ALL_WARNINGS_PASS)
    # gcc warns when a C file gets a name that is meant for C++.
    kind = "copt" if all(trials.accepts(action, flag) for flag in flags) else "cxxopt"
    fix = trials.proved_fix(action, *(f"--{action.flag_prefix}{kind}={flag}" for flag in flags))
    checked = f"the rule is a dependency's, and {action.compiler} gets past this with {' '.join(flags)}"
    return Finding([checked], {"kind": kind}, fix=fix)


def missing_std_include(suspicion: Suspicion, source: Source) -> Finding | None:
    """In the user's own file a missing #include is an ordinary bug."""
    name = suspicion.captured.get("name", "")
    headers = (header for header, names in _STANDARD_HEADERS.items() if re.fullmatch(names, name))
    header = suspicion.captured.get("header") or next(headers, None)
    if not header or not _is_in_dependency(suspicion, source):
        return None
    facts = {"header": header}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    action = actions.local_action(source, suspicion.failure)
    if not action or header not in _INCLUDABLE:
        return actions.unproved(source, facts)
    try:
        if not trials.Recompile(action, suspicion.evidence).adding(f"-include{header}").ok:
            return None
    except InconclusiveError as error:
        return error.finding(facts)
    fix = trials.proved_fix(action, f"--{action.flag_prefix}cxxopt=-include{header}")
    return Finding([f"{action.compiler} compiles the file once <{header}> is included"], facts, fix=fix)


def _is_in_dependency(suspicion: Suspicion, source: Source) -> bool:
    place = re.search(r"(\S+):\d+:", suspicion.evidence)
    # A pasted line may have lost its file, and a log may be of a project that its user only builds.
    if isinstance(source, SavedLog) and (not place or _BUILT_FROM_SOURCE.search(place[1])):
        return True
    return suspicion.failure.is_external or bool(place and _OTHER_PEOPLES_CODE.search(place[1]))


def stale_toolchain(suspicion: Suspicion, source: Source) -> Finding | None:
    failure = suspicion.failure
    listed = re.split(r"included by '[^']*':|non-builtin files", failure.text, maxsplit=1)[1:]
    headers = re.findall(r"(?m)(?<=\s)'([^'\s]+)'(?=\.?$| ')", "".join(listed) or "\n".join(failure.output))
    if not headers or not all(re.match("/|[A-Z]:", header) for header in headers):
        return None
    command = detection.command(failure, source)
    facts = {"detect_again": " ".join(command)}
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    if not detection.repository(source) or source.options.named("crosstool_top", "extra_toolchains"):
        advice = f"Add {os.path.dirname(headers[0])} to the cxx_builtin_include_directories of the toolchain."
        return Finding(["the toolchain is not one that Bazel detected"], advice=[advice])
    checked = [f"the detected toolchain does not cover {os.path.dirname(headers[0])}"]
    flags = source.client.flags_for("query") if "--configure" in command else []
    return Finding(checked, facts, fix=Fix((RunBazel((*command, *flags)),), f"after bazel {facts['detect_again']}"))


def header_not_found(suspicion: Suspicion, source: Source) -> Finding | None:
    """In the user's own file, a header that nothing has is a typo, and the compiler has said so."""
    path, header = suspicion.captured["file"], suspicion.captured["header"]
    repo, package = Repo.of_path(path), packages.with_header(header)
    facts = {"file": os.path.basename(path)}
    if repo and repo.apparent_name.replace("-", "_").endswith(header.partition("/")[0]):
        package = None  # It is that library itself, and the system's copy would be of another version.
    if package:
        if isinstance(source, Build) and os.path.exists(f"/usr/include/{header}"):
            facts["why"] = "it is installed, but this toolchain has its own sysroot and does not search the system's"
            return Finding(facts=facts, advice=["Add a library that has it to the rule's deps."])
        facts["why"] = "it is not among the system's headers, and no library in the rule's deps provides it"
        return Finding(facts=facts, advice=[f"{package.advice} Or add a library that has it to the rule's deps."])
    if isinstance(source, SavedLog) and _is_of_the_same_folder(header, path):
        return None
    if repo:
        facts["why"] = f"that file is in the dependency {repo.apparent_name}, whose rule lacks a header or a dep"
        advice = (
            f"Upgrade the dependency {repo.apparent_name}. If you wrote its BUILD file, complete its hdrs and deps."
        )
        return Finding(facts=facts, advice=[advice])
    return Finding(facts=facts) if isinstance(source, SavedLog) else None


def _is_of_the_same_folder(header: str, path: str) -> bool:
    """Then no dependency is missing, and a log cannot tell a typo from a file that was left out."""
    folder = os.path.dirname(re.sub(r"^(?:.*/)?external/[^/]+/|^\./", "", path))
    return os.path.dirname(header) in ("", folder)


def language_feature_turned_off(suspicion: Suspicion, source: Source) -> Finding | None:
    """A project that turns them off for its own code means it."""
    if not _is_in_dependency(suspicion, source):
        return None
    if isinstance(source, SavedLog):
        return Finding()
    options = source.options.named("copt", "cxxopt", "host_copt", "host_cxxopt")
    option = next((option for option in options if option.argument.value in ("-fno-exceptions", "-fno-rtti")), None)
    return Finding([f"{source.origin(option)} sets {option.argument}"] if option else [])
