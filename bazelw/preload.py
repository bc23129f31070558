"""Loads the modules that every command needs from one file.

Importing them one by one takes twice as long as running them, and comes before Bazel can start. The file is only
a cache: if a source has changed, or anything else is amiss, they are imported as usual.
"""

import marshal
import os
import sys

# Each after all that it imports.
MODULES = """repair bazel environ files notice settings bazel.workspace bazel.flags bazel.invocation bazel.pin
    bazel.installs bazel.launchers bazel.locate relay.handover relay.signals relay.channel relay.child head_start
    head_start.plan repair.session cli.wrap""".split()  # noqa: SIM905
_PACKAGES = ("repair", "bazel", "head_start")
_FOLDER = os.path.dirname(__file__)
CACHE = f"{_FOLDER}/__pycache__/preload.{sys.implementation.cache_tag}.bin"


def preload() -> None:
    paths = [f"{_FOLDER}/{name.replace('.', '/')}{'/__init__' * (name in _PACKAGES)}.py" for name in MODULES]
    try:
        stamps = [(status.st_size, status.st_mtime_ns) for status in map(os.stat, paths)]
    except OSError:
        return
    try:
        with open(CACHE, "rb") as file:
            cached_stamps, codes = marshal.loads(file.read())
    except (OSError, EOFError, ValueError, TypeError):
        cached_stamps = None
    if cached_stamps != stamps:
        _write_cache(paths, stamps)
        return
    for name, path, code in zip(MODULES, paths, codes, strict=True):
        if (full_name := f"bazelw.{name}") not in sys.modules:
            module = sys.modules[full_name] = type(sys)(full_name)
            module.__file__ = path
            if name in _PACKAGES:
                module.__path__ = [os.path.dirname(path)]
            exec(code, module.__dict__)
            parent, _, child = full_name.rpartition(".")
            setattr(sys.modules[parent], child, module)


def _write_cache(paths: list[str], stamps: list[tuple[int, int]]) -> None:
    from bazelw import files

    if os.access(os.path.dirname(CACHE), os.W_OK):
        codes = [compile(files.read_bytes(path), path, "exec") for path in paths]
        try:
            files.write_atomically(CACHE, marshal.dumps((stamps, codes)), is_cache=True)
        except OSError:
            pass
