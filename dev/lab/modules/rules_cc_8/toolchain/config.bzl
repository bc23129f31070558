"""The system's compiler as a toolchain for the C++ rules that are built into Bazel 8."""

load("@local_compiler//:path.bzl", "COMPILER", "INCLUDE_FOLDERS")
load("//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")

def _config(ctx):
    binutils = [tool_path(name, "/usr/bin/" + name) for name in ["ar", "cpp", "ld", "nm", "objdump", "strip"]]
    libraries = flag_set(["c++-link-executable", "c++-link-dynamic-library"], [flag_group(["-lstdc++", "-lm"])])
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx,
        compiler = "gcc",
        cxx_builtin_include_directories = INCLUDE_FOLDERS + ["/usr/lib"],
        features = [feature("supports_pic", True), feature("default_link_libs", True, [libraries])],
        target_cpu = "k8",
        target_libc = "host",
        target_system_name = "host",
        tool_paths = [tool_path("gcc", COMPILER)] + binutils,
        toolchain_identifier = "host",
    )

config = rule(implementation = _config, provides = [CcToolchainConfigInfo])
