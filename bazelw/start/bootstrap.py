"""Creates the .venv of a clone. Runs as a script, before any dependency is there."""

from __future__ import annotations

import argparse
import compileall
import fcntl
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
VENV = ROOT / ".venv"
FAILED = ROOT / ".venv-failed"
SECONDS_BETWEEN_TRIES = 3600
SYSTEM_PYTHON = "/usr/bin/python3"


def seconds_to_start(python: str) -> float:
    started = time.perf_counter()
    subprocess.run([python, "-IS", "-c", ""], check=False)
    return time.perf_counter() - started


def quickest_python() -> str:
    """Its start is most of what bazelw adds to a command, and the system's is often quicker than pyenv's."""
    is_usable = "import ensurepip, sys; sys.exit(sys.version_info < (3, 10))"
    # On macOS that path may open a dialog that offers to install Xcode.
    has_system = sys.platform == "linux" and Path(SYSTEM_PYTHON).exists()
    if not has_system or subprocess.run([SYSTEM_PYTHON, "-I", "-c", is_usable], capture_output=True).returncode:
        return sys.executable
    pairs = [(seconds_to_start(python), python) for _ in range(9) for python in (sys.executable, SYSTEM_PYTHON)]
    return min(pairs)[1]


def install(extra: str, base: str | None) -> None:
    python = VENV / "bin" / "python"
    steps = [[str(python), "-m", "pip", "install", "--quiet", "--retries=2", "--editable", f"{ROOT}{extra}"]]
    if not (python.exists() and (VENV / "bin" / "pip").exists()):
        steps.insert(0, [base or quickest_python(), "-m", "venv", "--clear", str(VENV)])
    for step in steps:
        subprocess.run(step, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    compileall.compile_dir(ROOT / "bazelw", quiet=2)
    (VENV / "ready").touch()
    FAILED.unlink(missing_ok=True)


def set_up(on_request: bool, extra: str, base: str | None) -> str:
    """Returns what went wrong, if anything."""
    try:
        with open(__file__, "rb") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not on_request:
                if (VENV / "ready").exists() and (VENV / "bin" / "python").exists():
                    return ""
                # Offline, every single command would otherwise wait for pip.
                if FAILED.exists() and time.time() - FAILED.stat().st_mtime < SECONDS_BETWEEN_TRIES:
                    return "it failed a short while ago"
            print(f"bazelw: installing its dependencies into {VENV}", file=sys.stderr)
            try:
                install(extra, base)
            except subprocess.CalledProcessError as error:
                FAILED.touch()
                lines = error.stdout.strip().splitlines() or [str(error)]
                return "\n".join(lines) if on_request else lines[-1]
    except OSError as error:
        return str(error)
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--again", action="store_true", help="even if it is there, or failed lately")
    parser.add_argument("--dev", action="store_true", help="with the tools for tests and linting")
    parser.add_argument("--python", help="the interpreter for a new .venv; default: the quickest to start")
    options = parser.parse_args()
    if problem := set_up(options.again, "[dev]" if options.dev else "", options.python):
        print(f"bazelw: could not create {VENV}: {problem}", file=sys.stderr)
        print(f"  Bazel runs unaided until this works: make -C {ROOT} setup", file=sys.stderr)
    return 1 if problem else 0


if __name__ == "__main__":
    sys.exit(main())
