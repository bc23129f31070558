"""An edit stays only where Bazel's records show that it cures, and that nothing is lost."""

import os

import pytest

from dev import lab
from tests.real.conftest import on
from tests.real.editing import texts
from tests.real.test_edits import PUBLIC

UNSAFE = ("--fix", "--unsafe-fixes")
MAIN = "int main(void) { return 0; }\n"
WINDOWS = 'target_compatible_with = ["@platforms//os:windows"]'


def library(name, attributes=""):
    return {
        f"{name}/BUILD": f'{PUBLIC}cc_library(name = "{name}", hdrs = ["{name}.h"], {attributes})\n',
        f"{name}/{name}.h": "",
    }


def lacking(name, header, kind="cc_binary"):
    """A program that includes the header of a library, and has no dep on it."""
    source = f'#include "{header}/{header}.h"\n{MAIN}'
    return {f"{name}/BUILD": f'{kind}(name = "{name}", srcs = ["{name}.c"])\n', f"{name}/{name}.c": source}


def with_platforms(real):
    return real.write({"MODULE.bazel": real.bazel_dep("platforms")}) if real.major >= 8 else real


def fix(real, *command, options=("--fix",)):
    """The exit code, the files that changed, and what was said."""
    before = texts(real)
    result = real.bazelw(*options, *command)
    changed = sorted(name for name, data in texts(real).items() if data != before.get(name))
    return result.returncode, changed, " ".join(result.stderr.split())


@on("6.5.0", "8.7.0")
def test_one_wrong_dep_does_not_cost_the_right_ones(real):
    # Only analysis shows that the second is incompatible.
    with_platforms(real).write(library("tax") | library("registry", 'deps = ["//win"]') | library("win", WINDOWS))
    real.write(lacking("a", "tax") | lacking("b", "registry", "cc_test") | lacking("c", "tax"))
    exit_code, changed, said = fix(real, "build", "-k", "//...")
    assert (exit_code, changed) == (1, ["a/BUILD", "c/BUILD"]), said
    assert "//b:b would be skipped as incompatible" in said


@on("0.24.1")
def test_an_old_bazel_has_records_too(real):
    assert fix(real.write(library("tax") | lacking("a", "tax")), "build", "//a")[:2] == (0, ["a/BUILD"])


def test_an_unrelated_failure_costs_no_edit(real):
    """It comes first in the second build, so that only a build of its own shows the edit to work."""
    gate = f"until [ -e {real.scratch}/{{}} ]; do sleep 0.1; done"
    other = f'genrule(name = "other", outs = ["o"], local = 1, cmd = "{gate.format("edited")}; false")'
    real.write(library("tax") | lacking("a", "tax") | {"other/BUILD": other})
    launcher = f"""#!/bin/sh
grep -q deps a/BUILD && touch {real.scratch}/edited
case "$*" in *--keep_going*) ;; build*) grep -q deps a/BUILD && set -- build //other ;; esac
exec {real.launcher} "$@"
"""
    real.install({"bazel": launcher})
    exit_code, changed, said = fix(real, "build", "//...")
    assert (exit_code, changed) == (1, ["a/BUILD"]), said
    assert (real.root / "bazel-bin/a/a").exists()


def test_a_dep_that_does_not_build_proves_nothing(real):
    generated = 'genrule(name = "make", outs = ["tax.h"], cmd = "false")\ncc_library(name = "tax", hdrs = ["tax.h"])'
    exit_code, changed, said = fix(real.write(lacking("a", "tax") | {"tax/BUILD": PUBLIC + generated}), "build", "//a")
    assert (exit_code, changed, "brings in //tax:make, which does not build" in said) == (1, [], True), said


API = {
    "api/BUILD": PUBLIC + 'cc_library(name = "api", hdrs = ["api.h"])\n',
    "api/api.h": '#include "tax/tax.h"\n',
    "a/BUILD": 'cc_binary(name = "a", srcs = ["a.c"], deps = ["//api"])\n',
    "a/a.c": '#include "api/api.h"\n' + MAIN,
}
PICKY = """
def _picky(ctx):
    if len(ctx.attr.dep[CcInfo].compilation_context.headers.to_list()) > 1:
        fail("too many headers")

_rule = rule(_picky, attrs = {"dep": attr.label()})

def picky(name, package):
    _rule(name = name, dep = "//%s" % package, tags = ["manual"])
"""


def test_a_target_outside_the_command_still_analyses(real):
    real.write(API | library("tax") | {"far/BUILD": 'load("//tools:picky.bzl", "picky")\npicky("far", "api")'})
    real.write({"tools/BUILD": "", "tools/picky.bzl": PICKY, "unrelated/BUILD": 'print("is loaded")'})
    exit_code, changed, said = fix(real, "build", "//a")
    assert (exit_code, changed, "//far:far no longer analyses" in said) == (1, [], True), said
    assert not [call for call in real.calls() if "//unrelated" in call or "//..." in call]


def test_a_target_that_was_broken_before_is_no_loss(real):
    real.write(API | library("tax") | {"far/BUILD": 'cc_library(name = "far", deps = ["//api", "//gone"])'})
    assert fix(real, "build", "//a")[:2] == (0, ["api/BUILD"])


def test_a_link_that_the_edit_breaks(real):
    real.write(API | library("tax", 'srcs = ["tax.c"], alwayslink = True') | {"tax/tax.c": "int rate = 1;\n"})
    real.write({"b/BUILD": 'cc_binary(name = "b", srcs = ["b.c"], deps = ["//api"])', "b/b.c": "int rate = 2;" + MAIN})
    exit_code, changed, said = fix(real, "build", "-k", "//...")
    assert (exit_code, changed, "//b:b builds without it" in said) == (1, [], True), said


@pytest.mark.parametrize("real_one", ['cc_library(name = "pay", srcs = ["pay.c"])', ""], ids=["private", "in no rule"])
def test_a_fake_is_not_linked(real, real_one):
    real.write({"pay/BUILD": real_one, "fake/BUILD": PUBLIC + 'cc_library(name = "fake", srcs = ["pay.c"])'})
    real.write(dict.fromkeys(["pay/pay.c", "fake/pay.c"], "int charge(void) { return 0; }\n"))
    real.write(
        {"a/BUILD": 'cc_binary(name = "a", srcs = ["a.c"])', "a/a.c": "int charge(void); int main() { charge(); }"}
    )
    exit_code, changed, said = fix(real, "build", "//a", options=UNSAFE)
    assert (exit_code, changed, "pay" in said.partition("bazelw:")[2]) == (1, [], True), said


@pytest.mark.parametrize(
    ("pattern", "written", "says"),
    [
        ("integrations/*.c", "integration/*.c", "would match"),
        ("integration/*.cc", "integration/*.c", "would match"),
        ("node/*.c", None, "node is a package of its own"),
        ("deep/*.c", None, "further down"),
        ("docs/*.md", "allow_empty = True", "allow_empty"),
    ],
)
def test_allow_empty_is_the_last_resort(real, pattern, written, says):
    real.write({"BUILD": f'filegroup(name = "a", srcs = glob(["*.c", "{pattern}"]))\n', "a.c": "", "node/BUILD": ""})
    real.write(dict.fromkeys(["integration/b.c", "node/c.c", "x/deep/d.c"], ""))
    exit_code, changed, said = fix(real, "build", "//:a", options=UNSAFE)
    assert (exit_code, changed, says in said) == ((0, ["BUILD"], True) if written else (1, [], True)), said
    assert (written or pattern) in (real.root / "BUILD").read_text()


@pytest.mark.parametrize("is_used", [False, True])
def test_a_folder_is_ignored_only_if_nothing_uses_it(real, is_used):
    real.write({"vendor/fmt/MODULE.bazel": "", "vendor/fmt/src/BUILD": 'load("//rules:defs.bzl", "FLAGS")'})
    sources = ["//vendor/fmt/src"] if is_used else []
    real.write({"vendor/fmt/BUILD": 'filegroup(name = "x")', "BUILD": f'filegroup(name = "a", srcs = {sources})'})
    assert fix(real, "build", "//...", options=UNSAFE)[:2] == ((1, []) if is_used else (0, [".bazelignore"]))


@pytest.mark.parametrize("edited", ["a", "twin"], ids=["the file", "the link"])
def test_a_build_file_that_two_packages_share(real, edited):
    """`:tax` is there in one of them only."""
    build = """\
[cc_library(name = "tax", hdrs = [header]) for header in glob(["tax.h"], allow_empty = True)]
cc_binary(name = "app", srcs = ["app.c"])
"""
    real.write({"a/BUILD": build, "a/app.c": MAIN, "twin/app.c": MAIN})
    real.write({f"{edited}/tax.h": "", f"{edited}/app.c": f'#include "tax.h"\n{MAIN}'})
    (real.root / "twin/BUILD").symlink_to("../a/BUILD")
    exit_code, changed, said = fix(real, "build", f"//{edited}:app")
    assert (exit_code, changed) == (1, []), said
    assert ("//twin:app no longer analyses" if edited == "a" else "it is a symlink") in said


def test_a_hard_link_is_not_edited(real):
    real.write(library("tax") | lacking("a", "tax"))
    os.link(real.root / "a/BUILD", real.root / "a/copy")
    exit_code, changed, said = fix(real, "build", "//a")
    assert (exit_code, changed, "it is a hard link" in said) == (1, [], True)


@on("9.0.0")
def test_loads_leave_the_prelude_and_deleted_packages_alone(real):
    macro = (
        'load("@rules_cc//cc:defs.bzl", rule = "cc_binary")\ndef cc_binary(**rest):\n    rule(copts = ["-O1"], **rest)'
    )
    real.write({"tools/build_rules/prelude_bazel": 'load("//tools/build_rules:team.bzl", "cc_binary")'})
    real.write(
        {"tools/build_rules/team.bzl": macro, "tools/build_rules/BUILD": "", "MODULE.bazel": real.bazel_dep("rules_cc")}
    )
    real.write(
        {"a/BUILD": 'cc_binary(name = "a", srcs = ["a.c"])', "a/a.c": MAIN} | library("tax") | library("fixture")
    )
    assert fix(real, "build", "--deleted_packages=fixture", "//...")[:2] == (0, ["tax/BUILD"])


@on("9.0.0")
def test_safe_loads_suit_the_bazel_that_reads_workspace(real):
    real.write(library("tax") | {"WORKSPACE": ""})
    assert fix(real, "build", "//tax")[:2] == (0, ["MODULE.bazel", "tax/BUILD"])
    old = [lab.launcher("6.5.0"), f"--output_base={real.scratch}/old"]
    try:
        assert real.run(*old, "build", "--symlink_prefix=/", "//tax").returncode == 0
    finally:
        real.run(*old, "clean", "--expunge")
    exit_code, changed, said = fix(real.write({"sh/BUILD": 'sh_library(name = "sh")'}), "build", "//sh")
    assert (exit_code, changed, "WORKSPACE does not declare @rules_shell" in said) == (1, [], True)
