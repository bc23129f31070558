import itertools

from bazelw.diagnose.ranking import rank
from bazelw.model.label import Label
from bazelw.model.remedy import Match, Tier
from tests.unit.values import diagnosis, edit, error, flag


def of_target(name, target, **fields):
    return diagnosis(name=name, subject=target, failure=error(target, target=Label.parse(target)), **fields)


def test_a_remedy_yields_only_on_the_same_failure():
    general = of_target("general", "//:a", match=Match(yields_to=("special",)))
    assert [found.id for found in rank([general, of_target("special", "//:a")])] == ["special"]
    assert [found.id for found in rank([general, of_target("special", "//:b")])] == ["general", "special"]


def test_problems_with_one_cure_share_a_message():
    (found,) = rank([diagnosis(flag(), subject="//:a"), diagnosis(flag(), subject="//:b")])
    assert ([problem.subject for problem in found.problems], found.fixes) == (["//:a", "//:b"], (flag(),))


def test_each_remedy_has_a_turn_before_any_has_a_second_and_three_at_most():
    many = [diagnosis(subject=f"//:{name}") for name in "abcde"]
    assert rank([*many, diagnosis(name="two")]) == [many[0], diagnosis(name="two"), many[1], many[2]]


def test_no_edit_is_left_out():
    many = [diagnosis(edit(name.encode()), subject=f"//:{name}") for name in "abcde"]
    assert rank(many) == many


def test_only_the_earliest_tier_speaks_whatever_the_order():
    found = [of_target(tier.value, "//:a", match=Match(tier=tier)) for tier in Tier]
    for some in itertools.permutations(found, 3):
        assert rank(some) == [min(some, key=found.index)]


def test_a_later_tier_speaks_of_another_failure():
    found = [of_target("early", "//:a"), of_target("late", "//:b", match=Match(tier=Tier.LAST))]
    assert rank(found) == found


def test_an_error_with_no_place_does_not_silence_an_edit_for_another():
    unplaced = diagnosis(name="early", failure=error("a glob is empty"))
    late = diagnosis(edit(b"x"), name="late", failure=error("a label is wrong"), match=Match(tier=Tier.COMMON))
    assert rank([unplaced, late]) == [unplaced, late]
