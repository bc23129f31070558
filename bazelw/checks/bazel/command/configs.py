"""A --config that no rc file defines."""

import re

from bazelw.checks.bazel.command.arguments import located
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog
from bazelw.project import tree
from bazelw.system.words import listing, nearest

_MODES = {"opt": "opt", "release": "opt", "dbg": "dbg", "debug": "dbg", "fastbuild": "fastbuild"}
_BYTE_ORDER_MARK = "\ufeff"


def undefined_config_in_log(suspicion: Suspicion, log: SavedLog) -> Finding | None:
    return _by_its_name(suspicion.captured["config"])


def undefined_config(suspicion: Suspicion, build: Build) -> Finding | None:
    name = suspicion.captured["config"]
    if (named := _by_its_name(name)).case:
        return named
    asked_by = next((option for option in build.options.named("config") if option.argument.value == name), None)
    found, defined = located(build, asked_by), build.client.rc.configs(build.invocation.command)
    if written := _where_it_is(build, name):
        return found.as_case(written[0], place=written[1], section=written[2], command=build.invocation.command)
    if guess := nearest(name.lower(), defined):
        return found.as_case("mistyped", guess=guess)
    return found.as_case("" if defined else "none-defined", defined=listing(sorted(defined), 8) or None, **named.facts)


def _by_its_name(name: str) -> Finding:
    if "," in name:
        return Finding("several", {"flags": " ".join(f"--config={part}" for part in name.split(","))})
    return Finding(facts={"mode": _MODES.get(name)})


def _where_it_is(build: Build, name: str) -> tuple[str, str, str] | None:
    """For a config that is written down but does not count: the case, the place, and the section."""
    rc = build.client.rc
    if other := next((option for option in rc.options if option.section.endswith(f":{name}")), None):
        case = "hidden" if other.section.startswith(_BYTE_ORDER_MARK) else "of-other-command"
        return case, build.origin(other), other.section
    for path, text in tree.texts(rc.paths, f":{name}"):
        if re.search(rf"(?m)^\s*\w+:{re.escape(name)}\s*(?:#|$)", text):
            return "empty", build.shown(path), ""
    paths = [path for path in build.project.paths if "bazelrc" in path or path.endswith("/bazel.rc")]
    unread = tree.texts([path for path in paths if path not in rc.paths], f":{name} ")
    return next((("unread", build.shown(path), "") for path, _ in unread), None)
