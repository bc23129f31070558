"""Reading files that may be anything, and writing files that must never be half there."""

import os
import stat


def read_bytes(path: str, limit: int = 1 << 20) -> bytes:
    """The start of a regular file, or nothing. A pipe is never opened: reading would empty it."""
    try:
        if not stat.S_ISREG(os.stat(path).st_mode):
            return b""
        with open(path, "rb") as file:
            return file.read(limit)
    except (OSError, ValueError):
        return b""


def read_text(path: str, limit: int = 1 << 20) -> str:
    return decode(read_bytes(path, limit))


def decode(data: bytes, errors: str = "replace") -> str:
    """Text as editors and PowerShell save it: UTF-8 or UTF-16, with a BOM or without."""
    if data[:2] in (b"\xff\xfe", b"\xfe\xff"):
        return data.decode("utf-16", errors)
    return data.removeprefix(b"\xef\xbb\xbf").decode("utf-8", errors)


def list_folder(path: str) -> list[str]:
    try:
        return sorted(os.listdir(path))
    except OSError:
        return []


def is_program(path: str) -> bool:
    return os.path.isfile(path) and os.access(path, os.X_OK)


def stamp(path: str) -> str:
    """Changes when the file does: by content if it is small, so that a mere touch does not count."""
    import binascii

    try:
        status = os.stat(path)
    except OSError:
        return "absent"
    if status.st_size > 1 << 19:
        return f"{status.st_size}@{status.st_mtime_ns}"
    return f"{status.st_size}#{binascii.crc32(read_bytes(path)):08x}"


def write_atomically(path: str, data: bytes, mode: int = 0o666) -> None:
    """Replaces the file behind any links, keeping its permissions. `mode` is for a new file."""
    path = os.path.realpath(path)
    os.makedirs(os.path.dirname(path), exist_ok=True)
    temporary = f"{path}.{os.urandom(4).hex()}.tmp"
    try:
        with open(os.open(temporary, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            if os.path.exists(path):
                os.chmod(temporary, stat.S_IMODE(os.stat(path).st_mode))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(temporary, path)
    finally:
        if os.path.lexists(temporary):
            os.unlink(temporary)
