"""Writing to stderr without ever failing, and without importing anything slow."""

import os


def write(text: str) -> None:
    data = text.encode(errors="backslashreplace")
    try:
        while data:
            data = data[os.write(2, data) :]
    except OSError:
        pass  # Nobody is listening, which is no reason to fail a build.


def say(line: str) -> None:
    """One line that is known to hold no secret."""
    write(f"bazelw: {line}\n")


def warn(problem: str) -> None:
    from bazelw.system.masking import printable

    say("warning: " + printable(problem)[:500])


_bugs: set[str] = set()


def warn_of_bug(where: str, error: Exception) -> None:
    if (bug := f"{type(error).__name__}: {error}") not in _bugs:
        _bugs.add(bug)
        warn(f"{where} failed and was skipped ({bug})")
