"""Where the lab is, and how it writes files."""

import os
from pathlib import Path

import platformdirs

LAB = Path(os.environ.get("BAZELW_LAB") or platformdirs.user_cache_dir("bazelw-lab"))


def write_files(folder, texts):
    """A text that starts with #! becomes executable. A file that is right is left, as a running Bazel may read it."""
    for name, text in texts.items():
        path = Path(folder, name)
        content = text if isinstance(text, bytes) else text.encode()
        if not path.is_file() or path.read_bytes() != content:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        if content.startswith(b"#!") and not os.access(path, os.X_OK):
            path.chmod(0o755)


def read_files(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in folder.rglob("*") if path.is_file()}
