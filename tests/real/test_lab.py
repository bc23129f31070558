"""What the other tests rely on in the lab's Bazel 8 and 9."""

from tests.real.conftest import on

BUILD = """
load("@rules_cc//cc:cc_test.bzl", "cc_test")
load("@rules_shell//shell:sh_test.bzl", "sh_test")
cc_test(name = "cc", srcs = ["main.cc"], deps = ["@ink"])
sh_test(name = "sh", srcs = ["check.sh"], data = ["@paper//:BUILD"])
"""
EXTENSION = """
def _create(ctx):
    ctx.file("BUILD", 'exports_files(["BUILD"])')

_repository = repository_rule(_create)

def _extension(ctx):
    _repository(name = "paper")
    return ctx.extension_metadata(root_module_direct_deps = "all", root_module_direct_dev_deps = [])

stationery = module_extension(_extension)
"""


@on("8.7.0", "9.0.0")
def test_modules_rule_sets_and_mod_tidy(real):
    ink = {
        "MODULE.bazel": real.bazel_dep("rules_cc"),
        "BUILD": 'load("@rules_cc//cc:defs.bzl", "cc_library")\n'
        'cc_library(name = "ink", srcs = ["ink.cc"], hdrs = ["ink.h"], visibility = ["//visibility:public"])\n',
        "ink.h": "int Ink();\n",
        "ink.cc": '#include "ink.h"\nint Ink() { return 0; }\n',
    }
    real.registry().publish("ink", "1.0", ink)
    module = real.bazel_dep("rules_cc") + real.bazel_dep("rules_shell") + 'bazel_dep(name = "ink", version = "1.0")\n'
    real.write(
        {
            "MODULE.bazel": module + 'stationery = use_extension("//:stationery.bzl", "stationery")\n',
            "BUILD": BUILD,
            "stationery.bzl": EXTENSION,
            "main.cc": '#include "ink.h"\nint main() { return Ink(); }\n',
            "check.sh": "#!/bin/sh\n",
        }
    )
    assert real.plain("test", "//...").returncode == 1
    assert real.plain("mod", "tidy").returncode == 0
    assert "2 tests pass" in real.plain("test", "//...").stdout
