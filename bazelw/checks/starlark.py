"""Checks for remedies/starlark. They speak of the project's own files: for a dependency the cure is another version."""

from __future__ import annotations

from dataclasses import dataclass

from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source
from bazelw.model.failure import Location
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path


@dataclass(frozen=True)
class _Removal:
    name: str
    release: int
    cure: str


_STRUCT_RESULT = _Removal(
    "returning a struct from a rule", 8, "Return a list of providers, such as [DefaultInfo(files = ...)]."
)
_PROVIDER_BY_NAME = _Removal(
    "naming a provider by a string or a field",
    9,
    "Use the provider itself: dep[JavaInfo] for dep.java, and providers = [JavaInfo] in an attribute.",
)
_EXEC_ATTRIBUTE = 'Take what you need from an attribute or a toolchain with cfg = "exec".'
# By what lacks it, as Bazel's message names that, and its own name.
_REMOVALS = {
    ("apple_common", "multi_arch_split"): _Removal(
        "apple_common.multi_arch_split", 7, "Use a rule of rules_apple, or a transition of your own on --platforms."
    ),
    ("apple_common", "AppleDynamicFramework"): _Removal(
        "apple_common.AppleDynamicFramework", 8, "Load AppleDynamicFrameworkInfo from rules_apple."
    ),
    ("ctx", "host_configuration"): _Removal("ctx.host_configuration", 7, _EXEC_ATTRIBUTE),
    ("ctx", "host_fragments"): _Removal("ctx.host_fragments", 7, _EXEC_ATTRIBUTE),
    ("ctx", "new_file"): _Removal("ctx.new_file", 7, "Call ctx.actions.declare_file."),
    ("depset", "items"): _Removal("depset(items = ...)", 6, "Call the argument `direct`."),
    ("fragment", "py"): _Removal(
        "ctx.fragments.py", 9, "Read the flags of @rules_python//python/config_settings through an attribute."
    ),
    ("fragment", "swift"): _Removal("ctx.fragments.swift", 8, "Read the flags of rules_swift through an attribute."),
    ("genrule", "exec_tools"): _Removal("genrule's exec_tools", 7, "Move its entries to `tools`, which does the same."),
    ("rule", "incompatible_use_toolchain_transition"): _Removal(
        "incompatible_use_toolchain_transition", 9, "Delete the argument, which had no effect any more."
    ),
    ("struct", "to_json"): _Removal("struct.to_json()", 8, "Call json.encode(value)."),
    ("struct", "to_proto"): _Removal("struct.to_proto()", 8, "Call proto.encode_text(value)."),
    ("workspace", "managed_directories"): _Removal(
        "managed_directories", 6, "Remove managed_directories from workspace(), and list those folders in .bazelignore."
    ),
}
_JAVA_RUNTIME = "@rules_java//toolchains:current_java_runtime"
_CC_TOOLCHAIN = "@rules_cc//cc:current_cc_toolchain"
_TOOLCHAIN_OF_VARIABLE = {
    **dict.fromkeys(["JAVA", "JAVABASE"], _JAVA_RUNTIME),
    **dict.fromkeys(["AR", "CC", "C_COMPILER", "LD", "NM", "OBJCOPY", "STRIP"], _CC_TOOLCHAIN),
    "PYTHON3": "@rules_python//python:current_py_toolchain",
}
_GO_LIBRARIES = "go_library or go_proto_library"
_RULES_OF_PROVIDER = {
    "CcInfo": "cc_library, cc_import or cc_proto_library",
    "GoArchive": _GO_LIBRARIES,
    "GoInfo": _GO_LIBRARIES,
    "GoLibrary": _GO_LIBRARIES,
    "JavaInfo": "java_library, java_import or java_proto_library",
    "JsInfo": "js_library or ts_project",
    "ProtoInfo": "proto_library",
    "PyInfo": "py_library or py_proto_library",
}


def api_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    removal = _removal_in(suspicion)
    if not removal or not _is_in_own_file(suspicion, source):
        return None
    if source.version and source.version[0] < removal.release:
        return None
    facts = {"api": removal.name, "release": str(removal.release), "before": str(removal.release - 1)}
    return Finding(facts=facts | {"cure": removal.cure}, location=_innermost(suspicion))


def in_own_file(suspicion: Suspicion, source: Source) -> Finding | None:
    return Finding(location=_innermost(suspicion)) if _is_in_own_file(suspicion, source) else None


def make_variable(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured["name"]
    if not _is_in_own_file(suspicion, source):
        return None
    if toolchain := _TOOLCHAIN_OF_VARIABLE.get(name):
        return Finding(advice=["A toolchain defines it. Add to the rule:", f'| toolchains = ["{toolchain}"],'])
    if not name.isupper():
        return Finding(advice=[f"To have the shell run it as a command, write $$({name})."])
    return Finding()


def missing_provider(suspicion: Suspicion, source: Source) -> Finding | None:
    rules = _RULES_OF_PROVIDER.get(suspicion.captured["provider"])
    return Finding(facts={"rules": rules}) if rules and _is_in_own_file(suspicion, source) else None


def _removal_in(suspicion: Suspicion) -> _Removal | None:
    captured = suspicion.captured
    if "result" in captured:
        return _STRUCT_RESULT
    if "name" not in captured:
        return _PROVIDER_BY_NAME
    holder = captured["holder"]
    # From Bazel 8 apple_common is a plain struct, which only its other fields give away.
    if holder == "struct" and "apple_host_system_env" in suspicion.failure.text:
        holder = "apple_common"
    return _REMOVALS.get((holder, captured["name"]))


def _is_in_own_file(suspicion: Suspicion, source: Source) -> bool:
    root = source.root if isinstance(source, Build) else None
    # A rule's result is blamed on its target, and only this line names the rule's file.
    if "file" in suspicion.captured:
        return owner_of_path(suspicion.captured["file"], root).is_users
    return suspicion.failure.owner.is_users


def _innermost(suspicion: Suspicion) -> Location | None:
    traceback = suspicion.failure.traceback
    return traceback[-1].location if traceback else None
