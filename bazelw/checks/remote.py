"""Checks for remedies/remote."""

from __future__ import annotations

import dataclasses
import re

from bazelw.checks import network
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, SavedLog, Source, location_of, needs_build
from bazelw.model.change import Fix, Level
from bazelw.model.failure import Kind
from bazelw.model.suspicion import Suspicion

# Bazel's own exit codes for a fault of a remote service, and for an eviction.
_REMOTE_EXIT_CODES = (32, 34, 39)
_SERVICES = ("remote_cache", "remote_executor", "disk_cache", "remote_http_cache")
# From Bazel 8 a new command still trusts the files that were lost, and fails in the same way.
_FORGETS_ONLY_IN_ITS_OWN_RETRY = (8,)
_OWN_RETRIES = "experimental_remote_cache_eviction_retries"
_AFTER_BAZELS_OWN_RETRIES = (
    "Give the cache more room. For now, run bazel clean, and build with --remote_download_outputs=all.",
)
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
        return Finding(["Bazel has tried again by itself already"], advice=_AFTER_BAZELS_OWN_RETRIES)
    option = source.options.named(_OWN_RETRIES)[-1]
    fix = dataclasses.replace(Fix.adding(f"--{_OWN_RETRIES}=5"), level=Level.AUTO if option.path else Level.ASK)
    return Finding([f"{source.origin(option)} sets {option.argument}"], fix=fix, location=location_of(option))


@needs_build
def remote_unavailable(suspicion: Suspicion, build: Build) -> Finding | None:
    if suspicion.failure.kind is Kind.WARNING and any(failure.kind.is_error for failure in build.failures):
        return None  # The build went on without the cache, and failed for another reason.
    options = build.options.named("remote_executor" if build.runs_remotely else "remote_cache")
    if not options or not (endpoint := options[-1].argument.value):
        return Finding() if suspicion.failure.kind is Kind.ERROR else None
    checked = [f"{build.origin(options[-1])} sets {options[-1].argument}"]
    fix = None if build.runs_remotely else Fix.adding("--remote_cache=")
    without = " and ".join(f"--{name}=" for name in ("remote_cache", "remote_executor") if build.options.last(name))
    return Finding(checked, {"endpoint": endpoint, "without": without}, fix=fix, location=location_of(options[-1]))


def remote_capability_missing(suspicion: Suspicion, source: Source) -> Finding | None:
    captured = suspicion.captured
    if not _is_bazels_word(suspicion, source):
        return None
    if "compression" in captured:
        return Finding(facts={"what": "compression"}, advice=["Pass --noremote_cache_compression."])
    if "hash" in captured:
        line = f"| startup --digest_function={captured['supported'].lower()}"
        advice = ["Use the one that it has, in .bazelrc:", line]
        return Finding(facts={"what": f"the hash function {captured['hash']}"}, advice=advice)
    if "execution" in captured:
        advice = ["If it is only a cache, name it in --remote_cache, and pass --remote_executor= with no value."]
        return Finding(facts={"what": "remote execution to this account"}, advice=advice)
    return Finding()


def remote_tls(suspicion: Suspicion, source: Source) -> Finding | None:
    if not _is_bazels_word(suspicion, source):
        return None
    if "plain" not in suspicion.captured:
        return Finding()
    advice = "Begin its address with grpc:// (or http://), or use the port on which it has TLS."
    return Finding(facts={"why": "it answers without TLS, which Bazel uses unless told otherwise"}, advice=[advice])


def remote_action_timed_out(suspicion: Suspicion, source: Source) -> Finding | None:
    """On this machine only a test, or an action that asks for it, has a time limit."""
    if isinstance(source, Build):
        return Finding() if source.runs_remotely else None
    typed = source.invocation.flags if source.invocation else []
    is_remote = any(flag.name == "remote_executor" for flag in typed) or "Remote server log" in suspicion.failure.text
    return Finding() if is_remote else None
