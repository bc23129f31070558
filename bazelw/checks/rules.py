"""Checks for remedies/rules."""

from __future__ import annotations

import re

from bazelw.checks import leftovers
from bazelw.checks.finding import Finding
from bazelw.checks.source import Build, Source, needs_build
from bazelw.model.diagnosis import Note
from bazelw.model.suspicion import Suspicion
from bazelw.parse.ownership import owner_of_path
from bazelw.system.words import listing

_BROKEN_BASH_RUNFILES = (8, 3, 0)
_NOT_CREATED = re.compile(r"output '([^']+)' was not created")
_PROTOC = (
    "protobuf",
    "Upgrade protobuf, which registers them itself, or register those of toolchains_protoc. "
    "Else drop --incompatible_enable_proto_toolchain_resolution.",
)
# By a word in the toolchain type's repository: the rule set, and how it comes by a toolchain.
_TOOLCHAIN_CURES = {
    "bazel_lib": (
        "bazel-lib",
        "In a WORKSPACE call aspect_bazel_lib_register_toolchains(). With modules, upgrade the rules that use it.",
    ),
    "protobuf": _PROTOC,
    "rules_foreign_cc": ("rules_foreign_cc", "In a WORKSPACE call rules_foreign_cc_dependencies()."),
    "rules_go": (
        "rules_go",
        "Register an SDK with go_sdk.download (in a WORKSPACE, go_register_toolchains). For remote execution it must "
        "have the goos and goarch of the workers, and any sdk_version flag must name it.",
    ),
    "rules_kotlin": ("rules_kotlin", "In a WORKSPACE call kt_register_toolchains(), or register one of your own."),
    "rules_nodejs": (
        "rules_nodejs",
        "Register them with node.toolchain (in a WORKSPACE, nodejs_register_toolchains). "
        "A --platforms of your own must name both an OS and a CPU that Node.js is published for.",
    ),
    "rules_oci": ("rules_oci", "In a WORKSPACE call oci_register_toolchains(), after rules_oci_dependencies()."),
    "rules_proto": _PROTOC,
    "rules_python": (
        "rules_python",
        "Register a python.toolchain for the python_version in use (in a WORKSPACE, python_register_toolchains). "
        "The system's Python does not do for this, and the target platform must be one that has a download.",
    ),
    "rules_rust": (
        "rules_rust",
        "For another platform, add its triple to extra_target_triples in rust.toolchain, and give the platform "
        'both an OS and a CPU. Check that MODULE.bazel has register_toolchains("@rust_toolchains//:all").',
    ),
    "rules_scala": (
        "rules_scala",
        "Turn on that toolchain with the scala_deps extension (in a WORKSPACE, scala_toolchains and "
        "scala_register_toolchains), for the scala_version in use.",
    ),
}


def toolchain_cure(suspicion: Suspicion, source: Source) -> Finding | None:
    repository = suspicion.captured["type"].partition("//")[0]
    for word, (module, cure) in _TOOLCHAIN_CURES.items():
        if word in repository:
            return Finding(facts={"module": module, "cure": cure})
    return None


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
    elif "undefined: " in suspicion.evidence:
        advice = "Upgrade google.golang.org/grpc and google.golang.org/protobuf in go.mod, to fit the code generator."
    elif "Descriptors cannot" in suspicion.evidence:
        advice = "Generate the _pb2.py files again with a newer protoc, or upgrade the package that holds them."
    else:
        package = "protobuf-java from Maven" if "com.google.protobuf" in text else "protobuf from pip"
        advice = f"Raise the {package} to the version of protoc, or use the protobuf module's own runtime in its place."
    return Finding(advice=[advice])


def bash_runfiles(suspicion: Suspicion, source: Source) -> Finding | None:
    if source.version[:3] == _BROKEN_BASH_RUNFILES:
        return Finding(advice=["Bazel 8.3.0 broke this for every script. Move to 8.3.1 or later."])
    return Finding(facts={"release": "" if source.version else " Bazel 8.3.0 broke this for all, and 8.3.1 fixed it."})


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
