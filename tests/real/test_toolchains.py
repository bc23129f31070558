"""Trials with toolchains that are not the system's gcc. Each lives in a module, as the real ones do."""

import subprocess

import pytest

from dev import lab
from tests.conftest import require
from tests.real.conftest import on
from tests.real.projects import NEEDS_CXX17, OLD_STANDARD, RAISABLE_STANDARD, dependency, program, with_cc_loads

CONFIG = """
load("@rules_cc//cc:cc_toolchain_config_lib.bzl", "feature", "flag_group", "flag_set", "tool_path")

def _config(ctx):
    given = {{("c-compile", "c++-compile"): {compile}, ("c++-compile",): {cxx}, ("c++-link-executable",): {link}}}
    sets = [flag_set(list(actions), [flag_group(flags)]) for actions, flags in given.items() if flags]
    binutils = [tool_path(name, "/usr/bin/" + name) for name in ["ar", "cpp", "ld", "nm", "objdump", "strip"]]
    return cc_common.create_cc_toolchain_config_info(
        ctx = ctx, compiler = "clang", cxx_builtin_include_directories = ["/"], toolchain_identifier = "own",
        features = [feature("own_flags", True, sets)], tool_paths = [tool_path("gcc", "cc_wrapper.sh")] + binutils,
        target_cpu = "k8", target_libc = "host", target_system_name = "host",
    )

config = rule(implementation = _config, provides = [CcToolchainConfigInfo])
"""
BUILD = """
load(":config.bzl", "config")
config(name = "config")
filegroup(name = "all_files", srcs = glob(["**"]))
cc_toolchain(
    name = "compiler", toolchain_config = ":config", all_files = ":all_files", compiler_files = ":all_files",
    dwp_files = ":all_files", linker_files = ":all_files", objcopy_files = ":all_files", strip_files = ":all_files",
)
toolchain(name = "toolchain", toolchain = ":compiler", toolchain_type = "@bazel_tools//tools/cpp:toolchain_type")
"""
USES_OPTIONAL = "#include <optional>\nstd::optional<int> answer;\n"
USES_ZLIB = "#include <zlib.h>\nint main(void) { return crc32(0, 0, 0); }\n"


def toolchain(real, script, compile=(), cxx=(), link=(), files=None):
    config = CONFIG.format(compile=list(compile), cxx=list(cxx), link=list(link))
    module = f'module(name = "tools")\n{real.bazel_dep("rules_cc")}'
    texts = {"BUILD": BUILD, "config.bzl": config, "cc_wrapper.sh": f"#!/bin/sh\n{script}\n", "MODULE.bazel": module}
    real.write(dependency("tools", texts | (files or {})))
    return ["--extra_toolchains=@tools//:toolchain"]


def llvm(real):
    """The command lines of toolchains_llvm 1.8, for Debian's clang."""
    resources = subprocess.check_output(["clang", "-print-resource-dir"], text=True).strip()
    release = subprocess.check_output(["g++", "-dumpversion"], text=True).strip()
    folders = [f"/usr/include/c++/{release}", f"/usr/include/x86_64-linux-gnu/c++/{release}"]
    target = ["--target=x86_64-unknown-linux-gnu", "-no-canonical-prefixes", "-resource-dir", resources]
    return toolchain(
        real,
        'exec clang "$@"',
        compile=[*target, "-Wall", "-fcolor-diagnostics", "-imacros", "external/tools+/redacted.h"],
        cxx=["-std=c++14", "-Xclang", "-fno-cxx-modules", "-nostdinc++"]
        + [word for folder in folders for word in ("-cxx-isystem", folder)],
        link=[*target, "-fuse-ld=lld", "-Wl,--build-id=md5", "-rtlib=compiler-rt", "-l:libstdc++.a", "-lgcc_eh"],
        files={"redacted.h": "#define BUILT_ON 1970\n"},
    )


def zig(real):
    """As hermetic_cc_toolchain runs it, but `cc` for C: a link with `c++` would first build libc++."""
    require(lab.ZIG.exists(), "zig")
    script = (
        f"export ZIG_GLOBAL_CACHE_DIR={lab.ZIG_CACHE} ZIG_LOCAL_CACHE_DIR={lab.ZIG_CACHE}\n"
        'case "$*" in *.cc*|*c++*) driver=c++ ;; *) driver=cc ;; esac\n'
        f'exec {lab.ZIG} $driver -fno-sanitize=undefined "$@"'
    )
    flags = toolchain(real, script, cxx=["-std=c++14"], files={"redacted.h": ""})
    return [*flags, f"--sandbox_writable_path={lab.ZIG_CACHE}", "--dynamic_mode=off"]


@pytest.mark.parametrize(("choose", "source"), [(llvm, "int year = BUILT_ON;\n"), (zig, "")])
def test_compile_fix(real, choose, source):
    real.write({"BUILD": 'cc_library(name = "lib", srcs = ["lib.cc"], linkstatic = 1)'})
    real.write({"lib.cc": USES_OPTIONAL + source})
    assert real.fixes("build", *choose(real), "//:lib").added == ["--cxxopt=-std=c++17"]


@pytest.mark.parametrize("choose", [llvm, zig])
def test_link_fix(real, choose):
    result = real.write(program(USES_ZLIB)).fixes("build", *choose(real), "//:app")
    assert (result.added, real.run("bazel-bin/app").returncode) == (["--linkopt=-lz"], 0)


@on("8.7.0", "9.0.0")
def test_fixes_inside_a_module_that_goes_by_another_name(real):
    files = program(NEEDS_CXX17 + USES_ZLIB, "app.cc")
    if real.major >= 9:
        files = with_cc_loads(files)
        files["MODULE.bazel"] = 'module(name = "codec")\n' + files["MODULE.bazel"]
    result = real.write(dependency("Codec", files) | RAISABLE_STANDARD).fixes("build", "@Codec//:app")
    assert result.added == ["--cxxopt=-std=c++17", "--linkopt=-lz"]


def test_a_compiler_that_works_only_under_bazel_leaves_the_fix_unknown(real):
    flags = toolchain(real, 'case "$*" in *"-o bazel-out/"*|@*) exec gcc "$@" ;; esac\necho "no licence" >&2; exit 1')
    said = real.write(program(NEEDS_CXX17, "app.cc") | OLD_STANDARD).explains("build", *flags, "//:app").said
    assert "does not give the same error" in said
    assert "Change --cxxopt=-std=c++14 to --cxxopt=-std=c++17 in .bazelrc:1" in said
    said = real.write(program(USES_ZLIB)).explains("build", *flags, "//:app").said
    assert ("checked nothing: " in said, "finds no library" in said) == (True, False)
