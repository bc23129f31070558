"""Checks for remedies/migration."""

from __future__ import annotations

import re

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, needs_build
from bazelw.checks.version import describe
from bazelw.model.change import Fix
from bazelw.system import files


@needs_build
def workspace_disabled(suspicion: Suspicion, build: Build) -> Finding | None:
    """Whether the repository that Bazel cannot see would have come from a WORKSPACE file that it no longer reads."""
    text = files.read_text(f"{build.root}/WORKSPACE.bazel") or files.read_text(f"{build.root}/WORKSPACE")
    code = "\n".join(line for line in text.splitlines() if not line.lstrip().startswith("#"))
    if not re.search(r"\w\(", re.sub(r"workspace\(", "", code)) or build.options.is_on("enable_workspace"):
        return None
    is_declared = f'"{suspicion.captured.get("repository")}"' in code
    checked = ["WORKSPACE declares it" if is_declared else "WORKSPACE may declare it", describe(build)]
    return Finding(checked, fix=Fix.adding("--enable_workspace") if (7, 1) <= build.version < (9,) else None)


def native_rule_removed(suspicion: Suspicion, source: Source) -> Finding | None:
    failure, symbol = suspicion.failure, suspicion.captured.get("symbol")
    if any("syntax error" in line for line in (*failure.context, *failure.lines)):
        return None  # After one, any name may seem undefined.
    calls = re.findall(r"(?m)^\s*(?:native\.)?(\w+)\(", failure.text)
    facts = next(filter(None, map(_load_facts, filter(None, [symbol, *reversed(calls)]))), {})
    if not facts and symbol and "removed" not in suspicion.evidence:
        return None
    frames = [frame.location for frame in failure.traceback if not frame.location.path.startswith("/virtual_builtins")]
    location = frames[-1] if frames else failure.location
    if isinstance(source, SavedLog) or not location:
        return Finding(facts=facts)
    line = "".join(files.read_text(location.path).splitlines()[location.line - 1 : location.line])
    called = re.search(r"(\w+)\(", line)
    facts = facts or (_load_facts(called[1]) if called else {})
    is_own = location.path.startswith(source.root + "/")
    checked = [] if is_own else ["the file is a dependency's, so upgrade that dependency"]
    return Finding(checked, facts | {"file": source.shown(location)}, location=location)


def _load_facts(name: str) -> dict[str, str]:
    homes = {
        "CcInfo": "rules_cc//cc/common:cc_info",
        "cc_common": "rules_cc//cc/common:cc_common",
        "CcToolchainConfigInfo": "rules_cc//cc/toolchains:cc_toolchain_config_info",
        "cc_toolchain(_suite)?": f"rules_cc//cc/toolchains:{name}",
        "(java|py|cc)_(lite_)?proto_library|proto_library": f"protobuf//bazel:{name}",
        "ProtoInfo": "protobuf//bazel/common:proto_info",
        "(cc|objc)_(binary|library|test|import|shared_library|static_library)": f"rules_cc//cc:{name}",
        "JavaInfo|JavaPluginInfo|java_common": "rules_java//java:defs",
        "java_(binary|library|test|import|plugin|runtime|toolchain)": "rules_java//java:defs",
        "PyInfo|PyRuntimeInfo|py_(binary|library|test|runtime)": "rules_python//python:defs",
        "sh_(binary|library|test)": f"rules_shell//shell:{name}",
        "android_(binary|library|local_test)|aar_import": "rules_android//rules:rules",
    }
    home = next((home for pattern, home in homes.items() if re.fullmatch(pattern, name)), None)
    return {"rule": name, "load": f'load("@{home}.bzl", "{name}")', "module": home.partition("/")[0]} if home else {}
