"""`bazelw undo`: takes back the edits of the last command that made any."""

import argparse

from bazelw.bazel import workspace
from bazelw.cli.usage import UsageError
from bazelw.report import blocks, edit_messages
from bazelw.state import journal


def run(options: argparse.Namespace) -> int:
    if not (root := workspace.find_root()):
        raise UsageError("this folder is in no Bazel workspace; run undo in the one that was edited")
    try:
        if options.forget:
            blocks.show(edit_messages.forgotten(journal.forget(root)), fd=1)
            return 0
        undone = journal.undo(root) or journal.Undone()
    except journal.JournalError as error:
        raise UsageError(str(error)) from None
    blocks.show(edit_messages.undone(undone.restored, undone.left, undone.is_still_recorded), fd=1)
    return 1 if undone.left else 0
