import pytest

from bazelw.model.attempt import Verdict
from bazelw.model.change import EditFile, Fix, Problem, Wait
from bazelw.model.failure import Location, Phase
from bazelw.model.label import Label
from bazelw.repair.verdict import judge
from tests.unit.values import applied, attempt, diagnosis, edit, error, flag

WAIT = Fix((Wait(2),), problems=(Problem("one", "//:a"),))
CYCLE = error("cycle in dependency graph", Phase.ANALYSIS)
LOADING = error("/w/BUILD:1:1: name 'x' is not defined", Phase.LOADING)
ADDS_LOAD = applied(edit(b'load("@rules_x//x:defs.bzl", "x")'), failure=LOADING)
A, B = Label("", "a"), Label("", "b")
OF_A = error("it does not compile", target=A)
NOT_GENERATED = error('module extension pip does not generate repository "pip", yet it is imported', Phase.FETCH)


def go(first, second, sandbox):
    lines = tuple(f"/o/sandbox/linux-sandbox/{sandbox}/{name}.go:3:1: cannot find -lm" for name in (first, second))
    return error("GoCompilePkg failed", output=lines)


def failing(*failures):
    return attempt(failures=failures)


@pytest.mark.parametrize(
    ("tried", "after", "verdict"),
    [
        (applied(flag()), attempt(exit_code=0), Verdict.FIXED),
        (applied(flag()), attempt(diagnosis(built_nothing=True), exit_code=0), Verdict.NO_EFFECT),
        (applied(flag()), attempt(exit_code=3), Verdict.PROGRESS),
        (applied(flag()), attempt(diagnosis(failure=error("in other words"))), Verdict.NO_EFFECT),
        (applied(flag()), failing(error("//:a is wrong")), Verdict.NO_EFFECT),
        (applied(flag()), attempt(diagnosis(subject="//:b")), Verdict.PROGRESS),
        (applied(flag()), failing(error("ld: cannot find -lm")), Verdict.WORSE),
        (applied(flag()), failing(error("ld: cannot find -lmagic")), Verdict.PROGRESS),
        (applied(flag(), backfires=("ambiguous",)), failing(error("byte is ambiguous")), Verdict.WORSE),
        (applied(flag()), failing(CYCLE), Verdict.WORSE),
        (applied(WAIT), failing(CYCLE), Verdict.PROGRESS),
        (applied(edit(), failure=OF_A), failing(error("a cycle", Phase.ANALYSIS, target=A)), Verdict.WORSE),
        (applied(edit(), failure=OF_A), failing(error("a cycle", Phase.ANALYSIS, target=B)), Verdict.PROGRESS),
        (applied(edit()), failing(error("no such module", Phase.MODULES)), Verdict.WORSE),
        (applied(edit()), attempt(failures=[error("the launcher has no licence", None)]), Verdict.NO_PROOF),
        (applied(edit(), failure=go("a", "b", "1")), failing(go("b", "a", "7")), Verdict.NO_EFFECT),
        (applied(flag(), also_failing=[go("a", "b", "1")]), failing(go("b", "a", "7")), Verdict.PROGRESS),
        (applied(edit(b'use_repo(pip, "pip")'), failure=LOADING), failing(NOT_GENERATED), Verdict.WORSE),
        (
            applied(edit(), also_failing=[LOADING]),
            failing(error("/w/BUILD:2:1: name 'x' is not defined", Phase.LOADING)),
            Verdict.PROGRESS,
        ),
        (ADDS_LOAD, failing(error("/w/BUILD:2:1: name 'x' is not defined", Phase.LOADING)), Verdict.NO_EFFECT),
        (ADDS_LOAD, failing(CYCLE), Verdict.PROGRESS),
        (ADDS_LOAD, failing(error("cannot load '@@rules_x+//x:defs.bzl': no such file", Phase.LOADING)), Verdict.WORSE),
        (ADDS_LOAD, failing(error("cannot load '//y:defs.bzl': no such file", Phase.LOADING)), Verdict.PROGRESS),
    ],
)
def test_verdict(tried, after, verdict):
    assert judge(tried, after) is verdict


@pytest.mark.parametrize(("line", "verdict"), [(2, Verdict.NO_EFFECT), (3, Verdict.PROGRESS)])
def test_the_same_problem_further_down_is_another_one(line, verdict):
    fix = Fix((EditFile("/w/BUILD", b"one\ntwo\n", b"load\none\ntwo\n"),), problems=WAIT.problems)
    after = attempt(diagnosis(location=Location("/w/BUILD", line)))
    assert judge(applied(fix, location=Location("/w/BUILD", 1)), after) is verdict
