"""Facts from the workspace that Bazel did not give."""

import pytest

from tests.real.conftest import on
from tests.real.projects import NOTE, program

PUBLIC = 'package(default_visibility = ["//visibility:public"])\n'
MAIN = "int main() { return 0; }\n"
IMPORTED_RC = {
    ".bazelrc": "import %workspace%/ci.rc\nbuild:all --config=ci\n",
    "ci.rc": "# ci\nbuild:ci -k \\\n  --verbose_failres\n",
}
CASES = {
    "flag in an imported config": (
        IMPORTED_RC,
        "build --config=all",
        2,
        ["ci.rc:3, through --config=ci"],
    ),
    "startup option on a build line": (
        {".bazelrc": "build --batch\n"},
        "build //:note",
        2,
        [".bazelrc:1", "startup --batch"],
    ),
    "nearest config": ({".bazelrc": "build:release -c opt\n"}, "build --config=relase", 2, ["mean --config=release"]),
    "config of another command": (
        {".bazelrc": "test:ci -k\n"},
        "build --config=ci",
        2,
        [".bazelrc:1 defines it as test:ci"],
    ),
    "config in an unread file": (
        {"tools/bazel.rc": "build:pi -k\n"},
        "build --config=pi",
        2,
        ["import %workspace%/tools/bazel.rc"],
    ),
    "configure not run": ({"configure.py": ""}, "build --config=opt", 2, [".tf_configure.bazelrc", "./configure"]),
    "nearest command": ({}, "biuld //:note", 2, ["mean: bazel build //:note"]),
    "nearest target": ({}, "build //:ntoe", 1, ["mean //:note?"]),
    "target in another package": (
        {"a/b/BUILD": 'filegroup(name = "gateway")'},
        "build //:gateway",
        1,
        ["//a/b:gateway"],
    ),
    "nearest package": ({"shop/BUILD": 'filegroup(name = "cart")'}, "build //shpo:cart", 1, ["//shop:cart"]),
    "not a program": ({}, "run //:note", 2, ["bazel build //:note"]),
    "tests elsewhere": ({"t/BUILD": 'sh_test(name = "t", srcs = ["t.sh"])'}, "test //:all", 4, ["tests are //t:t"]),
    "owner of a header": (
        program('#include "u/trim.h"\n', "app.cc")
        | {"u/BUILD": PUBLIC + 'cc_library(name = "text", hdrs = glob(["*.h"]))', "u/trim.h": ""},
        "build //:app",
        1,
        ['deps = ["//u:text"]'],
    ),
    "owner of a symbol": (
        program("namespace shop { int Total(int); }\nint main() { return shop::Total(1); }\n", "app.cc")
        | {
            "u/BUILD": PUBLIC + 'cc_library(name = "sums", srcs = ["s.cc"])',
            "u/s.cc": "namespace shop {\nint Total(int n) {\n return n; } }\n",
        },
        "build //:app",
        1,
        ['deps = ["//u:sums"]'],
    ),
    "visibility": (
        {"a/BUILD": '\n\nfilegroup(name = "x")', "b/BUILD": 'filegroup(name = "b", srcs = ["//a:x"])'},
        "build //b",
        1,
        ['visibility = ["//b:__pkg__"]'],
    ),
    "cycle": (
        {"c/BUILD": 'filegroup(\n  name = "a",\n  srcs = [":b"],\n)\nfilegroup(name = "b", srcs = ["a"])\n'},
        "build //c:a",
        1,
        ["c/BUILD:3: //c:a depends on //c:b", "c/BUILD:5: //c:b depends on //c:a"],
    ),
    "missing compiler": (
        program(MAIN) | {".bazelrc": "build --repo_env=CC=acme-cc\n"},
        "build //:app",
        1,
        ["no C compiler (acme-cc)", ".bazelrc:1 sets --repo_env=CC=acme-cc"],
    ),
    "unmet pin": (
        {".bazelversion": "7.1.0", "BUILD": "x = {}.merge()"},
        "build //:all",
        1,
        [".bazelversion asks for 7.1.0"],
    ),
    "full disk": (
        {"BUILD": NOTE["BUILD"].replace("touch $@", "echo x >/dev/full")},
        "build //:note",
        1,
        ["GB free, for the output base"],
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_explains(real, case):
    texts, command, exit_code, facts = CASES[case]
    result = real.write(NOTE | texts).explains(*command.split(), exit_code=exit_code)
    assert len(result.ids) == 1, result.stderr
    assert [fact for fact in facts if fact not in result.said] == [], result.said


@on("6.5.0")
def test_flag_of_a_later_release(real):
    said = real.write(NOTE).explains("build", "--enable_workspace", "//:note", exit_code=2).said
    assert "too old" in said
    assert "is Bazel 6.5.0" in said


@on("9.0.0")
@pytest.mark.parametrize(
    ("rule", "home"), [("cc_binary", "@rules_cc//cc:cc_binary.bzl"), ("sh_test", "@rules_shell//shell:sh_test.bzl")]
)
def test_load_that_bazel_9_wants(real, rule, home):
    result = real.write({"BUILD": f'\n{rule}(name = "app")\n'}).explains("build", "//:app")
    assert result.ids == ["native-rule-removed"]
    assert f'load("{home}", "{rule}")' in result.said


def test_workspace_one_folder_down(real):
    real.cwd = real.root.parent
    assert "cd workspace" in real.explains("build", "//...", exit_code=2).said


def test_ordinary_failures_get_silence(real):
    real.write(program("int main() { return totl; }  // requires C++17 or later; recompile with -fPIC\n", "app.cc"))
    real.is_silent("build", "//:app")
    real.write(program('#include "nowhere.h"\n')).is_silent("build", "//:app")
    real.write({"BUILD": "cc_binary(name = \n"}).is_silent("build", "//:app")
