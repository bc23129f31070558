import sys

import pytest

from tests.user import CLONE


@pytest.mark.parametrize(
    ("real", "options", "fix"),
    [("8.7.0", [], "--linkopt=-lgcc"), ("9.0.0", ["--own-bazel"], "//:greeting")],
    indirect=["real"],
)
def test_demonstration(real, options, fix):
    env = {"PYTHONPATH": str(CLONE), "CI": "true", "BAZELW_LAB": str(real.launcher.parent.parent)}
    result = real.run(sys.executable, "-m", "dev.demo", *options, env=env)
    assert result.returncode == 0, result.stderr
    assert fix in result.stderr.rpartition("bazelw: built with")[2]
