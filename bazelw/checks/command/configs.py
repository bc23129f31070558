"""A --config that no rc file defines."""

from __future__ import annotations

import dataclasses
import re

from bazelw.checks.command.flag_facts import (
    located,
)
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source
from bazelw.model.suspicion import Suspicion
from bazelw.system.words import listing, nearest
from bazelw.workspace import tree

_MODES = {"opt": "opt", "release": "opt", "dbg": "dbg", "debug": "dbg", "fastbuild": "fastbuild"}
_BYTE_ORDER_MARK = "\ufeff"


def undefined_config(suspicion: Suspicion, source: Source) -> Finding | None:
    name = suspicion.captured["config"]
    facts = {"mode": f"Bazel's own mode of that kind is -c {_MODES[name]}."} if name in _MODES else {}
    if "," in name:
        return Finding(
            advice=["Give each its own flag:", "| " + " ".join(f"--config={part}" for part in name.split(","))]
        )
    if isinstance(source, SavedLog):
        return Finding(facts=facts)
    defined = source.client.rc.configs(source.invocation.command)
    asked_by = next((option for option in source.options.named("config") if option.argument.value == name), None)
    if advice := _where_it_is(source, name):
        return dataclasses.replace(located(source, asked_by), advice=advice)
    if guess := nearest(name.lower(), defined):
        return dataclasses.replace(located(source, asked_by), advice=[f"Did you mean --config={guess}?"])
    return located(source, asked_by, [f"the rc files define {listing(sorted(defined), 8) or 'no config'}"], facts)


def _where_it_is(build: Build, name: str) -> list[str]:
    """Advice for a config that is written down, but does not count."""
    rc = build.client.rc
    if other := next((option for option in rc.options if option.section.endswith(f":{name}")), None):
        if other.section.startswith(_BYTE_ORDER_MARK):
            return [f"A byte order mark hides {build.origin(other)} from Bazel. Save the file as UTF-8 without one."]
        return [
            f"{build.origin(other)} defines it as {other.section}, which '{build.invocation.command}' does not read."
        ]
    for path, text in tree.texts(rc.paths, f":{name}", seconds=0.5):
        if re.search(rf"(?m)^\s*\w+:{re.escape(name)}\s*(?:#|$)", text):
            return [f"{build.shown(path)} names it with no flag, and Bazel takes an empty config for undefined."]
    paths = [path for path in build.tree.paths if "bazelrc" in path or path.endswith("/bazel.rc")]
    for path, _ in tree.texts([path for path in paths if path not in rc.paths], f":{name} ", seconds=0.5):
        unread = build.shown(path)
        return [
            f"{unread} defines it, but Bazel does not read that file. Add to .bazelrc:",
            f"| import %workspace%/{unread}",
        ]
    return []
