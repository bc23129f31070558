"""With no consent, nothing that somebody chose is overridden, and no check that should fail turns green."""

import pytest

from tests.real.conftest import on
from tests.real.projects import NEEDS_LIBGCC, program
from tests.user import BAZEL

USES_OPTIONAL = program("#include <optional>\nint main() { return *std::optional<int>(0); }\n", "app.cc")
USES_ZLIB = program("#include <zlib.h>\nint main(void) { return !compressBound(3); }\n")
SMOKE = {
    "BUILD": 'sh_test(name = "smoke", srcs = ["smoke.sh"])\n',
    "smoke.sh": "#!/bin/sh\n",
    "README.md": "    bazel test //:smoke\n",
}


@on("6.5.0")
@pytest.mark.parametrize(
    ("rc", "flags", "env", "origin"),
    [
        ("build:old --cxxopt=-std=c++14", ["--config=old"], {}, "--cxxopt=-std=c++14 in .bazelrc:1"),
        ("build --copt=-std=c++14", [], {}, "--copt=-std=c++14 in .bazelrc:1"),
        ("", [], {"BAZEL_CXXOPTS": "-O1:-std=c++14"}, "-std=c++14 in BAZEL_CXXOPTS"),
        ("build --repo_env=BAZEL_CXXOPTS=-std=c++14", [], {}, "-std=c++14 in BAZEL_CXXOPTS"),
    ],
)
def test_a_standard_that_somebody_chose(real, rc, flags, env, origin):
    result = real.write(USES_OPTIONAL | {".bazelrc": rc}).explains("build", *flags, "//:app", env=env)
    assert f"the fix would override the {origin}" in result.said


@on("6.5.0")
def test_a_standard_for_c_is_no_choice_of_one_for_cxx(real):
    real.write(USES_OPTIONAL | {".bazelrc": "build --conlyopt=-std=c11"}).fixes("build", "//:app")


def test_only_a_person_or_the_settings_supply_a_test(real):
    assert "bazel test //:smoke" in real.write(SMOKE).explains("test", exit_code=4).said
    real.allow("missing-target")
    real.explains("test", exit_code=4)
    terminal = real.terminal(BAZEL, "test")
    terminal.expect("which one")
    terminal.sendline("1")
    assert terminal.finish() == 0
    real.write({".bazelw.toml": 'default_targets = ["//:smoke"]'}).fixes("test")


def test_git_bisect_sees_the_failure(real):
    real.write(NEEDS_LIBGCC).fixes("build", "//:app")  # Now a fix is remembered.
    git = ["git", "-c", "user.name=A", "-c", "user.email=a@example.invalid"]
    for command in (["init"], ["commit", "--allow-empty", "-m", "Start"], ["bisect", "start"]):
        assert real.run(*git, *command).returncode == 0
    result = real.bazel("build", "//:app")
    assert (result.returncode, "since git bisect is in progress" in result.stderr) == (1, True)
    real.run(*git, "bisect", "reset")
    assert real.bazel("build", "//:app").returncode == 0


def test_the_systems_library_does_not_stand_in_for_a_module(real):
    real.write(USES_ZLIB | {"MODULE.bazel": 'bazel_dep(name = "zlib", version = "9", repo_name = "z")\n'})
    real.registry().publish("zlib", "9")
    assert "Add the library of @z to the deps" in real.explains("build", "//:app").said


def test_every_call_keeps_a_typed_limit(real):
    real.write({"BUILD": 'cc_library(name = "a", srcs = ["a.c"])\n', "a.c": '#include "a.h"\n', "a.h": ""})
    real.plain("build", "//:a")
    assert real.bazelw("--fix", "build", "--nofetch", "//:a").returncode == 0
    calls = [call for call in real.calls() if call != "--version"]
    assert {call.split()[0] for call in calls} == {"build", "query", "cquery"}
    assert [call for call in calls if "--nofetch" not in call] == []


def test_a_check_leaves_no_lock_file_that_the_build_did_not_write(real):
    extension = """\
table = repository_rule(lambda ctx: ctx.file("BUILD", 'filegroup(name = "table")'))
rates = module_extension(lambda ctx: table(name = "rates"))
"""
    library = 'cc_library(name = "a", hdrs = ["a.h"], data = ["@rates//:table"])\n'
    real.write({"MODULE.bazel": 'use_repo(use_extension("//:x.bzl", "rates"), "rates")', "x.bzl": extension, "a.h": ""})
    real.write({"BUILD": library + 'cc_library(name = "b", srcs = ["b.c"])', "b.c": '#include "a.h"\n'})
    assert real.explains("build", "//:b").ids == ["header-missing-dep"]
    assert not (real.root / "MODULE.bazel.lock").exists()
    real.plain("query", "--nofetch", "deps(//:a)")
    assert "rates" in (real.root / "MODULE.bazel.lock").read_text()


def test_many_failures_cost_few_calls(real):
    for number in range(12):
        real.write({f"lib{number}/lib.h": "", f"app{number}/app.c": f'#include "lib{number}/lib.h"\n'})
        real.write({f"app{number}/BUILD": 'cc_library(name = "app", srcs = ["app.c"])'})
        real.write({f"lib{number}/BUILD": 'cc_library(name = "lib", hdrs = ["lib.h"], visibility = ["//:apps"])'})
    real.write({"BUILD": 'package_group(name = "apps", packages = ["//...", "-//app3"])'})
    result = real.explains("build", "-k", "//...")
    levels = [fix["level"] for found in result.attempts[0]["diagnoses"] for fix in found["fixes"]]
    assert (levels.count("safe-edit"), levels.count("unsafe-edit")) == (11, 1)
    assert len([call for call in real.calls() if call.startswith("query")]) <= 3


@on("9.0.0")
def test_a_costly_edit_is_planned_only_when_it_is_asked_for(real):
    real.write({f"p{number}/BUILD": 'cc_library(name = "a")\n' for number in range(600)})
    result = real.explains("build", "//p0:a")
    assert "only bazelw --fix or --diff does that" in result.said
    assert 'load("@rules_cc//cc:cc_library.bzl", "cc_library")' in result.said
    assert real.bazelw("--diff", "build", "//p0:a").stdout.count("+load(") == 600
