"""Where Bazel's own run script is not the same as a direct run."""

from tests.real.conftest import on

RULE = """
def _program(ctx):
    ctx.actions.write(ctx.outputs.executable, '#!/bin/sh\\necho ran "$@"\\nexit 7\\n', is_executable = True)

program = rule(_program, executable = True)
"""


@on("6.5.0", "9.0.0")
def test_equals_sign_in_the_path_and_the_last_event(real):
    real.write({"defs.bzl": RULE, "BUILD": 'load(":defs.bzl", "program")\nprogram(name = "a=b")'})
    result = real.bazel("run", "//:a=b", "--", "echo", "x=1")
    assert (result.returncode, result.stdout) == (7, "ran echo x=1\n")

    events = real.scratch / "events.json"
    assert real.bazel("run", f"--build_event_json_file={events}", "//:a=b").returncode == 7
    assert ("execRequest" in events.read_text()) == (real.major >= 7)
