"""Faults that pass, and caches and proxies that do not answer."""

from __future__ import annotations

import os

from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.probes.scene import Scene

_PAUSES = (2, 8, 30)
_PROXY_VARIABLES = ("https_proxy", "HTTPS_PROXY", "http_proxy", "HTTP_PROXY")


def pause(scene: Scene, suspicion: Suspicion) -> Finding | None:
    tries = scene.history[suspicion.remedy.id]
    if tries >= len(_PAUSES):
        return Finding([f"it outlasted {tries} retries"])
    return Finding(fix=Fix(f"the same command again, after {_PAUSES[tries]} s", pause=_PAUSES[tries]))


def remote_cache(scene: Scene, suspicion: Suspicion) -> Finding | None:
    settings = scene.options.named("remote_executor" if scene.runs_remotely else "remote_cache")
    if not settings or not settings[-1].argument.value:
        return Finding() if suspicion.failure.kind == "error" else None
    setting = settings[-1]
    checked = [f"{scene.origin(setting)} sets {setting.argument}"]
    fix = None if scene.runs_remotely else Fix(flags=("--remote_cache=",))
    place = (setting.path, setting.line) if setting.path else None
    return Finding(checked, {"endpoint": str(setting.argument.value)}, fix=fix, place=place)


def proxy_variables(scene: Scene, suspicion: Suspicion) -> Finding | None:
    given = [f"{name} is {os.environ[name]}" for name in _PROXY_VARIABLES if os.environ.get(name)]
    return Finding(given or ["no proxy variable is set in this shell"])
