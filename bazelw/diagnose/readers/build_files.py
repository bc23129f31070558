"""Readers for errors in BUILD files and the graph of targets."""

from __future__ import annotations

import re

from bazelw.bazel.workspace import split_label
from bazelw.diagnose.findings import Suspicion
from bazelw.diagnose.readers.case import Case, Facts


def load_statement(suspicion: Suspicion, case: Case) -> Facts:
    if any("syntax error" in line for line in (*suspicion.failure.context, *suspicion.failure.lines)):
        return None  # After one, any name may seem undefined.
    calls = re.findall(r"(?m)^\s*(?:native\.)?(\w+)\(", suspicion.failure.text)
    for name in filter(None, [suspicion.facts.get("symbol"), *reversed(calls)]):
        if facts := load_facts(name):
            return facts
    return None if "symbol" in suspicion.facts and "removed" not in suspicion.evidence else {}


def load_facts(name: str) -> Facts:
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
    return {"rule": name, "load": f'load("@{home}.bzl", "{name}")', "module": home.partition("/")[0]} if home else None


def visibility(suspicion: Suspicion, case: Case) -> Facts:
    pair = re.search(r"'([^'\s]+)' is not visible from\s[^']{0,80}'([^'\s]+)'", suspicion.failure.text)
    if not pair:
        return {}
    entry = f"//{split_label(pair[2])[0]}:__pkg__"
    facts = {"hidden": pair[1], "user": pair[2], "entry": entry, "name": split_label(pair[1])[1]}
    return facts | {"build_file": f"the BUILD file of {pair[1].partition(':')[0]}"}


def cycle(suspicion: Suspicion, case: Case) -> Facts:
    ring = re.findall(r"(?m)(?:\.->|\|  |`--) (@?@?[\w.~+-]*//\S+)", suspicion.failure.text)
    return {"ring": " -> ".join(ring[:12] * (1 if len(ring) > 1 else 2))} if ring else {}
