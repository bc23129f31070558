"""The promises of the repair policy, over seeded sequences of commands in a workspace that keeps changing."""

import json
import random
import shutil
import sys
from pathlib import Path

import pytest

from bazelw.state import store
from dev.examples.running import run_bazelw
from tests.fake import world
from tests.fake.plays import VPN_REMEDY

TARGETS = ["//:a", "//:b", "//:c"]
STATES = ["fails its test", "has a bug", "beyond help", *["builds", "needs the fix", "breaks with the fix"] * 3]


def command_of(chance):
    command = chance.choice(["build", "build", "test", "test", "run"])
    flags = chance.choice([[], [], [], ["-k"], ["--compilation_mode=opt"]])
    return [command, *flags, *chance.sample(TARGETS, 1 if command == "run" else chance.randint(1, 3))]


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


@pytest.mark.parametrize("seed", range(6))
def test_promises(user, seed):
    user.install({"bazel": f"#!{sys.executable} -IS\n" + Path(world.__file__).read_text()})
    user.write({".bazelw.toml": (VPN_REMEDY % "auto").replace("--config=offline", world.FIX)})
    (user.root / "bazel-out").symlink_to(user.installed / "output-base/execroot/_main/bazel-out")
    report, chance = user.scratch / "report.json", random.Random(seed)
    states = dict.fromkeys(TARGETS, "builds") | {"//:a": "needs the fix"}
    for _ in range(15):
        argv = command_of(chance)
        user.install({"world.json": json.dumps(states), "calls": "", "started": ""})
        shutil.rmtree(user.installed / "output-base", ignore_errors=True)
        before = store.load(str(user.root)).fixes

        said = run_bazelw(argv, user.root, user.env | {"BAZELW_REPORT": str(report)}, lambda: None)

        exit_code, story = json.loads(report.read_text())["exit_code"], (states, argv, said)
        calls = [json.loads(line) for line in lines_of(user.installed / "calls")]
        started, after = lines_of(user.installed / "started"), store.load(str(user.root)).fixes
        bare_exit_code = world.play(states, argv[0], argv[1:])[0]
        assert "warning" not in said, story
        assert len(started) == len(set(started)), story
        if bare_exit_code == 0 and exit_code != 0:
            # A remembered flag broke the build after a test had started. So the next command has to pass.
            assert started, story
            assert "forgot the remembered" in said, story
        if exit_code == 0:
            assert world.play(states, argv[0], calls[-1][1:])[0] == 0, story
            assert calls[-1][0] == argv[0], story
        if any(world.FIX in call for call in calls) or (exit_code == 0 and bare_exit_code != 0):
            assert f"adding {world.FIX}" in said or f"adding the remembered {world.FIX}" in said, story
        if exit_code != 0:
            assert all(entry in before for entry in after), story
        states[chance.choice(TARGETS)] = chance.choice(STATES)
