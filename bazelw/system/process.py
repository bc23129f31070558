"""Runs a helper program: bounded in time, away from the terminal, and never left behind."""

from __future__ import annotations

import os
import shlex
import signal
import subprocess
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from bazelw.system import log


class Result(NamedTuple):
    """`exit_code` is None if it could not start or took too long."""

    exit_code: int | None
    stdout: str = ""
    stderr: str = ""

    @property
    def ok(self) -> bool:
        return self.exit_code == 0


def run(argv: Sequence[str], seconds: float, cwd: str | None = None, env: Mapping[str, str] | None = None) -> Result:
    started = time.monotonic()
    result = _run(argv, seconds, cwd, env)
    log.debug(f"ran in {time.monotonic() - started:.2f} s, with exit code {result.exit_code}: {shlex.join(argv)}")
    return result


def _run(argv: Sequence[str], seconds: float, cwd: str | None, env: Mapping[str, str] | None) -> Result:
    try:
        child = subprocess.Popen(
            argv,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            start_new_session=True,
        )
    except (OSError, ValueError) as error:
        return Result(None, stderr=str(error))
    with child:
        try:
            stdout, stderr = child.communicate(timeout=seconds)
        except subprocess.TimeoutExpired:
            return Result(None, stderr=f"no answer in {seconds:g} s")
        finally:
            if child.returncode is None:
                _stop(child)
    return Result(child.returncode, os.fsdecode(stdout), os.fsdecode(stderr))


def _stop(child: subprocess.Popen[bytes]) -> None:
    """Gently first: a Bazel client that is killed leaves its server holding the lock."""
    for signum in (signal.SIGTERM, signal.SIGKILL):
        try:
            os.killpg(child.pid, signum)
            child.communicate(timeout=1 if signum == signal.SIGKILL else 3)
        except (OSError, subprocess.TimeoutExpired):
            pass
