import json
import os
from pathlib import Path

from bazelw.model.mode import Answer
from bazelw.state import store
from bazelw.system import environ, schema
from tests.user import CLONE

SAMPLE = json.loads((CLONE / "tests/fake/store-version-1.json").read_text())["fixes"][0]


def test_it_keeps_the_last_fifty_fixes():
    with store.editing("/w") as memory:
        memory.fixes = [schema.convert(SAMPLE | {"reason": str(number)}, store.Remembered) for number in range(60)]
    assert [entry.reason for entry in store.load("/w").fixes] == [str(number) for number in range(10, 60)]


def test_it_keeps_the_last_two_hundred_workspaces():
    for number in range(203):
        with store.editing(f"/w{number}") as memory:
            memory.answers["vpn"] = Answer.NEVER
        os.utime(environ.store_file(f"/w{number}"), (number, number))
    assert len(list(Path(environ.state_folder()).rglob("*.json"))) == 200
    assert [bool(store.load(f"/w{number}").answers) for number in (2, 3, 202)] == [False, True, True]
