"""Checks for remedies/rules."""

from __future__ import annotations

from bazelw.catalogue.matching import Suspicion
from bazelw.checks.finding import Finding
from bazelw.checks.ownership import owner_of_path
from bazelw.checks.source import Build, Source

_BROKEN_BASH_RUNFILES = (8, 3, 0)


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
