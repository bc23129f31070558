"""Writing to stderr without ever failing, and without importing anything slow."""

import os


def write(text: str) -> None:
    write_bytes(2, text.encode(errors="backslashreplace"))


def write_bytes(fd: int, data: bytes) -> None:
    try:
        while data:
            data = data[os.write(fd, data) :]
    except OSError:
        pass  # Nobody is listening, which is no reason to fail a build.


def say(line: str) -> None:
    """One line that is known to hold no secret."""
    write(f"bazelw: {line}\n")
