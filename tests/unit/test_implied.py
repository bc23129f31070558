import io

import pytest

from bazelw.catalogue import builtin
from bazelw.cli.explain import parse_command
from bazelw.diagnose.saved_log import diagnose_log


@pytest.mark.parametrize(
    ("log", "command", "ids"),
    [
        ("Не собирается, что делать?\n", "bazel build -c opt", ["missing-target"]),
        ("Не собирается, что делать?\n", "bazel build --output_base=/tmp/o //app", ["startup-option-misplaced"]),
        ("Не собирается, что делать?\n", "bazel build –config=opt //app", ["typographic-characters"]),
        ("Не собирается, что делать?\n", "bazel build //app", []),
        ("app.c:3:1: ошибка: ожидалась ;\n", "bazel build -c opt", []),
    ],
)
def test_a_log_with_no_error_is_judged_by_its_command(log, command, ids):
    found = diagnose_log(io.BytesIO(log.encode()), builtin.load(), {}, parse_command(command))
    assert [diagnosis.id for diagnosis in found] == ids
