"""A progress bar for long work, shown only at a terminal and only once the work has proved long."""

import os
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

_Item = TypeVar("_Item")
_QUIET_SECONDS = 0.5


def tracked(items: Sequence[_Item], description: str) -> Iterator[_Item]:
    is_seen, started = os.isatty(2), time.monotonic()
    for done, item in enumerate(items):
        if is_seen and time.monotonic() - started > _QUIET_SECONDS:
            yield from _with_bar(items, done, description)
            return
        yield item


def _with_bar(items: Sequence[_Item], done: int, description: str) -> Iterator[_Item]:
    # Slow to import, and most work is over before it is needed.
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

    columns = TextColumn(f"bazelw: {description}", markup=False), BarColumn(), MofNCompleteColumn()
    with Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=len(items), completed=done)
        for item in items[done:]:
            yield item
            bar.advance(task)
