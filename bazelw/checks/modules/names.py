"""What well-known modules are called elsewhere: in WORKSPACE files, and in their rules' names."""

import re

from bazelw.model.owner import Owner

_MODULES_BY_OLD_NAME = {
    "bazel_gazelle": "gazelle",
    "skylib": "bazel_skylib",
    "absl": "abseil-cpp",
    "com_google_absl": "abseil-cpp",
    "absl_py": "abseil-py",
    "io_abseil_py": "abseil-py",
    "com_google_protobuf": "protobuf",
    "gtest": "googletest",
    "com_google_googletest": "googletest",
    "com_github_google_benchmark": "google_benchmark",
    "com_google_benchmark": "google_benchmark",
    "com_github_gflags_gflags": "gflags",
    "com_github_google_glog": "glog",
    "com_github_grpc_grpc": "grpc",
    "io_grpc_grpc_java": "grpc-java",
    "com_google_googleapis": "googleapis",
    "com_googlesource_code_re2": "re2",
    "com_github_google_flatbuffers": "flatbuffers",
    "com_envoyproxy_protoc_gen_validate": "protoc-gen-validate",
    "build_bazel_apple_support": "apple_support",
    "io_bazel_stardoc": "stardoc",
}
_KNOWN_MODULE = re.compile(
    r"(?:aspect_)?rules_[a-z_]+|platforms|bazel_skylib|bazel_features|bazel_lib|aspect_bazel_lib|toolchains_\w+"
    r"|zlib|boringssl|openssl|fmt|spdlog|eigen|nlohmann_json|pybind11_bazel|catch2"
)
_OLD_RULE_SET = re.compile(r"(?:io|build)_bazel_(rules_[a-z_]+)")
_RULE_SETS = {
    r"c?go": "rules_go",
    r"gazelle": "gazelle",
    r"py": "rules_python",
    r"kt": "rules_kotlin",
    r"rust|cargo": "rules_rust",
    r"scala": "rules_scala",
    r"swift": "rules_swift",
    r"apple|ios|macos|tvos|watchos": "rules_apple",
    r"js|npm": "aspect_rules_js",
    r"ts": "aspect_rules_ts",
    r"oci": "rules_oci",
    r"container": "rules_docker",
    r"pkg": "rules_pkg",
    r"haskell": "rules_haskell",
}


def known_module(repository: str) -> str | None:
    """The published module that a repository of this name is, by convention."""
    if rule_set := _OLD_RULE_SET.fullmatch(repository):
        return rule_set[1]
    if _KNOWN_MODULE.fullmatch(repository) or repository in _MODULES_BY_OLD_NAME.values():
        return repository
    return _MODULES_BY_OLD_NAME.get(repository)


def rule_set_of(rule: str) -> Owner | None:
    for word in rule.strip("_").split("_")[:-1]:
        if module := next((module for pattern, module in _RULE_SETS.items() if re.fullmatch(pattern, word)), None):
            return Owner.of_module(module)
    return None
