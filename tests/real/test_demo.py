import re
import subprocess
import sys

import pytest

from tests.manual import printed_blocks
from tests.user import CLONE

# So many of its messages open docs/edits.md.
SHOWN_IN_THE_MANUAL = 3


@pytest.mark.parametrize(
    ("real", "options", "fix"),
    [("8.7.0", [], "--linkopt=-lgcc"), ("9.0.0", ["--own-bazel"], "//:greeting")],
    indirect=["real"],
)
def test_demonstration(real, options, fix):
    env = {"PYTHONPATH": str(CLONE), "CI": "true", "BAZELW_LAB": str(real.launcher.parent.parent)}
    result = real.run(sys.executable, "-m", "dev.demo", *options, env=env, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout
    edit = result.stdout.rpartition("bazelw: built with")[2]
    assert fix in edit.partition("\n")[0]
    assert re.search(r"(?s)apply +bazelw --fix .*built after the edits.*the edits are taken back", edit), edit
    if not options:  # The manual shows this one.
        assert [block for block in printed_blocks("edits.md")[:SHOWN_IN_THE_MANUAL] if block not in edit] == []
        assert re.search(r'(?s)//orders:orders uses stock.levels.*deps = \["//stock"\].*PASSED', edit), edit
