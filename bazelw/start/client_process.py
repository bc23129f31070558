"""What a program inherits from Bazel's client under `run`: the variables of the launchers before it, and its limits.

A launcher may set anything, and only /proc shows what it did. So the client is looked at while it runs.
"""

from __future__ import annotations

import _thread
import os
import time

from bazelw.bazel import launchers
from bazelw.system import files

_SECONDS_UNTIL_FOUND = 0.005
_SECONDS_ONCE_FOUND = 0.05
_DEEPEST = 8


def can_be_seen() -> bool:
    return os.path.exists(f"/proc/self/task/{os.getpid()}/children")


class Inheritance:
    """`is_all` is false if a launcher did what cannot be repeated, or stayed to do more once Bazel has ended."""

    def __init__(self, pid: int, is_waited_for: bool) -> None:
        import resource

        entries = (entry.partition(b"=") for entry in files.read_bytes(f"/proc/{pid}/environ", 1 << 24).split(b"\0"))
        self.environment = {os.fsdecode(name): os.fsdecode(value) for name, equals, value in entries if equals}
        kinds = [value for name, value in vars(resource).items() if name.startswith("RLIMIT_")]
        self._limits = {kind: resource.prlimit(pid, kind) for kind in kinds}
        self.is_all = not is_waited_for and _circumstances(pid) == _circumstances(os.getpid())

    def take_limits(self) -> None:
        import resource

        for kind, limits in self._limits.items():
            resource.setrlimit(kind, limits)


class ClientWatch:
    """Follows one attempt. `inheritance` is None unless a Bazel client was seen."""

    def __init__(self, pid: int) -> None:
        self.inheritance: Inheritance | None = None
        self._pid, self._is_stopped = pid, False
        self._looking = _thread.allocate_lock()
        try:
            _thread.start_new_thread(self._watch, ())
        except RuntimeError:
            pass  # No thread is to be had, so nothing is seen.

    def stop(self) -> None:
        with self._looking:
            self._is_stopped = True

    def _watch(self) -> None:
        looks = 0
        while os.path.exists(f"/proc/{self._pid}"):
            with self._looking:
                if self._is_stopped:
                    return
                self._look()
            looks += bool(self.inheritance)
            # The client raises its limits just after it starts.
            time.sleep(_SECONDS_ONCE_FOUND if looks > 20 else _SECONDS_UNTIL_FOUND)

    def _look(self) -> None:
        try:
            if found := _client_under(self._pid, is_waited_for=False, depth=0):
                inheritance = Inheritance(*found)
                if inheritance.environment:  # One that is ending has none.
                    self.inheritance = inheritance
        except OSError:
            pass  # It has just ended.


def _client_under(pid: int, is_waited_for: bool, depth: int) -> tuple[int, bool] | None:
    """Its id, and whether a launcher other than Bazelisk is waiting for it."""
    program = os.readlink(f"/proc/{pid}/exe")
    is_bazelisk = launchers.is_bazelisk(program)
    if "bazel" in os.path.basename(program).lower() and not is_bazelisk:
        return (pid, is_waited_for) if b"\0--script_path=" in files.read_bytes(f"/proc/{pid}/cmdline") else None
    for task in files.list_folder(f"/proc/{pid}/task") if depth < _DEEPEST else ():
        for child in files.read_bytes(f"/proc/{pid}/task/{task}/children").split():
            if found := _client_under(int(child), is_waited_for or not is_bazelisk, depth + 1):
                return found
    return None


def _circumstances(pid: int) -> list[object]:
    status = files.read_bytes(f"/proc/{pid}/status").splitlines()
    lines = [line for line in status if line.startswith((b"Umask:", b"Uid:", b"Gid:", b"Cpus_allowed:"))]
    places = [os.readlink(f"/proc/{pid}/{link}") for link in ("ns/mnt", "ns/net", "fd/0")]
    return [*lines, *places, os.getpriority(os.PRIO_PROCESS, pid), files.read_bytes(f"/proc/{pid}/cgroup")]
