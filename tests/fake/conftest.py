import json
import sys
from pathlib import Path

import pytest

from tests.user import wait_until


class Fake:
    def __init__(self, user):
        self.folder, self.path = user.installed, user.installed / "bazel"
        user.install({"bazel": f"#!{sys.executable} -IS\n" + Path(__file__).with_name("bazel.py").read_text()})
        self.plays([])

    def plays(self, *builds, side=(("exit", 1),), analysis=()):
        (self.folder / "plan.json").write_text(json.dumps({"builds": builds, "side": side, "analysis": analysis}))
        for name in ("builds", "asked", "signals"):
            (self.folder / name).unlink(missing_ok=True)

    def noted(self, name):
        path = self.folder / name
        return [json.loads(line) for line in path.read_text().splitlines()] if path.exists() else []

    @property
    def builds(self):
        return self.noted("builds")

    @property
    def argvs(self):
        return [call["argv"] for call in self.builds]

    def awaits(self, name, count=1):
        return wait_until(lambda: self.noted(name)[count - 1 :])

    def release(self):
        (self.folder / "release").touch()


@pytest.fixture
def fake(user):
    fake = Fake(user)
    yield fake
    fake.release()
