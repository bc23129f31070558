"""Remote caches and executors."""

from __future__ import annotations

import re
from dataclasses import replace

from bazelw.checks.machine import network
from bazelw.model.change import Fix, Level
from bazelw.model.failure import Kind
from bazelw.model.finding import Finding
from bazelw.model.suspicion import Suspicion
from bazelw.probes.build import Build, SavedLog, Source

# Bazel's own exit codes for a fault of a remote service, and for an eviction.
_REMOTE_EXIT_CODES = (32, 34, 39)
_SERVICES = ("remote_cache", "remote_executor", "disk_cache", "remote_http_cache")
# From Bazel 8 a new command still trusts the files that were lost, and fails in the same way.
_FORGETS_ONLY_IN_ITS_OWN_RETRY = (8,)
_OWN_RETRIES = "experimental_remote_cache_eviction_retries"
_TOOL_FAILED = re.compile(r"\(Exit (?!34\))\d+\)")


def _is_bazels_word(suspicion: Suspicion, source: Source) -> bool:
    """Any tool can print the same words. A launcher or tools/bazel may set a cache that the rc files do not show."""
    if _TOOL_FAILED.search(suspicion.failure.header):
        return False
    if isinstance(source, SavedLog):
        return True
    return source.exit_code in _REMOTE_EXIT_CODES or any(map(source.options.last, _SERVICES))


def remote_fault(suspicion: Suspicion, source: Source) -> Finding | None:
    return Finding() if _is_bazels_word(suspicion, source) else None


def remote_cache_evicted(suspicion: Suspicion, source: Source) -> Finding | None:
    if not _is_bazels_word(suspicion, source):
        return None
    if isinstance(source, SavedLog):
        return Finding()
    if source.version < _FORGETS_ONLY_IN_ITS_OWN_RETRY:
        return network.retry_after_a_pause(source.history[suspicion.remedy.id])
    if source.options.last(_OWN_RETRIES) != "0":
        return Finding("retried")
    option = source.options.named(_OWN_RETRIES)[-1]
    fix = replace(Fix.adding(f"--{_OWN_RETRIES}=5"), level=Level.AUTO if option.path else Level.ASK)
    return replace(source.about(option), fix=fix)


def remote_unavailable(suspicion: Suspicion, build: Build) -> Finding | None:
    if suspicion.failure.kind is Kind.WARNING and any(failure.kind.is_error for failure in build.failures):
        return None  # The build went on without the cache, and failed for another reason.
    options = build.options.named("remote_executor" if build.runs_remotely else "remote_cache")
    if not options or not (endpoint := options[-1].argument.value):
        return Finding() if suspicion.failure.kind is Kind.ERROR else None
    without = " and ".join(f"--{name}=" for name in ("remote_cache", "remote_executor") if build.options.last(name))
    found = build.about(options[-1]).as_case(endpoint=endpoint, without=without)
    return found if build.runs_remotely else replace(found, fix=Fix.adding("--remote_cache="))


def remote_action_timed_out(suspicion: Suspicion, source: Source) -> Finding | None:
    """On this machine only a test, or an action that asks for it, has a time limit."""
    is_remote = source.options.last("remote_executor") or "Remote server log" in suspicion.failure.text
    return Finding() if is_remote else None
