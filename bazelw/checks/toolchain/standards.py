"""Which C++ standard the code wants, and the lowest with which its compiler takes it."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from bazelw.bazel.query import Rule
from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build
from bazelw.checks.targets import graph
from bazelw.checks.toolchain import actions, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.model.change import Fix
from bazelw.model.failure import Failure
from bazelw.system import files

# Each standard, and the names that compilers had for it before it was final.
_STANDARDS = (("98", "03"), ("11", "0x"), ("14", "1y"), ("17", "1z"), ("20", "2a"), ("23", "2b"), ("26", "2c"))
_STD = re.compile(r"--?std=(c|gnu)\+\+(\w\w)")
_NEWER_THAN_11 = {
    "14": r"make_unique|(?:enable_if|decay|conditional|remove_\w+|underlying_type)_t"
    r"|(?:make_)?(?:index|integer)_sequence",
    "17": r"any(?:_cast)?|optional|nullopt(?:_t)?|variant|monostate|string_view|filesystem|byte|void_t|is_\w+_v|clamp"
    r"|invoke(?:_result(?:_t)?)?|scoped_lock|shared_mutex|apply|conjunction|disjunction|in_place(?:_t)?|as_const",
    "20": r"span|ranges|bit_cast|jthread|source_location|remove_cvref(?:_t)?|strong_ordering|coroutine_handle"
    r"|starts_with|ends_with|contains",
}


@dataclass(frozen=True)
class Wanted:
    """`demand` is the message by which the code itself asks for the standard. Without one, it is a guess."""

    standard: str
    demand: str = ""


def wanted_by(suspicion: Suspicion, can_try: bool) -> Wanted | None:
    if named := suspicion.captured.get("standard"):
        standard = next((names[0] for names in _STANDARDS if named == names[1] != "03"), named)
        is_guess = "only available" in suspicion.evidence
        return Wanted(standard, "" if is_guess else suspicion.evidence.rpartition("error")[2].strip(' :"'))
    name, text = suspicion.captured["name"], suspicion.failure.text
    if name == "std":
        # A header like <any> is empty under an older standard. Only a trial can tell that from a missing #include.
        return Wanted("17") if can_try else None
    # gcc knows when it is only a header that is missing, and says so.
    if not can_try and "is defined in header" in text and "only available from" not in text:
        return None
    return next((Wanted(standard) for standard, names in _NEWER_THAN_11.items() if re.fullmatch(names, name)), None)


def _rank(name: str) -> int:
    return next((rank for rank, names in enumerate(_STANDARDS) if name in names), len(_STANDARDS))


def _standard_in(arguments: Sequence[str]) -> re.Match[str] | None:
    return next(filter(None, map(_STD.fullmatch, reversed(arguments))), None)


def raise_standard(build: Build, failure: Failure, action: Action, wanted: Wanted) -> Finding | None:
    """Finds the lowest newer standard under which the file compiles, or at least no longer asks for one."""
    if action.value_of("-c").endswith((".c", ".S", ".s", ".m")):
        return None
    current, lowest = _standard_in(action.args), _rank(wanted.standard)
    if lowest <= (_rank(current[2]) if current else _default_rank(action)):
        return None
    # With no -std at all the compiler is in its GNU dialect, which the code may rely on.
    dialect = current[1] if current else "gnu"
    for rank, names in list(enumerate(_STANDARDS))[lowest : lowest + 2]:
        spellings = (f"-std={dialect}++{name}" for name in names)
        if not (flag := next((flag for flag in spellings if trials.accepts(action, flag, "c++")), None)):
            continue
        result = trials.check_source_again(action, [flag])
        if not result.ok and not (wanted.demand and rank == lowest and wanted.demand not in result.stderr):
            continue
        facts = {"standard": names[0]}
        if rule := _rule_with_own_standard(build, failure):
            advice = f"Raise the -std in the copts of {rule.label} ({build.shown(rule.location)}) to {flag}."
            return Finding(["the rule sets its own standard, which beats any flag"], facts, advice=[advice])
        fix = trials.proved_fix(action, f"--{action.flag_prefix}cxxopt={flag}")
        outcome = "compiles the file" if result.ok else "gets past this error"
        return Finding([f"{action.compiler} {outcome} with {flag}"], facts, fix=fix)
    return None


def _default_rank(action: Action) -> int:
    found = re.search(r"__cplusplus \d\d(\d\d)", trials.run(action, ["-dM", "-E", "-xc++", os.devnull]).stdout)
    return _rank(found[1].replace("97", "98")) if found else 0


def _rule_with_own_standard(build: Build, failure: Failure) -> Rule | None:
    build_file = files.read_text(failure.path)
    if "std=" not in build_file and "load(" not in build_file:
        return None
    rules = graph.failed_rules(build, failure)
    return next((rule for rule in rules if _standard_in([*rule.strings("copts"), *rule.strings("cxxopts")])), None)


def fix_while_running(build: Build, suspicion: Suspicion, wanted: Wanted) -> Fix | None:
    """Enough to cut a build short: the code says outright what it needs, and the detected compiler has it."""
    failure = suspicion.failure
    compiler, prefix = actions.detected_compiler(build, failure), "host_" if failure.for_tool else ""
    if not compiler or "#error" not in suspicion.evidence or "std=" in files.read_text(failure.path):
        return None
    current = _standard_in([*failure.command, *build.options.values(f"{prefix}copt", f"{prefix}cxxopt")])
    if current and _rank(current[2]) >= _rank(wanted.standard):
        return None
    flag = f"-std=c++{_STANDARDS[min(_rank(wanted.standard), len(_STANDARDS) - 1)][0]}"
    is_accepted = trials.accepts(Action(compiler, (), build.root, failure.for_tool), flag, "c++")
    return Fix.adding(f"--{prefix}cxxopt={flag}") if is_accepted else None
