"""This machine's memory, cores and disks, within the limits of its container."""

import os
import re
import shutil
from collections.abc import Iterator

import psutil

from bazelw.system import files
from bazelw.system.words import gigabytes

_CGROUPS = "/sys/fs/cgroup"


def _cgroup_folders(controller: str) -> Iterator[str]:
    """Ours and those above it, in either version of the hierarchy."""
    for line in files.read_text("/proc/self/cgroup").splitlines():
        _, controllers, path = line.split(":", 2)
        if controller in controllers.split(",") or not controllers:
            parts = path.strip("/").split("/")
            yield from (os.path.join(_CGROUPS, controllers, *parts[:depth]) for depth in range(len(parts) + 1))


def memory_limit() -> int | None:
    names = ("memory.max", "memory.limit_in_bytes")
    values = (files.read_text(f"{folder}/{name}").strip() for folder in _cgroup_folders("memory") for name in names)
    limits = [int(value) for value in values if value.isdigit() and int(value) < psutil.virtual_memory().total]
    return min(limits, default=None)


def total_memory() -> int:
    return psutil.virtual_memory().total


def usable_memory() -> int:
    available = psutil.virtual_memory().available
    return min(available, memory_limit() or available)


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else psutil.cpu_count() or 1
    quotas = (
        re.fullmatch(r"(\d+) (\d+)\s*", files.read_text(f"{folder}/cpu.max")) for folder in _cgroup_folders("cpu")
    )
    return min([cores, *(-(-int(quota[1]) // int(quota[2])) for quota in quotas if quota)])


def describe_memory() -> str:
    limit = memory_limit()
    capped = f" (the cgroup allows {gigabytes(limit)})" if limit else ""
    return f"{gigabytes(usable_memory())} of memory free{capped} and {usable_cores()} cores"


def describe_disk(path: str) -> tuple[int, str]:
    """The bytes free where `path` is or would be (none, if the inodes have run out), and a sentence on it."""
    while not os.path.exists(path):
        path = os.path.dirname(path)
    mount, status, free = os.path.realpath(path), os.statvfs(path), shutil.disk_usage(path).free
    while not os.path.ismount(mount):
        mount = os.path.dirname(mount)
    if status.f_files and not status.f_favail:
        return 0, f"{mount} has no inodes left"
    return free, f"{mount} has {gigabytes(free)} free"
