"""Creates or updates the .venv of a clone. `make` runs it as a script, so it imports only the standard library."""

from __future__ import annotations

import argparse
import fcntl
import os
import shlex
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
PYTHON = str(VENV / "bin" / "python")
FAILED = ROOT / ".venv-failed"
SECONDS_BETWEEN_TRIES = 3600
SECONDS_FOR_AN_UNASKED_STEP = 120
SYSTEM_PYTHON = "/usr/bin/python3"
IS_NEW_ENOUGH = "import sys; sys.exit(sys.version_info < (3, 10))"
# The very test that the launcher's Python makes, so that a restart after set-up cannot loop.
IS_COMPLETE = """import sys; sys.path.append(sys.argv[1]); from bazelw.start import installation
installation.use_venv_of(sys.argv[1]); sys.exit(not installation.is_complete())"""


class SetUpError(Exception):
    """Its text may have many lines, of which the last says most."""


def succeeds(*argv: str) -> bool:
    try:
        return subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, check=False).returncode == 0
    except OSError:
        return False


def seconds_to_start(python: str) -> float:
    started = time.perf_counter()
    succeeds(python, "-IS", "-c", "import binascii, os, select")  # Some builds have these built in.
    return time.perf_counter() - started


def quickest_python() -> str:
    """Its start is most of what bazelw adds to a command, and the system's is often quicker than pyenv's."""
    # On macOS that path may open a dialog that offers to install Xcode.
    if sys.platform != "linux" or not succeeds(SYSTEM_PYTHON, "-I", "-c", f"import ensurepip; {IS_NEW_ENOUGH}"):
        return sys.executable
    pairs = [(seconds_to_start(python), python) for _ in range(15) for python in (sys.executable, SYSTEM_PYTHON)]
    return min(pairs)[1]


def run_step(argv: list[str], seconds: float | None) -> None:
    try:
        result = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=seconds, check=False)
    except subprocess.TimeoutExpired:
        raise SetUpError(f"no answer in {seconds} s") from None
    if result.returncode:
        lines = (result.stdout + result.stderr).decode(errors="replace").splitlines()
        errors = "\n".join(line for line in lines if not line.startswith("[notice]")).strip()
        raise SetUpError(errors or f"{shlex.join(argv)} ended with {result.returncode}")


def install(extra: str = "", base: str | None = None, seconds: float | None = None) -> None:
    """What is there is kept where it can be, so that a failure leaves a shim its interpreter."""
    if not succeeds(PYTHON, "-IS", "-c", IS_NEW_ENOUGH):
        run_step([base or quickest_python(), "-I", "-m", "venv", "--clear", str(VENV)], seconds)
    elif not succeeds(PYTHON, "-I", "-c", "import pip"):  # As after an upgrade of Python.
        run_step([os.path.realpath(PYTHON), "-I", "-m", "venv", str(VENV)], seconds)
        (VENV / "dev-ready").unlink(missing_ok=True)
    run_step([PYTHON, "-I", "-m", "pip", "install", "--quiet", "--retries=1", "--editable", f"{ROOT}{extra}"], seconds)
    succeeds(PYTHON, "-I", "-m", "compileall", str(ROOT / "bazelw"))
    (VENV / "ready").touch()
    if not is_complete():
        raise SetUpError("pip put the packages somewhere else; see `pip config list`")
    FAILED.unlink(missing_ok=True)


def is_complete() -> bool:
    return succeeds(PYTHON, "-IS", "-c", IS_COMPLETE, str(ROOT))


def set_up_unasked() -> str:
    """Returns what went wrong and its cure, if anything did."""
    try:
        with open(__file__, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not is_complete():
                install_unless_failed_lately()
    except (SetUpError, OSError) as error:
        cause = str(error).rpartition("\n")[2].strip().removeprefix("ERROR: ")
        return f"could not create {VENV} ({cause[:200]}; to try again: make -C {shlex.quote(str(ROOT))} setup)"
    return ""


def install_unless_failed_lately() -> None:
    # Offline, every single command would otherwise wait for pip.
    if FAILED.exists() and 0 <= time.time() - FAILED.stat().st_mtime < SECONDS_BETWEEN_TRIES:
        raise SetUpError(FAILED.read_text(errors="replace") or "it failed a short while ago")
    if not os.access(ROOT, os.W_OK):
        raise SetUpError("the clone is read-only")
    # Only a person needs to know why it takes a while. A log gets one line, whichever way it ends.
    if is_watched := os.isatty(2):
        print(f"bazelw: installing its dependencies into {VENV}", file=sys.stderr)
    try:
        install(seconds=SECONDS_FOR_AN_UNASKED_STEP)
    except SetUpError as error:
        FAILED.write_text(str(error).rpartition("\n")[2], errors="replace")
        raise
    if not is_watched and sys.stderr:
        print(f"bazelw: finished installing its dependencies into {VENV}", file=sys.stderr)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dev", action="store_true", help="with the tools for tests and linting")
    parser.add_argument("--python", help="the interpreter for a new .venv; default: the quickest to start")
    options = parser.parse_args()
    print(f"bazelw: installing its dependencies into {VENV}", file=sys.stderr)
    try:
        with open(__file__, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            install("[dev]" if options.dev else "", options.python)
    except (SetUpError, OSError) as error:
        print(f"bazelw: could not create {VENV}: {error}", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
