"""Whether an example depends on every key of its remedy's match.

Copies of the remedy, each with one key broken, join the catalogue for one replay. Their check notes that they matched
and then refutes them, so the answer is the usual one.
"""

import os
import tempfile

from msgspec.structs import replace

from bazelw.catalogue import builtin
from bazelw.checks import engine
from bazelw.model.remedy import Match, Remedy
from dev.examples.builds import Build
from dev.examples.replay import replay

# The copy in which nothing is broken. It must match, or the silence of the others would prove nothing.
INTACT = "intact"
_NEVER = "no log holds this"
_THEME = "mutants"


def replay_with_mutants(build: Build, remedy: Remedy) -> tuple[str, set[str]]:
    """Returns the answer, and the keys of the copies that matched."""
    matches = {key: replace(remedy.match, **{key: value}) for key, value in _broken_values(remedy.match, build).items()}
    mutants = [
        replace(remedy, id=key, match=match, theme=_THEME, check="note", fix=None)
        for key, match in (matches | {INTACT: remedy.match}).items()
    ]
    with tempfile.TemporaryFile() as matched:

        def note(suspicion, _source) -> None:
            os.write(matched.fileno(), f"{suspicion.remedy.id}\n".encode())

        def add_mutants() -> None:
            remedies, check_of = (*builtin.load(), *mutants), engine.check_of
            builtin.load = lambda: remedies
            engine.check_of = lambda remedy: note if remedy.theme == _THEME else check_of(remedy)

        answer = replay(build, add_mutants).answer
        matched.seek(0)
        return answer, set(matched.read().decode().split())


def _broken_values(match: Match, build: Build) -> dict[str, object]:
    values: dict[str, object] = {key: (_NEVER,) for key in ("any", "all") if getattr(match, key)}
    if match.symbols or match.typical_symbols:
        values["symbols"] = _NEVER
    # A saved log shows no exit code, and may have lost the header that tells the kind.
    if not build.saved:
        values |= {"kinds": (), "exit_codes": (99,)}
    if not build.saved or "Starting local Bazel server (" in build.log:
        values |= {"min_bazel": 99} if match.min_bazel else {}
        values |= {"max_bazel": -1} if match.max_bazel else {}
    return values
