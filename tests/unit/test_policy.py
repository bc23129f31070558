import pytest

from bazelw.model.attempt import Obstacle
from bazelw.model.change import Level
from bazelw.model.mode import Mode
from bazelw.repair.policy import MOST_EDIT_ATTEMPTS, Rules, SoFar, next_step
from tests.unit.values import attempt, diagnosis, edit, flag

AUTO, ASK, ADVICE = flag(), flag(level=Level.ASK), flag(level=Level.ADVICE)
SAFE, UNSAFE = edit(), edit(b"bolder", Level.UNSAFE_EDIT)
AT_A_TERMINAL = Rules(can_ask=True)
FIX = Rules(Mode.FIX, edit_levels=[Level.SAFE_EDIT])
FIX_UNSAFE = Rules(Mode.FIX, edit_levels=[Level.SAFE_EDIT, Level.UNSAFE_EDIT])


def step(found, rules, so_far=None, **fields):
    offers = next_step(attempt(found, **fields), so_far or SoFar(), rules)
    return ("ask" if offers[0].must_ask else "apply", *offers[0].fixes) if offers else None


@pytest.mark.parametrize(
    ("fix", "rules", "expected"),
    [
        (AUTO, Rules(), "apply"),
        (AUTO, Rules(Mode.STRICT), "apply"),
        (AUTO, Rules(Mode.ASK), None),
        (AUTO, Rules(Mode.ASK, can_ask=True), "ask"),
        (AUTO, Rules(Mode.ASK, always={"one"}), "apply"),
        (AUTO, Rules(Mode.EXPLAIN, can_ask=True), None),
        (ASK, Rules(), None),
        (ASK, AT_A_TERMINAL, "ask"),
        (ASK, FIX_UNSAFE, None),
        (ADVICE, AT_A_TERMINAL, None),
        (SAFE, Rules(), None),
        (SAFE, Rules(always={"one"}), None),
        (SAFE, AT_A_TERMINAL, "ask"),
        (SAFE, FIX, "apply"),
        (SAFE, Rules(Mode.EXPLAIN, edit_levels=[Level.SAFE_EDIT]), None),
        (UNSAFE, FIX, None),
        (UNSAFE, FIX_UNSAFE, "apply"),
    ],
)
def test_consent(fix, rules, expected):
    assert step(diagnosis(fix), rules) == (expected and (expected, fix))


@pytest.mark.parametrize("obstacle", [Obstacle.TEST_STARTED, Obstacle.PROGRAM_STARTED, Obstacle.INPUT_USED_UP])
def test_only_an_edit_follows_a_test_and_nothing_follows_a_program(obstacle):
    assert step(diagnosis(AUTO), FIX, obstacle=obstacle) is None
    assert bool(step(diagnosis(SAFE), FIX, obstacle=obstacle)) == (obstacle is Obstacle.TEST_STARTED)


@pytest.mark.parametrize(
    ("so_far", "fixes_that_follow"),
    [
        (SoFar(3, MOST_EDIT_ATTEMPTS - 1), [AUTO, SAFE]),
        (SoFar(4, 0), [SAFE]),
        (SoFar(1, MOST_EDIT_ATTEMPTS), [AUTO]),
        (SoFar(tried=[AUTO]), [SAFE]),
    ],
)
def test_limits(so_far, fixes_that_follow):
    assert [fix for fix in (AUTO, SAFE) if step(diagnosis(fix), FIX, so_far)] == fixes_that_follow


@pytest.mark.parametrize(
    ("rules", "tried", "expected"),
    [
        (Rules(), [], AUTO),
        (AT_A_TERMINAL, [], AUTO),
        (FIX, [], SAFE),
        (FIX, [SAFE], AUTO),
        (FIX_UNSAFE, [], UNSAFE),
        (FIX_UNSAFE, [UNSAFE], SAFE),
    ],
)
def test_the_first_allowed_edit_beats_a_flag(rules, tried, expected):
    assert step(diagnosis(AUTO, alternatives=(UNSAFE, SAFE)), rules, SoFar(tried=tried)) == ("apply", expected)


def test_choices_are_for_a_terminal():
    found = diagnosis(choices=(AUTO, flag("--other")))
    assert (step(found, AT_A_TERMINAL), step(found, Rules())) == (("ask",), None)


def test_nothing_follows_a_green_build():
    assert step(diagnosis(AUTO), Rules(), exit_code=0) is None
    assert step(diagnosis(AUTO, built_nothing=True), Rules(), exit_code=0) == ("apply", AUTO)


def test_edits_come_first():
    offers = next_step(attempt(diagnosis(AUTO), diagnosis(SAFE, name="two")), SoFar(), FIX)
    assert [offer.fixes for offer in offers] == [(SAFE,), (AUTO,)]
