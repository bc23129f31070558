"""Which C++ standard the code wants, and the lowest with which its compiler takes it."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bazelw.bazel.query import Rule
from bazelw.bazel.rc import Option, Options
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source, location_of
from bazelw.checks.targets import graph
from bazelw.checks.toolchain import actions, trials
from bazelw.checks.toolchain.actions import Action
from bazelw.model.change import Fix
from bazelw.model.failure import Failure
from bazelw.model.suspicion import Suspicion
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


def raise_standard(build: Build, suspicion: Suspicion, action: Action, wanted: Wanted) -> Finding | None:
    """Finds the lowest newer standard under which the file compiles, or at least no longer asks for one."""
    if action.value_of("-c").endswith((".c", ".S", ".s", ".m")):
        return None
    current, lowest = _standard_in(action.args), _rank(wanted.standard)
    if lowest <= (_rank(current[2]) if current else _default_rank(action)):
        return None
    # With no -std at all the compiler is in its GNU dialect, which the code may rely on.
    dialect = current[1] if current else "gnu"
    recompile = trials.Recompile(action, suspicion.evidence)
    for rank, names in list(enumerate(_STANDARDS))[lowest : lowest + 2]:
        spellings = (f"-std={dialect}++{name}" for name in names)
        if not (flag := next((flag for flag in spellings if trials.accepts(action, flag, "c++")), None)):
            continue
        result = recompile.adding(flag)
        if result.ok or (wanted.demand and rank == lowest and wanted.demand not in result.stderr):
            outcome = "compiles the file" if result.ok else "gets past this error"
            checked = f"{action.compiler} {outcome} with {flag}"
            return _with_standard(build, suspicion.failure, action, flag, Finding([checked], {"standard": names[0]}))
    return None


def _with_standard(build: Build, failure: Failure, action: Action, flag: str, found: Finding) -> Finding:
    """A rule's own copts and --per_file_copt come after any --cxxopt, so there no added flag helps."""
    if rule := _rule_with_own_standard(build, failure):
        advice = f"Raise the -std in the copts of {rule.label} ({build.shown(rule.location)}) to {flag}."
        return replace(found, checked=["the rule sets its own standard, which beats any flag"], advice=[advice])
    in_effect = _standard_in(action.args)
    for option in reversed(build.options.named(f"{action.flag_prefix}per_file_copt")):
        if in_effect and in_effect[0] in str(option.argument):
            return replace(found, advice=_advice_to_change(build, option, flag), location=location_of(option))
    fix = trials.proved_fix(action, f"--{action.flag_prefix}cxxopt={flag}")
    return replace(found, advice=advice_for(build, action.flag_prefix, flag), fix=fix)


def option_in_force(source: Source, prefix: str) -> Option | None:
    """The flag of Bazel's that sets the standard. Any --cxxopt comes after every --copt."""
    if isinstance(source, Build):
        options = source.options
    else:
        options = Options(map(Option, source.invocation.flags if source.invocation else ()))
    candidates = [*options.named(f"{prefix}copt"), *options.named(f"{prefix}cxxopt")]
    return next((option for option in reversed(candidates) if _STD.fullmatch(option.argument.value or "")), None)


def is_set_lower(source: Source, prefix: str, wanted: Wanted) -> bool:
    option = option_in_force(source, prefix)
    current = _standard_in([option.argument.value or ""]) if option else None
    return bool(current and _rank(current[2]) < _rank(wanted.standard))


def advice_for(source: Source, prefix: str, flag: str) -> list[str]:
    """Empty if no flag sets a standard. If one does, a line added to .bazelrc might lose to it."""
    option = option_in_force(source, prefix)
    return _advice_to_change(source, option, flag) if option else []


def _advice_to_change(source: Source, option: Option, flag: str) -> list[str]:
    written = str(option.argument)
    changed = _STD.sub(flag, written)
    if option.path and isinstance(source, Build):
        return [f"Change {written} to {changed} in {source.origin(option)}."]
    return [f"Pass {changed} in place of the {written} that you typed, which beats any line of .bazelrc."]


def _default_rank(action: Action) -> int:
    year = trials.macros(action, "c++").get("__cplusplus", "")[2:4]
    return _rank(year.replace("97", "98")) if year else 0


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
    try:
        is_accepted = trials.accepts(Action(compiler, (), build.root, failure.for_tool), flag, "c++")
    except trials.InconclusiveError:
        return None
    return Fix.adding(f"--{prefix}cxxopt={flag}") if is_accepted else None
