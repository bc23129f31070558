import pytest

from bazelw.bazel.invocation import read_arguments
from bazelw.bazel.rc import Option, Options
from bazelw.probes.conditions import Setting


@pytest.mark.parametrize(
    ("name", "value", "command", "is_given"),
    [
        ("compilation_mode", "opt", "-c opt", True),
        ("compilation_mode", "opt", "-c opt -c dbg", False),
        ("compilation_mode", "opt", "", False),
        ("define", "region=eu", "--define region=eu --define=size=9", True),
        ("define", "region=eu", "--define=region=eu --define=region=us", False),
        ("stamp", "true", "--stamp", True),
        ("stamp", "true", "--stamp --nostamp", False),
        ("//app:app", "True", "--//app", True),
        ("//app:fast", "False", "--no//app:fast", True),
        ("@ink//:mode", "dry", "--@@ink+//:mode=dry", True),
        ("@ink//:mode", "dry", "--//:mode=dry", False),
        ("//app:mode", "dry", "--flag_alias=mode=//app:mode --mode=dry", True),
    ],
)
def test_whether_options_give_a_setting(name, value, command, is_given):
    options = Options(map(Option, read_arguments(command.split())))
    assert bool(Setting(name, value).given_by(options)) == is_given
