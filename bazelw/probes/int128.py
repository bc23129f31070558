"""128-bit helpers that a 32-bit libgcc lacks. One of them, on one architecture, bazelw can supply."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import platformdirs

from bazelw.diagnose.findings import Finding, Fix, Suspicion
from bazelw.probes import actions, compiler, libraries
from bazelw.probes.actions import Action
from bazelw.probes.libraries import SUPPLIABLE
from bazelw.probes.scene import Scene
from bazelw.system import files

SOURCE = Path(__file__).with_name("multi3.c")
_PROVED_FOR = {"__arm__", "__ARM_EABI__", "__ARMEL__", "__ELF__"}
# From this release on, the Linux sandbox has a /tmp of its own.
_PRIVATE_TMP = (7,)


def int128_helper(scene: Scene, suspicion: Suspicion) -> Finding | None:
    resolution = libraries.resolve(scene, suspicion.failure)
    action = resolution and actions.failed_action(scene, suspicion.failure)
    if not resolution or not action:
        return Finding([libraries.why_unproved(scene)])
    if not resolution.needs_supply and resolution.unknown not in suspicion.symbols:
        return None
    checked = [f"no library of {action.compiler} has it, so -lgcc would change nothing"]
    if resolution.unknown:
        return Finding([*checked, f"bazelw cannot supply {resolution.unknown}"])
    if not compiler.macros(action) >= _PROVED_FOR:
        return Finding([*checked, "bazelw's own routine is proved for little-endian 32-bit ARM only"])
    try:
        archive = _supply(action)
    except OSError as error:
        return Finding([*checked, f"bazelw's own routine could not be stored: {error}"])
    if not archive:
        return Finding([*checked, "bazelw's own routine does not build with this toolchain"])
    flags = [f"--{action.side}linkopt={archive}"]
    if os.path.realpath(archive).startswith("/tmp/") and scene.version() >= _PRIVATE_TMP:
        flags.append(f"--sandbox_add_mount_pair={archive}")
    checked.append(f"it links with bazelw's own {SUPPLIABLE}, compiled by that toolchain")
    return Finding(checked, fix=Fix(flags=tuple(flags), depends_on=(compiler.program(action), archive)))


def _supply(action: Action) -> str | None:
    with compiler.linker_of(action) as linker:
        member = linker.compile(SOURCE.read_text(encoding="utf-8"), "-std=gnu99", "-O2", "-ffreestanding")
        if not member:
            return None
        content = archive_of(Path(member).read_bytes())
        # Bazel does not track the file, so new content must come under a new name to cause a new link.
        name = f"libmulti3-{hashlib.sha256(content).hexdigest()[:16]}.a"
        path = os.path.join(platformdirs.user_cache_dir("bazelw"), name)
        if files.read_bytes(path) != content:
            files.write_atomically(path, content)
        missing = linker.lacks([SUPPLIABLE], [path])
    return path if missing is not None and SUPPLIABLE not in missing else None


def archive_of(member: bytes) -> bytes:
    """An `ar` file with its index, written here because Bazel's record of a link names no archiver."""

    def entry(name: str, content: bytes) -> bytes:
        header = f"{name:<16}{0:<12}{0:<6}{0:<6}{644:<8}{len(content):<10}`\n"
        return header.encode() + content + b"\n" * (len(content) % 2)

    def index(offset: int) -> bytes:
        return entry("/", (1).to_bytes(4, "big") + offset.to_bytes(4, "big") + SUPPLIABLE.encode() + b"\0\0")

    magic = b"!<arch>\n"
    return magic + index(len(magic + index(0))) + entry("multi3.o/", member)
