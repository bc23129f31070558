import json
import sys
from pathlib import Path

import pytest

from tests.conftest import require
from tests.user import LAUNCHER, User, wait_until


class Fake:
    def __init__(self, user):
        self.folder, self.path = user.installed, user.installed / "bazel"
        user.install({"bazel": f"#!{sys.executable} -IS\n" + Path(__file__).with_name("bazel.py").read_text()})
        self.plays([])

    def plays(self, *builds, side=(("exit", 1),)):
        (self.folder / "plan.json").write_text(json.dumps({"builds": builds, "side": side}))
        for name in ("builds", "asked", "signals", "head starts"):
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

    def rehearse(self, user, *argv, env=None):
        """Leaves a plan for that command, and no other trace."""
        (self.folder / "rehearsal").touch()
        User.run(user, *argv, env=env)
        (self.folder / "rehearsal").unlink()

    def release(self):
        (self.folder / "release").touch()


@pytest.fixture
def fake(user):
    fake = Fake(user)
    yield fake
    fake.release()


@pytest.fixture
def launcher():
    require(LAUNCHER.exists(), "the compiled launcher")
    return LAUNCHER


@pytest.fixture(params=["first time", "repeated"])
def either_start(request, user, fake):
    """Runs a test twice: with Bazel started by Python, and by the launcher."""

    def rehearsed(method):
        def call(*argv, env=None, **options):
            fake.rehearse(user, *argv, env=env)
            return method(*argv, env=env, **options)

        return call

    if request.param == "first time":
        yield
        return
    request.getfixturevalue("launcher")
    user.run, user.start, user.terminal = map(rehearsed, (user.run, user.start, user.terminal))
    yield
    assert any(fake.noted("head starts"))
