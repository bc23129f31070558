"""Go modules, and what Gazelle calls their repositories."""

from __future__ import annotations

import re

from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build
from bazelw.system import files

_MODULE_AND_VERSION = re.compile(r"(?m)^(?:require)?\s*([\w.-]+\.[\w./~-]+) v\d")


def module_path(suspicion: Suspicion, build: Build) -> Finding | None:
    """An override takes the module's path, which its repository's name does not give back."""
    for go_mod in (path for path in build.project.paths if path.endswith("/go.mod")):
        for path in modules_in(go_mod):
            if repository_of(path) == suspicion.captured["repository"]:
                return Finding(facts={"module": path})
    return Finding()


def modules_in(go_mod: str) -> list[str]:
    return _MODULE_AND_VERSION.findall(files.read_text(go_mod))


def repository_of(module: str) -> str:
    """As Gazelle names it: example.com/ink-jet is com_example_ink_jet."""
    host, *folders = module.lower().split("/")
    return re.sub(r"\W", "_", "_".join([*reversed(host.split(".")), *folders]))
