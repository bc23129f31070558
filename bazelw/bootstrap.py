"""Creates the .venv of a clone. Runs as a script, before any dependency is there."""

from __future__ import annotations

import argparse
import compileall
import fcntl
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
FAILED = ROOT / ".venv-failed"
SECONDS_BETWEEN_TRIES = 3600


def install(extra: str) -> None:
    python = VENV / "bin" / "python"
    steps = [[str(python), "-m", "pip", "install", "--quiet", "--retries=2", "--editable", f"{ROOT}{extra}"]]
    if not (python.exists() and (VENV / "bin" / "pip").exists()):
        steps.insert(0, [sys.executable, "-m", "venv", "--clear", str(VENV)])
    for step in steps:
        subprocess.run(step, check=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    compileall.compile_dir(ROOT / "bazelw", quiet=2)
    (VENV / "ready").touch()
    FAILED.unlink(missing_ok=True)


def set_up(on_request: bool, extra: str) -> str:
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
                install(extra)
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
    options = parser.parse_args()
    if problem := set_up(options.again, "[dev]" if options.dev else ""):
        print(f"bazelw: could not create {VENV}: {problem}", file=sys.stderr)
        print(f"  Bazel runs unaided until this works: make -C {ROOT} setup", file=sys.stderr)
    return 1 if problem else 0


if __name__ == "__main__":
    sys.exit(main())
