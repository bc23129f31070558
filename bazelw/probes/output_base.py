"""Bazel's output base, where it keeps what each action really printed."""

from __future__ import annotations

import dataclasses
import glob
import os
import re
import time
from collections.abc import Iterator, Sequence

import psutil

from bazelw.diagnose.findings import ACTION_KINDS, Failure
from bazelw.parse.lines import LineReader
from bazelw.parse.symbols import missing_symbols
from bazelw.probes.scene import Scene, once
from bazelw.system import files

_CLOCK_SLACK = 2
_READ_SECONDS = 3
_HEADER_WORD = re.compile(r"ERROR:|FATAL:|WARNING:|\[(?:bazel )?FATAL|Server terminated|Command '")
_SKIPPED_OUTPUT = re.compile(r"stderr \((.{1,1000})\) \[?\d+\]? exceeds maximum size")


@once
def in_use(scene: Scene) -> str | None:
    """The one whose lock this attempt took. Found without calling Bazel, which may still be running."""
    for folder in _candidates(scene):
        if _modified(f"{folder}/lock") >= scene.started - _CLOCK_SLACK:
            return folder
    return None


@once
def find(scene: Scene) -> str | None:
    folder = in_use(scene) or scene.ask("info", "output_base").stdout.strip()
    return folder if os.path.isdir(folder) else None


def _candidates(scene: Scene) -> Iterator[str]:
    if named := scene.startup.last("output_base"):
        yield os.path.abspath(os.path.expanduser(named))
    yield os.path.realpath(f"{scene.root}/bazel-out").rpartition("/execroot/")[0]
    servers = (server.info["cmdline"] or [] for server in psutil.process_iter(["cmdline"]))
    ours = [words for words in servers if f"--workspace_directory={scene.root}" in words]
    folders = [word.partition("=")[2] for words in ours for word in words if word.startswith("--output_base=")]
    yield from sorted(folders, key=lambda folder: -_modified(f"{folder}/lock"))


def _modified(path: str) -> float:
    try:
        return os.stat(path).st_mtime
    except OSError:
        return 0


def execroots(base: str) -> list[str]:
    return sorted(map(os.path.dirname, glob.glob(f"{glob.escape(base)}/execroot/*/bazel-out")))


def _action_outputs(scene: Scene, base: str) -> list[str]:
    """The files that hold what this attempt's actions printed, the newest first."""
    paths = [path for root in execroots(base) for path in glob.glob(f"{glob.escape(root)}/bazel-out/_tmp/action*/std*")]
    by_age = sorted(((_modified(path), path) for path in paths), reverse=True)
    return [path for modified, path in by_age if modified >= scene.started - _CLOCK_SLACK]


def _lines_of(path: str, limit: int = 1 << 20) -> list[str]:
    return LineReader(is_saved_log=False).feed(files.read_bytes(path, limit) + b"\n")


def genuine(scene: Scene, failures: Sequence[Failure]) -> list[Failure]:
    """Drops what an action or a `print` only made to look like a message of Bazel's own."""
    if not any(failure.header for failure in failures) or not (base := in_use(scene)):
        return list(failures)
    paths, deadline = _action_outputs(scene, base), time.monotonic() + _READ_SECONDS
    failures = [_with_skipped_output(failure, paths) for failure in failures]
    unconfirmed = {line for failure in failures if _is_from_tool(failure) for line in failure.output[:20]}
    lookalikes = set()
    for path in paths:
        if time.monotonic() > deadline:
            unconfirmed.clear()
            break
        lines = _lines_of(path)
        unconfirmed.difference_update(lines)
        lookalikes |= {line[found.start() :] for line in lines for found in _HEADER_WORD.finditer(line)}
    return [
        dataclasses.replace(one, output=(), symbols=())
        if one.output and unconfirmed.issuperset(one.output[:20])
        else one
        for one in failures
        if one.header not in lookalikes
    ]


def _is_from_tool(failure: Failure) -> bool:
    """As opposed to Bazel's own complaint about an action, such as an undeclared header."""
    return failure.kind in ACTION_KINDS and "(Exit " in failure.header


def _with_skipped_output(failure: Failure, paths: list[str]) -> Failure:
    """Bazel prints none of a tool's output when it is very long, and names its file instead."""
    named = next(filter(None, map(_SKIPPED_OUTPUT.search, failure.output[:3])), None)
    if not named or os.path.realpath(named[1]) not in map(os.path.realpath, paths):
        return failure
    output = tuple(_lines_of(named[1], 1 << 18)[:-1])
    return dataclasses.replace(failure, output=output, symbols=tuple(missing_symbols(output)))
