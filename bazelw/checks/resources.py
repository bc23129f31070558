"""Checks for remedies/resources."""

from __future__ import annotations

import dataclasses
import os
import re
import resource
import tempfile

from bazelw.bazel.invocation import BUILDING
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, needs_build
from bazelw.model.change import Fix
from bazelw.model.suspicion import Suspicion
from bazelw.system import files, machine, oom
from bazelw.system.words import gigabytes

_MEGABYTE = 2**20
_MEMORY_OF_A_JOB = 2048 * _MEGABYTE
_SMALLEST_GOOD_HEAP = 1024 * _MEGABYTE
_JVM_CRASH = re.compile(r"A fatal error has been detected[^\n]*\n#\n# +(SIG[A-Z]+|[A-Z][\w ]*\w)")
_FROM_THE_SOURCE = re.compile(r"#error|#warning|static.assert|:\d+: (?:error|warning|note): ")
_KILLED = re.compile(r"(?i)killed|signal 9|已杀死|Getötet|arrêté")
_FOR_A_REMOTE_WORKER = ("Ask for a larger worker, in the exec_properties of the rule or of the execution platform.",)
_AFTER_A_CRASH = ("Run the command again. If it comes back, upgrade Bazel to the newest release of its series.",)
_AFTER_A_KILL = ("Run the command again: finished work is kept.",)
_NEED_LESS_MEMORY = (
    "Add memory or swap, or give the server a smaller heap, since a larger one makes it worse. In ~/.bazelrc:",
    "| startup --host_jvm_args=-Xmx2g",
)


@needs_build
def compiler_out_of_memory(suspicion: Suspicion, build: Build) -> Finding | None:
    if _FROM_THE_SOURCE.search(suspicion.evidence):
        return None
    if build.runs_remotely:
        checked = "the action may have run remotely, where this machine's memory does not count"
        return Finding([checked], advice=_FOR_A_REMOTE_WORKER)
    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    if limit != resource.RLIM_INFINITY and not _KILLED.search(suspicion.evidence):
        facts = {"why": f"ulimit -v allows each process {gigabytes(limit)}, however few run"}
        return Finding(facts=facts, advice=["Raise that limit, and run bazel shutdown so that a new server gets it."])
    finding, before = _fewer_jobs(build), build.oom_kills_before
    is_kernels_word = before is not None and oom.kills() not in (None, before)
    if not finding.fix or is_kernels_word or not _KILLED.search(suspicion.evidence):
        return finding
    doubt = "the kernel does not say that it killed anything for memory"
    facts = {"probably": "probably ", "why": "it was killed, and the usual reason is that too many ran at once"}
    return Finding([*finding.checked, doubt], facts, fix=dataclasses.replace(finding.fix, is_guess=True))


@needs_build
def server_terminated(suspicion: Suspicion, build: Build) -> Finding | None:
    """The client says the same whoever ended the server."""
    base = build.locked_output_base
    log = f"{base.path}/server/jvm.out" if base else ""
    if crash := _JVM_CRASH.search(files.read_text(log)):
        facts = {"why": f"its JVM crashed with {crash[1]}, which is no lack of memory"}
        return Finding([log], facts, advice=_AFTER_A_CRASH)
    before, now = build.oom_kills_before, oom.kills()
    if before is None or now is None:
        return Finding()
    if now == before:
        facts = {"why": "a person or another program stopped it, such as an IDE, earlyoom or systemd-oomd"}
        return Finding(["the kernel killed nothing for memory during this command"], facts, advice=_AFTER_A_KILL)
    facts = {"why": "the kernel killed it, for lack of memory (OOM)"}
    if build.runs_remotely:
        checked = "the actions run remotely, so it is the server itself that needs the memory"
        return Finding([checked], facts, advice=_NEED_LESS_MEMORY)
    return dataclasses.replace(_fewer_jobs(build), facts=facts, advice=_NEED_LESS_MEMORY)


def _fewer_jobs(build: Build) -> Finding:
    if build.invocation.command not in BUILDING:
        return Finding()
    cores = machine.usable_cores()
    jobs = _jobs_in(build.options.last("jobs"), cores, machine.total_memory() // _MEGABYTE)
    if jobs <= 1:
        return Finding([f"only one job ran, with {machine.describe_memory()}, so fewer cannot help"])
    fewer = max(1, min(jobs // 2, cores, machine.usable_memory() // _MEMORY_OF_A_JOB))
    return Finding([f"{jobs} jobs ran with {machine.describe_memory()}"], fix=Fix.adding(f"--jobs={fewer}"))


def _jobs_in(value: str, cores: int, megabytes: int) -> int:
    """Reads --jobs: a number, or `auto`, HOST_CPUS or HOST_RAM with an optional `*n` or `-n`."""
    if value.isdigit():
        return int(value) or cores
    jobs: float = megabytes if value.startswith("HOST_RAM") else cores
    if found := re.fullmatch(r"\w+([*-])(\d*\.?\d+)", value):
        jobs = jobs * float(found[2]) if found[1] == "*" else jobs - float(found[2])
    return max(1, round(jobs))


@needs_build
def jvm_heap_too_small(suspicion: Suspicion, build: Build) -> Finding | None:
    heap, origin = (machine.memory_limit() or machine.total_memory()) // 4, "the default"
    for option in build.client.startup:
        if size := re.fullmatch(r"(?i)-Xmx(\d+)([kmgt]?)", str(option.argument.value)):
            heap, origin = int(size[1]) * 1024 ** " kmgt".index(size[2].lower() or " "), build.origin(option)
    larger = min(max(2 * heap, _SMALLEST_GOOD_HEAP), machine.usable_memory() * 3 // 4)
    checked = f"the heap was {heap // _MEGABYTE} MB ({origin})"
    if larger < heap * 1.25:
        return Finding([f"{checked}, and with {machine.describe_memory()} there is no room for more"])
    fix = Fix.adding(startup=(f"--host_jvm_args=-Xmx{larger // _MEGABYTE}m",))
    return Finding([f"{checked}, with {gigabytes(machine.usable_memory())} free"], fix=fix)


@needs_build
def disk_full(suspicion: Suspicion, build: Build) -> Finding | None:
    named = re.findall(r"(?:^|[\s'\"(])(/[\w.~+/-]+)", suspicion.evidence)[-1:]
    base = build.locked_output_base
    places = {
        "the output base": base.path if base else build.client.startup.last("output_base", "output_user_root"),
        "the disk cache": os.path.expanduser(build.options.last("disk_cache")),
        "the sandbox": build.options.last("sandbox_base"),
        "the workspace": build.root,
        "temporary files": tempfile.gettempdir(),
    } | {path: path for path in named}
    disks: dict[tuple[int, str], list[str]] = {}
    for name, path in places.items():
        if path:
            disks.setdefault(machine.describe_disk(os.path.abspath(path)), []).append(name)
    return Finding([f"{sentence}, for {', '.join(names)}" for (_, sentence), names in sorted(disks.items())[:3]])
