"""Memory, cores and disks."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Iterator

import psutil

from bazelw.bazel.invocation import BUILDING
from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.probes import output_base
from bazelw.probes.scene import Scene
from bazelw.system import files
from bazelw.system.words import gigabytes

_MEGABYTE = 2**20
_MEMORY_OF_A_JOB = 2048 * _MEGABYTE
_SMALLEST_GOOD_HEAP = 1024 * _MEGABYTE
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


def jobs_in(value: str, cores: int, megabytes: int) -> int:
    """Reads --jobs: a number, or `auto`, HOST_CPUS or HOST_RAM with an optional `*n` or `-n`."""
    if value.isdigit():
        return int(value) or cores
    found = re.fullmatch(r"(\w+)([*-])(\d*\.?\d+)", value)
    base = megabytes if value.startswith("HOST_RAM") else cores
    return max(1, round(base if not found else base * float(found[3]) if found[2] == "*" else base - float(found[3])))


def fewer_jobs(scene: Scene, suspicion: Suspicion) -> Finding | None:
    if scene.invocation.command not in BUILDING:
        return Finding()
    if scene.runs_remotely and suspicion.failure.kind != "error":
        return Finding(["the action may have run remotely, where this machine's memory does not count"])
    jobs = jobs_in(scene.options.last("jobs"), usable_cores(), psutil.virtual_memory().total // _MEGABYTE)
    fewer = max(1, min(jobs // 2, usable_cores(), usable_memory() // _MEMORY_OF_A_JOB))
    checked = f"{jobs} jobs ran with {describe_memory()}"
    if jobs <= 1:
        return Finding([f"only one job ran, with {describe_memory()}, so fewer cannot help"])
    return Finding([checked], fix=Fix(flags=(f"--jobs={fewer}",)))


def killed_server(scene: Scene, suspicion: Suspicion) -> Finding | None:
    base = output_base.in_use(scene)
    last_words = files.read_text(f"{base}/server/jvm.out") if base else ""
    if "A fatal error has been detected" in last_words:
        return Finding([f"{base}/server/jvm.out shows a crash of the JVM, and not a kill"])
    return fewer_jobs(scene, suspicion)


def more_heap(scene: Scene, suspicion: Suspicion) -> Finding | None:
    sizes = [(one, re.fullmatch(r"(?i)-Xmx(\d+)([kmgt]?)", str(one.argument.value))) for one in scene.startup]
    option, size = next(((one, size) for one, size in reversed(sizes) if size), (None, None))
    heap = (memory_limit() or psutil.virtual_memory().total) // 4  # The JVM's default.
    if size:
        heap = int(size[1]) * 1024 ** " kmgt".index(size[2].lower() or " ")
    larger = min(max(2 * heap, _SMALLEST_GOOD_HEAP), usable_memory() * 3 // 4)
    checked = f"the heap was {heap // _MEGABYTE} MB ({scene.origin(option) if option else 'the default'})"
    if larger < heap * 1.25:
        return Finding([f"{checked}, and with {describe_memory()} there is no room for more"])
    fix = Fix(startup=(f"--host_jvm_args=-Xmx{larger // _MEGABYTE}m",))
    return Finding([f"{checked}, with {gigabytes(usable_memory())} free"], fix=fix)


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


def fullest_disk(scene: Scene, suspicion: Suspicion) -> Finding | None:
    named = re.findall(r"(?:^|[\s'\"(])(/[\w.~+/-]+)", suspicion.evidence)[-1:]
    places = {
        "the output base": output_base.in_use(scene) or scene.startup.last("output_base", "output_user_root"),
        "the disk cache": os.path.expanduser(scene.options.last("disk_cache")),
        "the sandbox": scene.options.last("sandbox_base"),
        "the workspace": scene.root,
        "temporary files": tempfile.gettempdir(),
    } | {path: path for path in named}
    disks: dict[tuple[int, str], list[str]] = {}
    for name, path in places.items():
        if path:
            disks.setdefault(describe_disk(os.path.abspath(path)), []).append(name)
    return Finding([f"{sentence}, for {', '.join(names)}" for (_, sentence), names in sorted(disks.items())[:3]])
