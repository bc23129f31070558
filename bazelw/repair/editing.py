"""Makes the edits of a command in steps, so that a step that the build does not prove can be taken back."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack

from bazelw.bazel.client import Client
from bazelw.model.change import EditFile, Fix
from bazelw.repair import effects, journal
from bazelw.repair.journal import Journal
from bazelw.report import blocks, edit_messages
from bazelw.workspace.edit.merge import merged


def joined(fixes: Sequence[Fix]) -> list[EditFile] | None:
    """None if the fixes cannot be made at once. What Bazel will write is not known, so such a fix stands alone."""
    if len(set(fixes)) > 1 and any(fix.left_to_bazel for fix in fixes):
        return None
    return merged(edit for fix in fixes for edit in fix.edits)


class Editor:
    """From its first edit until `held` is closed, no other command can edit the workspace."""

    def __init__(self, root: str, held: ExitStack) -> None:
        self._root, self._held = root, held
        self._journal: Journal | None = None
        self.has_unproved_step = False

    @property
    def changed(self) -> list[str]:
        return self._journal.changed if self._journal else []

    def make(self, fixes: Sequence[Fix], client: Client) -> None:
        """Raises JournalError or StepFailedError, with nothing changed."""
        self._journal = self._journal or self._held.enter_context(journal.editing(self._root))
        self._journal.apply(joined(fixes) or [], [path for fix in fixes for path in fix.left_to_bazel])
        self.has_unproved_step = True
        try:
            for fix in dict.fromkeys(fixes):
                effects.take_steps(fix, client)
        except effects.StepFailedError:
            self.take_back()
            raise

    def keep(self) -> None:
        self.has_unproved_step = False

    def take_back(self) -> None:
        """Does nothing if every step is proved."""
        if self._journal and self.has_unproved_step:
            self.has_unproved_step = False
            if left := self._journal.take_back().left:
                blocks.show(edit_messages.not_restored(left))
