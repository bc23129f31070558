"""Checks for remedies/rules."""

from __future__ import annotations

import re

from bazelw.catalogue.matching import Suspicion
from bazelw.checks import leftovers
from bazelw.checks.finding import Finding
from bazelw.checks.ownership import owner_of_path
from bazelw.checks.source import Build, Source, needs_build
from bazelw.model.diagnosis import Note
from bazelw.system.words import listing

_BROKEN_BASH_RUNFILES = (8, 3, 0)
_NOT_CREATED = re.compile(r"output '([^']+)' was not created")


@needs_build
def installed_instead(suspicion: Suspicion, build: Build) -> Finding | None:
    outputs = _NOT_CREATED.findall("\n".join(suspicion.failure.context))
    written = leftovers.written_instead(build, outputs[-1]) if outputs else []
    if not written:
        return Finding()
    advice = "Name it in out_static_libs, out_shared_libs or out_binaries, and a folder like lib64 in out_lib_dir."
    return Finding(notes=[Note("wrote", listing(map(leftovers.as_declared, written)))], advice=[advice])


def protobuf_language(suspicion: Suspicion, source: Source) -> Finding | None:
    text = suspicion.failure.text
    if "protoc" in suspicion.evidence or "C++ gencode" in suspicion.evidence:
        advice = (
            "Generate checked-in .pb files again with the protoc of this build, "
            "and keep a system protobuf (in /usr/local/include, or conda's) off the include path."
        )
    elif "Descriptors cannot" in suspicion.evidence:
        advice = "Generate the _pb2.py files again with a newer protoc, or upgrade the package that holds them."
    else:
        package = "protobuf-java from Maven" if "com.google.protobuf" in text else "protobuf from pip"
        advice = f"Raise the {package} to the version of protoc, or use the protobuf module's own runtime in its place."
    return Finding(advice=[advice])


def bash_runfiles(suspicion: Suspicion, source: Source) -> Finding | None:
    if source.version[:3] == _BROKEN_BASH_RUNFILES:
        return Finding(advice=["Bazel 8.3.0 broke this for every script. Move to 8.3.1 or later."])
    could_be_broken = source.version in ((), _BROKEN_BASH_RUNFILES[:2])
    return Finding(facts={"release": " Bazel 8.3.0 broke this for all, and 8.3.1 fixed it." if could_be_broken else ""})


def patch_owner(suspicion: Suspicion, source: Source) -> Finding | None:
    """A registry's patches are downloaded into the repository that they change."""
    root = source.root if isinstance(source, Build) else None
    if owner_of_path(suspicion.captured.get("folder", ""), root).is_users:
        return Finding()
    return Finding(
        advice=[
            "The patch came with a dependency: try another version of that, or drop your override of what it patches.",
            "On Windows, check that git has not changed its line endings.",
        ]
    )
