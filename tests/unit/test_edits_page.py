from dev.examples import builds
from tests.manual import printed_blocks
from tests.real.test_demo import SHOWN_IN_THE_MANUAL


def test_each_example_that_the_demonstration_does_not_print_is_a_recorded_answer():
    paths = [path for path in builds.paths().values() if path.parent.name == "migration"]
    answers = [build.answer for path in paths for build in builds.read(path).builds if build.origin == "recorded"]
    blocks = printed_blocks("edits.md")[SHOWN_IN_THE_MANUAL:]
    assert blocks
    assert [block for block in blocks if block not in answers] == []
