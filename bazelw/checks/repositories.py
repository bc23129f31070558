"""Checks for remedies/repositories."""

from __future__ import annotations

from bazelw.checks.finding import Finding
from bazelw.checks.source import Source
from bazelw.model.suspicion import Suspicion

_BAZEL_FEATURES = ("bazel_features", "@bazel_features//:deps.bzl", "bazel_features_deps")
_GAZELLE = ("Gazelle", "@bazel_gazelle//:deps.bzl", "gazelle_dependencies")
# For each repository that a rule set makes for itself: the rule set, and the file and macro that make it.
_SETUP = {
    "bazel_features_globals": _BAZEL_FEATURES,
    "bazel_features_version": _BAZEL_FEATURES,
    "bazel_gazelle_go_repository_config": _GAZELLE,
    "bazel_gazelle_is_bazel_module": _GAZELLE,
    "cc_compatibility_proxy": ("rules_cc", "@rules_cc//cc:extensions.bzl", "compatibility_proxy_repo"),
    "compatibility_proxy": ("rules_java", "@rules_java//java:rules_java_deps.bzl", "rules_java_dependencies"),
    "io_bazel_rules_scala_config": ("rules_scala", "@io_bazel_rules_scala//:scala_config.bzl", "scala_config"),
    "proto_bazel_features": ("protobuf", "@com_google_protobuf//:protobuf_deps.bzl", "protobuf_deps"),
    "rules_python_internal": ("rules_python", "@rules_python//python:repositories.bzl", "py_repositories"),
    "rules_scala_config": ("rules_scala", "@rules_scala//:scala_config.bzl", "scala_config"),
}


def setup_macro(suspicion: Suspicion, source: Source) -> Finding | None:
    module, file, macro = _SETUP[suspicion.captured["repository"]]
    return Finding(facts={"module": module, "file": file, "macro": macro})
