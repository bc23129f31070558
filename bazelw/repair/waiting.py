"""Says who holds the lock while Bazel waits for it."""

from __future__ import annotations

from bazelw.config.settings import Settings
from bazelw.probes import lock
from bazelw.report import blocks
from bazelw.start.capture import Capture
from bazelw.system import notice

_REMEDY = "output-base-locked"
_BUILD_HAS_BEGUN = ("Loading:", "INFO: From ", "DEBUG: ", "Computing main repo", "--noblock_for_lock")


def name_holder(capture: Capture, settings: Settings) -> bool:
    """False until the client's message is whole. It waits before any progress bar is drawn, so none is disturbed."""
    text = capture.so_far().decode(errors="replace")
    if (
        settings.mode == "off"
        or settings.levels.get(_REMEDY) == "off"
        or any(sign in text for sign in _BUILD_HAS_BEGUN)
    ):
        return True
    holder = lock.WAITING.search(text)
    if not holder or "Waiting for it" not in text or not text.rstrip().endswith("..."):
        return False
    rows = lock.describe_holder(int(holder[1]))
    notice.write("\n" * capture.ends_mid_line)
    blocks.show(blocks.Block("waiting for another Bazel command to finish", rows, _REMEDY))
    return True
