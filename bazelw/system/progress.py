"""Shows that long work is going on, once it has proved long: by a spinner at a terminal, and by a line in a log."""

from __future__ import annotations

import contextlib
import os
import threading
from collections.abc import Iterator

from bazelw.system import log, notice

_QUIET_SECONDS = 1.0
_one_at_a_time = threading.Lock()


@contextlib.contextmanager
def shown(doing: str, quiet_seconds_in_log: float = _QUIET_SECONDS) -> Iterator[None]:
    """The block must print nothing, and nor does this while Bazel is drawing. Of nested ones, the outer counts."""
    if threading.current_thread() is not threading.main_thread() or not _one_at_a_time.acquire(blocking=False):
        yield
        return
    ended = threading.Event()
    thread = threading.Thread(target=_show, args=(doing, quiet_seconds_in_log, ended), daemon=True)
    try:
        with contextlib.suppress(RuntimeError):  # No thread is to be had.
            thread.start()
        yield
    finally:
        ended.set()
        if thread.is_alive():
            thread.join()
        _one_at_a_time.release()


def _show(doing: str, quiet_seconds_in_log: float, ended: threading.Event) -> None:
    can_redraw = os.isatty(2) and os.environ.get("TERM", "dumb") not in ("", "dumb") and not log.is_debugging()
    if ended.wait(_QUIET_SECONDS if can_redraw else quiet_seconds_in_log):
        return
    if not can_redraw:
        notice.say(f"{doing} ...")
        return
    # Slow to import, and most work is over before it is needed.
    from rich.console import Console
    from rich.progress import Progress, SpinnerColumn, TextColumn, TimeElapsedColumn

    columns = TextColumn(notice.masked(f"bazelw: {doing}"), markup=False), SpinnerColumn("line"), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as spinner:
        spinner.add_task("")
        ended.wait()
