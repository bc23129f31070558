"""Small values of the model, for tests of pure functions."""

from bazelw.model.attempt import Applied, Attempt
from bazelw.model.change import AddFlags, EditFile, Fix, Level, Problem
from bazelw.model.diagnosis import Diagnosis
from bazelw.model.failure import Failure, Kind, Phase
from bazelw.model.remedy import FixSpec, Match, Remedy


def error(text, phase=Phase.EXECUTION, **fields):
    return Failure(Kind.ERROR, f"ERROR: {text}", phase=phase, **fields)


def flag(text="--linkopt=-lm", level=Level.AUTO):
    return Fix((AddFlags((text,)),), level=level, problems=(Problem("one", "//:a"),))


def edit(after=b"new", level=Level.SAFE_EDIT):
    return Fix((EditFile("/w/BUILD", b"old", after),), level=level, problems=(Problem("one", "//:a"),))


def diagnosis(*fixes, name="one", subject="//:a", failure=None, match=None, backfires=(), **fields):
    remedy = Remedy(name, "a title", match or Match(), fix=FixSpec(backfires=backfires))
    fields = {"title": f"{subject} fails", "advice": (f"change {subject}",)} | fields
    return Diagnosis(remedy, (Problem(name, subject),), failure or error(f"{subject} is wrong"), fixes=fixes, **fields)


def attempt(*diagnoses, failures=(), exit_code=1, **fields):
    return Attempt(exit_code, (*(found.failure for found in diagnoses), *failures), diagnoses, **fields)


def applied(fix, also_failing=(), **fields):
    found = diagnosis(fix, **fields)
    return Applied(fix, found, attempt(found, failures=also_failing))
