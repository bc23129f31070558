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
