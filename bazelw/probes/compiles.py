"""Compiles that a flag can mend."""

from __future__ import annotations

import os
import re

from bazelw.diagnose.findings import Failure, Finding, Fix, Suspicion
from bazelw.probes import actions, compiler, graph, libraries, tree
from bazelw.probes.actions import Action
from bazelw.probes.scene import Scene
from bazelw.system import files

# Each standard, and the names that compilers had for it before it was final.
_STANDARDS = (("98", "03"), ("11", "0x"), ("14", "1y"), ("17", "1z"), ("20", "2a"), ("23", "2b"), ("26", "2c"))
_STD = re.compile(r"--?std=(c|gnu)\+\+(\w\w)")
_XNNPACK_X86 = {
    "avxvnni": "-mavxvnni",
    "avxvnniint8": "-mavxvnniint8",
    "avx512fp16": "-mavx512fp16",
    "avx512amx": "-mamx-int8",
    "avx512vnnigfni": "-mgfni",
    "avx512bf16": "-mavx512bf16",
}
_XNNPACK_ARM = {"arm_i8mm": "-march=armv8.2-a+i8mm", "arm_bf16": "-march=armv8.2-a+bf16"}
_INCLUDABLE = frozenset(
    """algorithm array atomic cassert cctype chrono climits cmath cstddef cstdint cstdio cstdlib cstring ctime exception
    functional iterator limits map memory mutex optional set stdexcept string thread tuple type_traits utility
    vector""".split()  # noqa: SIM905
)


def _rank(name: str) -> int:
    return next((rank for rank, names in enumerate(_STANDARDS) if name in names), len(_STANDARDS))


def _standard_in(words: tuple[str, ...] | list[str]) -> re.Match[str] | None:
    return next(filter(None, map(_STD.fullmatch, reversed(words))), None)


def cxx_standard(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if scene.is_running:
        return _standard_from_disk(scene, suspicion)
    candidates = [] if scene.runs_remotely else actions.failed_actions(scene, suspicion.failure)
    findings = [_raise_standard(scene, suspicion, action) for action in candidates]
    if proved := next((finding for finding in findings if finding), None):
        return proved
    if not _demand_in(suspicion):
        return None  # A name that no newer standard supplies is an ordinary mistake.
    if not candidates:
        return Finding([libraries.why_unproved(scene)])
    return Finding([f"{candidates[0].compiler} has that standard already, or does not compile the file with it"])


def _demand_in(suspicion: Suspicion) -> str:
    """The message by which the code itself asks for a standard, if it does."""
    is_guess = "name" in suspicion.facts or "only available" in suspicion.evidence
    return "" if is_guess else suspicion.evidence.rpartition("error")[2].strip(' :"')


def _raise_standard(scene: Scene, suspicion: Suspicion, action: Action) -> Finding | None:
    """Finds the lowest newer standard under which the file compiles, or at least no longer asks for one."""
    if action.value_of("-c").endswith((".c", ".S", ".s", ".m")):
        return None
    current, wanted = _standard_in(action.args), _rank(suspicion.facts["standard"])
    if wanted <= (_rank(current[2]) if current else _default_rank(action)):
        return None
    # With no -std at all the compiler is in its GNU dialect, which the code may rely on.
    dialect, demand = current[1] if current else "gnu", _demand_in(suspicion)
    for rank, names in list(enumerate(_STANDARDS))[wanted : wanted + 2]:
        spellings = (f"-std={dialect}++{name}" for name in names)
        if not (flag := next((flag for flag in spellings if compiler.accepts(action, flag, "c++")), None)):
            continue
        result = compiler.check_source_again(action, [flag])
        if not result.ok and not (demand and rank == wanted and demand not in result.stderr):
            continue
        if rule := _rule_with_own_standard(scene, suspicion.failure):
            advice = f"Raise the -std in the copts of {rule.label} ({scene.shown(rule.path, rule.line)}) to {flag}."
            return Finding(["the rule sets its own standard, which beats any flag"], advice=[advice])
        fix = compiler.proved_fix(action, f"--{action.side}cxxopt={flag}")
        outcome = "compiles the file" if result.ok else "gets past this error"
        return Finding([f"{action.compiler} {outcome} with {flag}"], {"standard": names[0]}, fix=fix)
    return None


def _default_rank(action: Action) -> int:
    found = re.search(r"__cplusplus \d\d(\d\d)", compiler.run(action, ["-dM", "-E", "-xc++", os.devnull]).stdout)
    return _rank(found[1].replace("97", "98")) if found else 0


def _rule_with_own_standard(scene: Scene, failure: Failure) -> graph.Rule | None:
    if "std=" not in files.read_text(failure.path) and "load(" not in files.read_text(failure.path):
        return None
    rules = graph.failed_rules(scene, failure)
    return next((rule for rule in rules if _standard_in([*rule.list("copts"), *rule.list("cxxopts")])), None)


def _standard_from_disk(scene: Scene, suspicion: Suspicion) -> Finding | None:
    """Enough to cut a build short: the code says outright what it needs, and the detected compiler has it."""
    failure, wanted = suspicion.failure, suspicion.facts["standard"]
    named, side = actions.detected_compiler(scene, failure), suspicion.facts["host_"]
    current = _standard_in([*failure.command, *scene.options.values(f"{side}copt", f"{side}cxxopt")])
    if not named or "#error" not in suspicion.evidence or "std=" in files.read_text(failure.path):
        return None
    flag = f"-std=c++{_STANDARDS[min(_rank(wanted), len(_STANDARDS) - 1)][0]}"
    is_raise = not current or _rank(current[2]) < _rank(wanted)
    is_proved = is_raise and compiler.accepts(Action(named, (), scene.root, failure.for_tool), flag, "c++")
    return Finding(fix=Fix(flags=(f"--{side}cxxopt={flag}",))) if is_proved else None


def xnnpack_instructions(scene: Scene, suspicion: Suspicion) -> Finding | None:
    repository = re.match(r".*/external/[^/]+", suspicion.failure.path)
    paths = tree.walk(repository[0] if repository else os.path.dirname(suspicion.failure.path)).paths
    build_files = tree.texts((path for path in paths if re.search(r"/BUILD[.\w]*$|\.bzl$", path)), "xnn_enable_", 1)
    known = {name for _, text in build_files for name in re.findall(r"xnn_enable_(\w+)", text)}
    if not known:
        return None
    action = actions.local_action(scene, suspicion.failure)
    if not action:
        return Finding([libraries.why_unproved(scene)])
    family = _XNNPACK_ARM if "-march" in suspicion.facts["option"] else _XNNPACK_X86
    still_on = [name for name in family if name in known and scene.options.define(f"xnn_enable_{name}") != "false"]
    lacking = [name for name in still_on if not compiler.accepts(action, family[name])]
    if suspicion.facts["define"].removeprefix("xnn_enable_") not in lacking:
        return Finding([f"this XNNPACK has no {suspicion.facts['define']} that is still on"])
    fix = compiler.proved_fix(action, *(f"--define=xnn_enable_{name}=false" for name in lacking))
    return Finding([f"{action.compiler} rejects {', '.join(family[name] for name in lacking)}"], fix=fix)


def ccache_in_sandbox(scene: Scene, suspicion: Suspicion) -> Finding | None:
    action = actions.local_action(scene, suspicion.failure)
    if not action:
        return Finding([libraries.why_unproved(scene)])
    flag = f"--{action.side}action_env=CCACHE_DISABLE=1"
    if not compiler.accepts(action, "-O0") or not (not action.for_tool or scene.knows_flag("host_action_env")):
        return Finding([f"{action.compiler} cannot be made to work without its cache"])
    fix = compiler.proved_fix(action, flag)
    return Finding([f"{action.compiler} works with CCACHE_DISABLE=1"], fix=fix)


def warning_as_error(scene: Scene, suspicion: Suspicion) -> Finding | None:
    action = actions.local_action(scene, suspicion.failure)
    names = re.findall(r"\[-Werror(?:=|,-W)([a-z][\w+-]*)=?\]", suspicion.failure.text)
    flags = [f"-Wno-error={name}" for name in dict.fromkeys(names)][:8]
    if not action or not flags:
        return Finding([libraries.why_unproved(scene)])
    # gcc fails on a name that it does not know, and warns when a C file gets one meant for C++.
    kind = "copt" if all(compiler.accepts(action, flag) for flag in flags) else "cxxopt"
    language = "c" if action.value_of("-c").endswith(".c") else "c++"
    is_undone = any(f"-Werror={name}" in action.args for name in names)
    if is_undone or not all(compiler.accepts(action, flag, language) for flag in flags):
        return Finding([f"{action.compiler} would not heed {flags[0]} here"])
    fix = compiler.proved_fix(action, *(f"--{action.side}{kind}={flag}" for flag in flags))
    return Finding([f"the rule is a dependency's, and {action.compiler} accepts {' '.join(flags)}"], fix=fix)


def forced_include(scene: Scene, suspicion: Suspicion) -> Finding | None:
    header = suspicion.facts["header"]
    action = actions.local_action(scene, suspicion.failure)
    if not action or header not in _INCLUDABLE:
        return Finding([libraries.why_unproved(scene)])
    if not compiler.check_source_again(action, [f"-include{header}"]).ok:
        return None
    fix = compiler.proved_fix(action, f"--{action.side}cxxopt=-include{header}")
    return Finding([f"{action.compiler} compiles the file once <{header}> is included"], fix=fix)
