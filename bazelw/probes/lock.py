"""Who holds the lock that Bazel is waiting for."""

from __future__ import annotations

import re
import shlex
import time

import psutil

from bazelw.bazel.invocation import Invocation
from bazelw.diagnose.findings import Finding, Suspicion
from bazelw.probes.scene import Scene
from bazelw.system.masking import mask_argv

WAITING = re.compile(r"Another command (?:\(pid=|holds the [\w ]+ lock:\s+pid=)(\d{1,9})\D")


def describe_holder(pid: int) -> list[tuple[str, str]]:
    try:
        holder = psutil.Process(pid)
        words, folder, age = holder.cmdline(), holder.cwd(), int(time.time() - holder.create_time())
    except psutil.Error:
        return [("holder", f"process {pid} has ended, or belongs to another user or container; its build may go on")]
    invocation = Invocation.parse(mask_argv(words[1:]))
    command = shlex.join(["bazel", invocation.command or "", *invocation.args])
    return [
        ("command", command[:300]),
        ("folder", folder),
        ("age", f"{age // 60} min {age % 60} s (process {pid})" if age >= 60 else f"{age} s (process {pid})"),
    ]


def lock_holder(scene: Scene, suspicion: Suspicion) -> Finding | None:
    found = WAITING.search(suspicion.failure.text + "\n")
    return Finding([f"{label}: {text}" for label, text in describe_holder(int(found[1]))] if found else [])
