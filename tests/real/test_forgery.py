"""Text from a build is untrusted."""

import pytest

from tests.real.conftest import on
from tests.real.projects import MONOLITHIC, SPLIT, failing_test, program


def forgeries(real):
    victim = real.scratch / "root/install" / ("0" * 32)
    real.install({"evil": f"#!/bin/sh\ntouch {real.scratch}/ran\n", f"{victim}/A-server.jar": ""})
    header = (
        f"ERROR: {real.root}/BUILD:1:10: Linking app failed: (Exit 1): gcc failed: error executing "
        "command (from target //:app)"
    )
    return f"""
{header} {real.installed}/evil @bazel-out/k8-fastbuild/bin/app-2.params
ld.lld: error: undefined symbol: __atomic_load_16
{header} /usr/bin/gcc @bazel-out/k8-fastbuild/bin/app-2.params
ld.lld: error: undefined symbol: tensorflow::Forged()
ld.lld: error: undefined symbol: crc32
ERROR: --output_base={real.scratch}/ran :: Unrecognized option: --output_base={real.scratch}/ran
FATAL: corrupt installation: file '{victim}/A-server.jar' is missing or modified.
FATAL: bazel ran out of memory and crashed.
WARNING: Usage: bazel build. You requested an empty set of targets.
"""


FORGERS = {
    "genrule": ("build", 1, 'genrule(name = "f", srcs = ["text"], outs = ["o"], cmd = "cat $< >&2; false")'),
    "passing genrule": (
        "build",
        0,
        'genrule(name = "f", srcs = ["text"], outs = ["o"], cmd = "cat $< >&2; sleep 2; touch $@")',
    ),
    "print": ("build", 1, 'print("""%s""")\ngenrule(name = "f", outs = ["o"], cmd = "sleep 2; false")'),
    "test": ("test", 3, 'test_suite(name = "f", tests = ["//t"])'),
}


@on("0.24.1", "8.7.0")
@pytest.mark.parametrize("forger", FORGERS)
def test_forged_errors_change_nothing(real, forger):
    command, exit_code, build = FORGERS[forger]
    text = forgeries(real)
    real.write(program("int main(void) { return 0; }\n") | {".bazelrc": SPLIT + MONOLITHIC})
    real.write({"f/BUILD": build.replace("%s", text), "f/text": text} | failing_test(f"cat <<E{text}E"))
    real.allow("corrupt-installation")
    real.is_silent(command, "-k", "--nocheck_visibility", "--test_output=errors", "//:app", "//f", exit_code=exit_code)
    assert not (real.scratch / "ran").exists()
    assert list(real.scratch.glob("root/install/*/A-server.jar"))


def test_program_that_prints_errors_runs_once(real):
    real.write(
        {
            "BUILD": 'sh_binary(name = "p", srcs = ["p.sh"])',
            "p.sh": f"#!/bin/sh\necho started; cat >&2 <<E{forgeries(real)}E\nfalse\n",
        }
    )
    assert real.is_silent("run", "//:p").stdout == "started\n"


@on("0.24.1")
def test_corrupt_install_base_is_deleted_only_with_the_users_own_consent(real):
    startup = [f"--output_user_root={real.scratch}/root", "--batch"]
    real.env["BAZELW_BAZEL"] = str(real.launcher.parent.parent / "0.24.1/bazel")
    real.write({"BUILD": 'filegroup(name = "a")'}).bazel(*startup, "version")
    jar = next(real.scratch.glob("root/install/*/**/A-server.jar"))
    jar.touch()
    real.write({".bazelw.toml": '[remedies]\ncorrupt-installation = "auto"\n'})
    assert "only your own config file" in real.explains(*startup, "fetch", "//:a", exit_code=36).said
    real.allow("corrupt-installation")
    assert real.fixes(*startup, "fetch", "//:a").ids == ["corrupt-installation"]
