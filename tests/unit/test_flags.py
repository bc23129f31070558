import pytest

from bazelw.bazel import spelling
from bazelw.bazel.invocation import read_argument
from bazelw.knowledge import flags


@pytest.mark.parametrize(
    ("name", "command", "majors"),
    [
        ("copt", "test", [6, 7, 8, 9, 10]),
        ("copt", "fetch", [7, 8, 9, 10]),
        ("copt", "query", []),
        ("action_env", "query", [8, 9, 10]),
        ("local_ram_resources", "build", [6, 7, 8]),
        ("noenable_workspace", "mod", [7, 8, 9, 10]),
    ],
)
def test_which_releases_take_a_flag_for_a_command(name, command, majors):
    assert [major for major in range(6, 11) if flags.look_up(name).is_for(command, major)] == majors


@pytest.mark.parametrize("name", ["", "no", "@0", "no@0", "copt value", "nocopt", "#", "cop"])
def test_what_is_no_flag(name):
    assert flags.look_up(name) is None


@pytest.mark.parametrize(
    ("value", "older"),
    [("cpu=2", ["--local_cpu_resources=2"]), ("gpu=1", ["--local_extra_resources=gpu=1"]), ("2048,.5,1.0", [])],
)
def test_older_name_of_a_resource(value, older):
    argument = read_argument(["--local_resources", value])
    assert [str(other) for other in spelling.renamings(argument, only_newer=False)] == older


def test_three_part_resources_become_two_flags():
    old, new = spelling.split_resources(read_argument(["--local_resources", "2048,.5,1.0"]))
    assert " ".join(map(str, old)) == "--local_ram_resources=2048 --local_cpu_resources=1"
    assert " ".join(map(str, new)) == "--local_resources=memory=2048 --local_resources=cpu=1"
    assert spelling.split_resources(read_argument(["--local_resources=cpu=2"])) == []
