"""Small projects that fail in known ways."""

NOTE = {"BUILD": 'genrule(name = "note", outs = ["note.txt"], cmd = "touch $@")\n'}
DIVIDES = (
    "int main(int n, char **v) { volatile __int128 a = (__int128)6 << 70; return a / ((__int128)n << 70) != 6; }\n"
)
ATOMIC = "unsigned __int128 n;\nint main(void) { return __atomic_fetch_add(&n, 3, __ATOMIC_SEQ_CST); }\n"
NEEDS_LIBGCC = {
    "BUILD": 'cc_binary(name = "app", srcs = ["app.c"], linkopts = ["-nodefaultlibs", "-lc"])\n',
    "app.c": DIVIDES,
}
OLD_STANDARD = {".bazelrc": "build --cxxopt=-std=c++14 --host_cxxopt=-std=c++14\n"}
MAY_RAISE_STANDARD = {".bazelw.toml": '[remedies]\ncxx-standard-too-old = "auto"\n'}
RAISABLE_STANDARD = OLD_STANDARD | MAY_RAISE_STANDARD
NEEDS_CXX17 = '#if __cplusplus < 201703L\n#error "This library requires C++17 or later"\n#endif\n'
AS_TOOL = 'genrule(name = "generated", outs = ["generated.txt"], tools = [":app"], cmd = "$(location :app) >$@")\n'


def program(source, name="app.c", attributes=""):
    return {"BUILD": f'cc_binary(name = "app", srcs = ["{name}"], {attributes})\n{AS_TOOL}', name: source}


def failing_test(script):
    """//t, in Starlark: Bazel 9 has no sh_test, and that of 0.24.1 wants to download a JDK."""
    content = repr(f"#!/bin/sh\n{script}\nfalse\n")
    return {
        "t/BUILD": 'load(":t.bzl", "failing_test")\nfailing_test(name = "t", size = "small")\n',
        "t/t.bzl": f"def _test(ctx):\n    ctx.actions.write(ctx.outputs.executable, {content})\n"
        "failing_test = rule(implementation = _test, test = True)\n",
    }


def with_cc_loads(texts):
    """For Bazel 9, which has no C++ rules of its own."""
    load = 'load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")\n'
    loaded = {path: load + text for path, text in texts.items() if path.endswith("BUILD")}
    return texts | loaded | {"MODULE.bazel": 'bazel_dep(name = "rules_cc", version = "0.2.14")\n'}


def dependency(name, texts):
    """@name, as a module in the tree."""
    texts = {"MODULE.bazel": f'module(name = "{name.lower()}")\n'} | texts
    module = (
        f'bazel_dep(name = "{name.lower()}", repo_name = "{name}")\n'
        f'local_path_override(module_name = "{name.lower()}", path = "third_party/{name}")\n'
    )
    return {f"third_party/{name}/{path}": text for path, text in texts.items()} | {"MODULE.bazel": module}


TOOLCHAIN_CONFIG = """
load("@bazel_tools//tools/cpp:cc_toolchain_config_lib.bzl", "tool_path")

TOOLS = ["gcc", "ld", "ar", "cpp", "gcov", "nm", "objdump", "objcopy", "strip", "dwp"]
NAMES = ["host_system_name", "target_system_name", "target_libc", "abi_version", "abi_libc_version"]

def _config(ctx):
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx, toolchain_identifier = "board", target_cpu = "board", compiler = "gcc",
        tool_paths = [tool_path(name = tool, path = "/usr/bin/%s-" + tool) for tool in TOOLS],
        cxx_builtin_include_directories = ["/usr"],
        **{name: "any" for name in NAMES}
    )

config = rule(implementation = _config, provides = [CcToolchainConfigInfo])
"""
TOOLCHAIN = """
load(":config.bzl", "config")
package(default_visibility = ["//visibility:public"])
filegroup(name = "none")
config(name = "config")
cc_toolchain(
    name = "compiler", toolchain_identifier = "board", toolchain_config = ":config", all_files = ":none",
    compiler_files = ":none", dwp_files = ":none", linker_files = ":none", objcopy_files = ":none",
    strip_files = ":none",
)
"""
BY_PLATFORM = """
constraint_setting(name = "kind")
constraint_value(name = "is_board", constraint_setting = ":kind")
platform(name = "board", constraint_values = [":is_board"])
toolchain(
    name = "toolchain", toolchain = ":compiler", target_compatible_with = [":is_board"],
    toolchain_type = "@bazel_tools//tools/cpp:toolchain_type",
)
"""


def cross(triple, rc="", major=8):
    """A hand-written toolchain for one of Debian's cross compilers, chosen by --config=board."""
    if major >= 7:
        choice, flags = BY_PLATFORM, "--platforms=//cross:board --extra_toolchains=//cross:toolchain"
    else:
        choice = 'cc_toolchain_suite(name = "suite", toolchains = {"board": ":compiler"})\n'
        flags = "--crosstool_top=//cross:suite --cpu=board --host_crosstool_top=@bazel_tools//tools/cpp:toolchain"
    return {
        "cross/config.bzl": TOOLCHAIN_CONFIG % triple,
        "cross/BUILD": TOOLCHAIN + choice,
        ".bazelrc": f"build:board {flags}\n{rc}",
    }


SPLIT = "build --define framework_shared_object=true\n"
MONOLITHIC = "build:monolithic --define framework_shared_object=false\n"
SPLIT_FRAMEWORK = {
    "core.cc": "namespace tensorflow { int Kernels() { return 0; } }\n",
    "app.cc": "namespace tensorflow { int Kernels(); }\nint main() { return tensorflow::Kernels(); }\n",
    "BUILD": """
config_setting(name = "split", values = {"define": "framework_shared_object=true"})
cc_library(name = "core", srcs = ["core.cc"])
CORE = select({":split": [], "//conditions:default": [":core"]})
cc_binary(name = "app", srcs = ["app.cc"], deps = CORE)
cc_binary(name = "build_pip_package", srcs = ["app.cc"], deps = CORE)
genrule(name = "slow", outs = ["slow.txt"], cmd = select({":split": "sleep 600", "//conditions:default": "touch $@"}))
genrule(name = "note", outs = ["note.txt"], cmd = "touch $@")
""",
}

# The call as LLVM makes it: one factor in r0-r3, the other on the stack, the product back in r0-r3.
CALLS_MULTI3 = {
    "model.S": """
    .syntax unified
#ifdef __thumb__
    .thumb
    .thumb_func
#endif
    .globl multiply
    .type multiply, %function
multiply:
    push {r2, r4, r5, r6, r7, lr}
    ldmia r1!, {r4, r5, r6, r7}
    push {r4, r5, r6, r7}
    movs r4, r0
    ldmia r4!, {r0, r1, r2, r3}
    bl __multi3
    ldr r4, [sp, #16]
    stmia r4!, {r0, r1, r2, r3}
    add sp, #20
    pop {r4, r5, r6, r7, pc}
    .section .note.GNU-stack,"",%progbits
""",
    "app.c": """
#include <string.h>
void multiply(const unsigned char *a, const unsigned char *b, unsigned char *product);
int main(void) {
  unsigned seed = 7;
  for (int round = 0; round < 5000; round++) {
    _Alignas(8) unsigned char factors[32], got[16], want[16];
    for (int i = 0; i < 32; i++) factors[i] = round ? (seed = seed * 69069 + 1) >> 24 : 255;
    for (unsigned column = 0, sum = 0; column < 16; column++, sum >>= 8) {
      for (unsigned i = 0; i <= column; i++) sum += factors[i] * factors[16 + column - i];
      want[column] = sum;
    }
    multiply(factors, factors + 16, got);
    if (memcmp(got, want, 16)) return 1;
  }
  return 0;
}
""",
    "BUILD": 'cc_binary(name = "app", srcs = ["app.c", "model.S"])\n',
}
