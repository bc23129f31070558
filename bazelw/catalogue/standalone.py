"""The one remedy that no text brings up. It speaks where no other knows a failure: see repair/changes.py."""

from bazelw.model.remedy import Match, Remedy

SETUP_CHANGED = Remedy(
    id="setup-changed",
    title="this built before, and its setup has changed since",
    match=Match(),
    cause="Bazel, an rc file, a module or the compiler is not as it was at the last good build",
)
