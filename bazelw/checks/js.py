"""Checks for remedies/js."""

from __future__ import annotations

import re

from bazelw.checks.finding import Finding
from bazelw.checks.source import Source
from bazelw.model.suspicion import Suspicion

# Node names the importing file after "imported from" or "Require stack:", and tsc in front of its error.
_IMPORTER = re.compile(r"(?m)imported from (\S+)|Require stack:\n\W*(\S+)|^(\S+)\(\d+,\d+\): error TS2307")
_STORE = "node_modules/.aspect_rules_js/"
_IN_NODE = frozenset(["assert", "buffer", "child_process", "crypto", "events", "fs", "http", "os", "path", "util"])


def importer(suspicion: Suspicion, source: Source) -> Finding | None:
    package = suspicion.captured["package"]
    found = _IMPORTER.search(suspicion.failure.text)
    if package in _IN_NODE:
        advice = 'Its types come from @types/node: add ":node_modules/@types/node" to the deps of the rule.'
        return Finding(advice=[advice], facts={"package": "@types/node"})
    if not found:
        return Finding()
    if _STORE in found[found.lastindex or 0]:
        advice = "Another npm package imports it: declare that in pnpm's packageExtensions or public_hoist_packages."
    else:
        advice = f'Add ":node_modules/{package}" to the deps or data of the rule, and list it in package.json.'
    return Finding(advice=[advice])


def lock_version(suspicion: Suspicion, source: Source) -> Finding | None:
    if "maximum" in suspicion.evidence:
        return Finding(facts={"age": "newer", "cure": "Upgrade rules_js, or write"})
    return Finding(facts={"age": "older", "cure": "Write"})
