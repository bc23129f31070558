import re

import pytest

from dev import lab
from tests.conftest import require
from tests.real import projects
from tests.real.conftest import on
from tests.real.projects import ATOMIC, MONOLITHIC, SPLIT, SPLIT_FRAMEWORK, cross, program

NO_DEFAULTS = 'linkopts = ["-nodefaultlibs", "-lc"]'
OLD_LIBRARIES = lab.OLD_SYSROOT / "usr/lib64"
OLD_GLIBC = [
    f"--linkopt={flag}" for flag in (f"--sysroot={lab.OLD_SYSROOT}", f"-B{OLD_LIBRARIES}", f"-L{OLD_LIBRARIES}")
]


def calling(*functions):
    declarations = "".join(f'char f{number}(void) __asm__("{name}");\n' for number, name in enumerate(functions))
    calls = " + ".join(f"f{number}()" for number in range(len(functions)))
    return f"{declarations}int main(int n, char **v) {{ return n > 9 ? {calls} : 0; }}\n"


@on(*lab.VERSIONS)
def test_link_fix_on_every_release(real):
    files = projects.with_cc_loads(projects.NEEDS_LIBGCC) if real.major >= 9 else projects.NEEDS_LIBGCC
    result = real.write(files).fixes("build", "//:app")
    assert (result.added, real.run("bazel-bin/app").returncode) == (["--linkopt=-lgcc"], 0)


@pytest.mark.parametrize("linker", ["bfd", "gold", "lld", "mold"])
def test_all_libraries_in_one_attempt_with_each_linker(real, linker):
    real.write(program(calling("compress2", "inflateMark", "ns_initparse", "__atomic_load_16"), attributes=NO_DEFAULTS))
    flags = [f"--linkopt=-fuse-ld={linker}", "--nostart_end_lib", "--verbose_failures"]
    result = real.fixes("build", *flags, "//:app")
    assert (len(result.attempts), result.added) == (
        2,
        [f"--linkopt=-l{name}" for name in ("atomic", "resolv", "z")],
    )


def test_symbols_beyond_llds_limit_of_errors(real):
    maths = [
        f"{name}{suffix}"
        for name in ("sin", "cos", "tan", "exp", "log", "pow", "erf", "cbrt")
        for suffix in ("", "f", "l")
    ]
    real.write(program(calling(*maths, "crc32"), attributes=NO_DEFAULTS))
    result = real.fixes("build", "--linkopt=-fuse-ld=lld", "--features=-default_link_libs", "//:app")
    assert "too many errors" in result.stderr
    assert (len(result.attempts), result.added) == (2, ["--linkopt=-lm", "--linkopt=-lz"])


def test_output_too_long_for_bazel_to_print(real):
    result = real.write(program(ATOMIC)).fixes("build", "--experimental_ui_max_stdouterr_bytes=10", "//:app")
    assert ("exceeds maximum size" in result.stderr, result.added) == (True, ["--linkopt=-latomic"])


def test_libraries_of_an_old_glibc(real):
    require(lab.OLD_SYSROOT.exists(), "the old glibc")
    real.write(program(calling("dlopen", "shm_open", "pthread_create")))
    result = real.fixes("build", *OLD_GLIBC, "--features=-default_link_libs", "--linkopt=-static-libgcc", "//:app")
    assert result.added == ["--linkopt=-ldl", "--linkopt=-lrt", "--linkopt=-pthread"]


def test_cxx_runtime_and_filesystem(real):
    source = (
        "#include <experimental/filesystem>\n#include <iostream>\n"
        'int main() { std::cout << std::experimental::filesystem::exists("/"); }\n'
    )
    real.write(cross("aarch64-linux-gnu") | program(source, "app.cc"))
    result = real.fixes("build", "--config=board", "//:app")
    assert (len(result.attempts), result.added) == (2, ["--linkopt=-lstdc++fs", "--linkopt=-lstdc++"])
    assert real.run("qemu-aarch64", "-L", "/usr/aarch64-linux-gnu", "bazel-bin/app").stdout == "1"


def test_compiler_rt(real):
    result = real.write(program(calling("__muloti4"))).fixes("build", "--repo_env=CC=clang", "//:app")
    assert result.added[0] == "--linkopt=--rtlib=compiler-rt"


@pytest.mark.parametrize("sanitizer", ["address", "undefined"])
def test_sanitizer_runtime(real, sanitizer):
    real.write(program("int main(int n, char **v) { return v[0][0] + n < 0; }\n"))
    assert real.fixes("build", f"--copt=-fsanitize={sanitizer}", "//:app").added == [
        f"--linkopt=-fsanitize={sanitizer}"
    ]


@on("0.24.1", "8.7.0")
def test_tool_gets_the_host_flag(real):
    assert real.write(program(ATOMIC)).fixes("build", "//:generated").added == ["--host_linkopt=-latomic"]


def test_both_sides_under_keep_going_which_is_left_to_finish(real):
    real.write(program(ATOMIC))
    real.write({"slow/BUILD": 'genrule(name = "slow", outs = ["x"], cmd = "sleep 3; touch $@")'})
    result = real.fixes("build", "-k", "--jobs=3", "//:generated", "//:app", "//slow")
    assert [attempt["exit_code"] for attempt in result.attempts] == [1, 0]
    assert sorted(result.added) == ["--host_linkopt=-latomic", "--linkopt=-latomic"]


def test_own_missing_symbol_gets_silence(real):
    real.write(program(calling("my_tensorflow_multi3"))).is_silent("build", "//:app")


OWN_CRC = "unsigned crc32(const char *text) { return 7; }\n"
CALLS_OWN_CRC = 'unsigned crc32(const char *text);\nint main(void) { return crc32("") != 7; }\n'
CALLS_ZLIB = "#include <zlib.h>\nint main(void) { return crc32(0, 0, 0); }\n"


def test_own_symbol_is_never_bound_to_a_system_library(real):
    result = real.write(program(CALLS_OWN_CRC) | {"crc.c": OWN_CRC}).explains("build", "//:app")
    assert (result.ids, "-lz" in result.said) == (["source-in-no-rule"], False)


def test_nor_is_a_symbol_that_a_dependency_declares(real):
    registry = real.registry()
    build = 'cc_library(name = "api", hdrs = ["crc.h"], visibility = ["//visibility:public"])'
    registry.publish("sums", "1.0", {"BUILD": build, "crc.h": "unsigned crc32(const char *);\n", "crc.c": OWN_CRC})
    real.write(program('#include "crc.h"\nint main(void) { return crc32(""); }\n', attributes='deps = ["@sums//:api"]'))
    real.write({"MODULE.bazel": 'bazel_dep(name = "sums", version = "1.0")\n'})
    assert real.explains("build", "//:app").ids == ["link-own-symbol"]


@pytest.mark.parametrize("path", ["fake/crc.c", "crc.c"])
def test_a_namesake_needs_consent_where_the_caller_means_the_systems(real, path):
    result = real.write(program(CALLS_ZLIB) | {path: OWN_CRC}).explains("build", "//:app")
    assert (result.ids, f"{path} defines a crc32 too" in result.said) == (["link-libz"], True)


def test_a_library_for_one_target_does_not_supply_the_own_symbol_of_another(real):
    real.write(program(CALLS_ZLIB.replace("crc32", "adler32")))
    real.write({"b/BUILD": 'cc_binary(name = "b", srcs = ["b.c"])', "b/b.c": CALLS_OWN_CRC, "b/crc.c": OWN_CRC})
    assert "b/crc.c has its own crc32" in real.explains("build", "-k", "//:app", "//b").said
    assert real.fixes("build", "//:app").added == ["--linkopt=-lz"]


def test_no_retry_while_another_symbol_would_still_be_missing(real):
    result = real.write(program(calling("crc32", "mine"))).explains("build", "//:app")
    assert "no system library has mine" in result.said


@pytest.mark.parametrize(
    ("real", "rc", "flag"),
    [
        ("0.24.1", SPLIT + MONOLITHIC, "--config=monolithic"),
        ("8.7.0", SPLIT + MONOLITHIC, "--config=monolithic"),
        ("8.7.0", SPLIT, "--define=framework_shared_object=false"),
    ],
    indirect=["real"],
    ids=["0.24.1-config", "8.7.0-config", "8.7.0-define"],
)
def test_split_framework(real, rc, flag):
    result = real.write(SPLIT_FRAMEWORK | {".bazelrc": rc}).fixes("build", "//:app")
    assert (result.added, real.run("bazel-bin/app").returncode) == ([flag], 0)
    assert "changes what is built" in result.said
    assert real.reported("build", "//:note").added == []
    assert real.reported("build", ":app").added == [flag]


def test_pip_package_stays_split(real):
    result = real.write(SPLIT_FRAMEWORK | {".bazelrc": SPLIT + MONOLITHIC}).explains("build", "//:build_pip_package")
    assert "pip package" in result.said


@on("0.24.1", "8.7.0")
def test_doomed_build_is_cut_short(real):
    real.write(
        SPLIT_FRAMEWORK
        | {".bazelrc": f"{SPLIT}{MONOLITHIC}build -k --jobs=2 --color=yes --curses=yes --show_timestamps\n"}
    )
    result = real.reported("build", "//:app", "//:slow", env={"BAZELW_MODE": "strict"})
    assert [attempt["exit_code"] for attempt in result.attempts] == [8, 0]
    assert result.returncode == 1


@pytest.mark.parametrize(
    ("real", "triple", "flags"),
    [
        ("0.24.1", "arm-linux-gnueabihf", "-marm"),
        ("8.7.0", "arm-linux-gnueabihf", "-mthumb -mfpu=neon"),
        ("8.7.0", "arm-linux-gnueabi", "-marm"),
        ("8.7.0", "arm-linux-gnueabi", "-mthumb"),
    ],
    indirect=["real"],
)
def test_multi3_is_supplied_and_multiplies(real, triple, flags):
    rc = "".join(f"build:board --copt={flag} --linkopt={flag}\n" for flag in flags.split())
    result = real.write(cross(triple, rc, real.major) | projects.CALLS_MULTI3).fixes(
        "build", "--config=board", "//:app"
    )
    assert re.fullmatch(r"--linkopt=.*/\.cache/bazelw/libmulti3-[0-9a-f]{16}\.a", result.added[0])
    assert real.run("qemu-arm", "-L", f"/usr/{triple}", "bazel-bin/app").returncode == 0


def test_the_source_that_save_prints_fixes_plain_bazel(real):
    real.write(cross("arm-linux-gnueabihf") | projects.CALLS_MULTI3).fixes("build", "--config=board", "//:app")
    rc = (real.root / ".bazelrc").read_text()
    source, rule = re.search(r"(?s)(/\* __multi3.*)(cc_library.*)", real.bazelw("fixes", "save").stdout).groups()
    assert (real.root / ".bazelrc").read_text() == rc
    real.write(
        {"multi3.c": source, "BUILD": rule + projects.CALLS_MULTI3["BUILD"].replace("])", '], deps = [":multi3"])')}
    )
    assert real.plain("build", "--config=board", "//:app").returncode == 0
    assert real.run("qemu-arm", "-L", "/usr/arm-linux-gnueabihf", "bazel-bin/app").returncode == 0


def test_another_helper_is_explained(real):
    real.write(cross("arm-linux-gnueabihf") | program(calling("__multi3", "__udivti3")))
    result = real.explains("build", "--config=board", "//:app")
    assert (result.ids, "cannot supply __udivti3" in result.said) == (["link-int128-helper"], True)


COUNTER = "int ticks;\nint tick(void) { return ++ticks; }\n"
PLUGIN = 'cc_binary(name = "libplugin.so", srcs = ["%s"], linkshared = 1)\n'


def test_fpic(real):
    real.write(cross("aarch64-linux-gnu") | {"BUILD": PLUGIN % "tick.c", "tick.c": COUNTER})
    assert real.fixes("build", "--config=board", "//:libplugin.so").added == ["--copt=-fPIC"]


def test_no_fpic_for_a_prebuilt_object(real):
    real.write(cross("aarch64-linux-gnu") | {"BUILD": PLUGIN % "tick.o", "tick.c": COUNTER})
    real.run("aarch64-linux-gnu-gcc", "-c", "tick.c")
    assert "did not compile" in real.explains("build", "--config=board", "//:libplugin.so").said


@pytest.mark.parametrize(("fault", "remedy"), [("", "linker-not-found"), ("kill -SEGV $$", "linker-crashed")])
def test_another_linker_is_offered(real, fault, remedy):
    real.write(program("int main(void) { return 0; }\n"))
    flags = ["--linkopt=-fuse-ld=gold", f"--repo_env=CC={real.installed}/cc"]
    if fault:
        real.install({"cc": f'#!/bin/sh\nexec gcc -B{real.installed} "$@"\n', "ld.gold": f"#!/bin/sh\n{fault}\n"})
    else:
        flags = ["--repo_env=CC=clang", "--linkopt=-fuse-ld=absent"]
    assert real.explains("build", *flags, "//:app").ids == [remedy]
    real.allow(remedy)
    assert real.fixes("build", *flags, "//:app").added == ["--linkopt=-fuse-ld=lld"]


@on("6.5.0", "8.7.0")
def test_probe_keeps_the_analysis_cache_of_a_test_command(real):
    real.write({"BUILD": 'cc_test(name = "t", srcs = ["t.c"], size = "small")', "t.c": calling("mine")})
    real.write({".bazelrc": "test --test_env=A=1 --copt=-DT\ntest:ci --copt=-DCI --test_verbose_timeout_warnings\n"})
    args = ["test", "--config=ci", f"--linkopt=-B{real.installed}", "//:t"]
    real.is_silent(*args)
    assert any(" aquery " in f" {call} " for call in real.calls())
    assert "discarding analysis cache" not in real.plain(*args).stderr
    assert real.write({"t.c": calling("crc32")}).fixes(*args).added == ["--linkopt=-lz"]
