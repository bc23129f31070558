"""Where Bazel's own run script is not the same as a direct run."""

import pytest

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


SHOWS = {
    "BUILD": 'sh_binary(name = "show", srcs = ["show.sh"])',
    "show.sh": "#!/bin/sh\nenv -u _ -u SHLVL -u BAZELW_CHAIN | sort; ulimit -n; umask; cat $TOKEN_FILE\n",
}


@pytest.mark.parametrize(
    ("launcher", "calls"),
    [
        ('export DEPLOY_TO=staging; unset TERM; ulimit -Sn 500; ulimit -Hn 900; exec {} "$@"', [True]),
        ('umask 077; exec {} "$@"', [True, False]),
        ('export TOKEN_FILE=$HOME/token; echo t >$TOKEN_FILE; {} "$@"; rm $TOKEN_FILE', [False]),
    ],
    ids=["variables and limits", "umask", "cleans up afterwards"],
)
def test_the_program_gets_what_a_launcher_gives(real, launcher, calls):
    logged = f'#!/bin/sh\necho "$*" >>{real.scratch}/calls\n'
    real.write(SHOWS).install({"bazel": logged + launcher.format(real.launcher)})
    bare = real.run(real.installed / "bazel", "run", "//:show")
    real.calls()
    assert (bare.returncode, real.bazel("run", "//:show").stdout) == (0, bare.stdout)
    assert ["--script_path" in call for call in real.calls()] == calls


@pytest.mark.parametrize("flags", [[], ["--build_event_json_file=events"]])
def test_diff_starts_no_program(real, flags):
    result = real.write(SHOWS).bazelw("--diff", "run", *flags, "//:show")
    assert (result.returncode, result.stdout, "PATH=" in result.stderr) == (0, "", False)
