"""A query that fails gets an edit too, and its answer is printed once."""

import subprocess

from tests.real.conftest import on


@on("9.0.0")
def test_the_offered_command_applies_the_edit(real):
    real.write({"MODULE.bazel": real.bazel_dep("rules_shell"), "BUILD": 'sh_library(name = "cart")\n'})
    offered = real.explains("query", "//:all", exit_code=7)
    assert "bazelw --fix query //:all >/dev/null" in offered.said
    assert real.bazelw("--fix", "query", "//:all", stdout=subprocess.DEVNULL).returncode == 0
    assert real.bazel("query", "//:all").stdout == "//:cart\n"
