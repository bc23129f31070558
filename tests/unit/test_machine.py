"""Limits of containers, and who ended a server."""

import resource
from types import SimpleNamespace

import pytest

from bazelw.catalogue import builtin
from bazelw.checks.machine import resources
from bazelw.model.failure import Failure, Kind
from bazelw.model.suspicion import Suspicion
from bazelw.system import machine, oom
from dev.lab import write_files
from tests.unit.test_checks import build_in

V1, V2 = "4:cpu,cpuacct:/jobs/7\n0::/\n", "0::/jobs/7\n"


@pytest.mark.parametrize(
    ("membership", "files", "cores"),
    [
        (V1, {"cpu/jobs/7/cpu.cfs_quota_us": "250000\n", "cpu/jobs/7/cpu.cfs_period_us": "100000\n"}, 3),
        (V1, {"cpu/cpu.cfs_quota_us": "50000\n", "cpu/cpu.cfs_period_us": "100000\n"}, 1),
        (V1, {"cpu/jobs/7/cpu.cfs_quota_us": "-1\n", "cpu/jobs/7/cpu.cfs_period_us": "100000\n"}, 64),
        (V2, {"jobs/cpu.max": "400000 100000\n", "jobs/7/cpu.max": "max 100000\n"}, 4),
    ],
)
def test_a_quota_limits_the_cores(tmp_path, monkeypatch, membership, files, cores):
    write_files(tmp_path, files | {"membership": membership})
    monkeypatch.setattr(machine, "_CGROUPS", str(tmp_path))
    monkeypatch.setattr(machine, "_MEMBERSHIPS", str(tmp_path / "membership"))
    monkeypatch.setattr(machine.os, "sched_getaffinity", lambda _: range(64))
    assert machine.usable_cores() == cores


CRASH = "#\n# A fatal error has been detected by the Java Runtime Environment:\n#\n#  SIGBUS (0xa) at pc=0x1\n"


@pytest.mark.parametrize(
    ("counters", "flag", "jvm_out", "case", "is_retried"),
    [
        ("a 1\noom_kill 4\n", "", "", "out-of-memory", True),
        ("a 1\noom_kill 3\n", "", "", "stopped", False),
        ("a 1\n", "", "", "", False),
        ("a 1\noom_kill 4\n", "--remote_executor=grpc://x", "", "out-of-memory", False),
        ("a 1\noom_kill 4\n", "", CRASH, "crashed", False),
    ],
)
def test_jobs_fall_only_if_the_kernel_killed_it_here(user, monkeypatch, counters, flag, jvm_out, case, is_retried):
    user.write({"vmstat": counters, "server/jvm.out": jvm_out})
    monkeypatch.setattr(oom, "COUNTERS", str(user.root / "vmstat"))
    build = build_in(user, f"build --jobs=8 {flag}")
    build.oom_kills_before, build.locked_output_base = 3, SimpleNamespace(path=user.root)
    suspicion = Suspicion(builtin.find("server-terminated"), Failure(Kind.ERROR), "", {})
    finding = resources.server_terminated(suspicion, build)
    assert (finding.case, bool(finding.fix)) == (case, is_retried)


@pytest.mark.parametrize(
    ("evidence", "limit", "outcome"),
    [
        ("virtual memory exhausted: Cannot allocate memory", resource.RLIM_INFINITY, "retried"),
        ("virtual memory exhausted: Cannot allocate memory", 2**31, "explained"),
        ("gcc: fatal error: Killed signal terminated program cc1plus", 2**31, "retried"),
        ('pool.c:9:2: error: #error "virtual memory exhausted"', resource.RLIM_INFINITY, "refuted"),
    ],
)
def test_jobs_fall_only_where_fewer_compilers_would_help(user, monkeypatch, evidence, limit, outcome):
    monkeypatch.setattr(resource, "getrlimit", lambda _: (limit, limit))
    suspicion = Suspicion(builtin.find("compiler-out-of-memory"), Failure(Kind.COMPILE), evidence, {})
    finding = resources.compiler_out_of_memory(suspicion, build_in(user, "build --jobs=8"))
    assert outcome == ("refuted" if not finding else "retried" if finding.fix else "explained")
