"""Waiting for input, however many descriptors the caller has left open."""

import select

_SELECT_LIMIT = 1024


def readable(descriptors: list[int], seconds: float | None = None) -> list[int]:
    """Those that have data or have ended. Empty if the time runs out."""
    if max(descriptors) < _SELECT_LIMIT:
        return select.select(descriptors, [], [], seconds)[0]  # On macOS, poll does not work on a terminal.
    poller = select.poll()
    for descriptor in descriptors:
        poller.register(descriptor, select.POLLIN)
    return [descriptor for descriptor, _ in poller.poll(None if seconds is None else seconds * 1000)]
