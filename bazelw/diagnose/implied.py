"""What a command would have made Bazel say, for a saved log in which no error can be read."""

from __future__ import annotations

import re
from collections.abc import Iterator

from bazelw.bazel import spelling
from bazelw.bazel.invocation import BUILDING, Invocation
from bazelw.knowledge import flags
from bazelw.model.failure import Failure, Kind

# Any of these shows that Bazel got past the command line, or that the log has an error of its own.
_TELLING = re.compile(
    r"(?i)error(?::| \w+\d|\[| in \w+:)|#error|fatal|failed|undefined|exception|traceback|no such|not found|cannot"
    r"|unable to|denied|startup option|:\d+:\d+|bazel-(?:out|bin)|external/|execroot/|'@|@@|pid=|up-to-date"
    r"|(?:analy[sz]ed|found) (?:target|[1-9]|0 targets and)|\[[\d,]+ / [\d,]+\]"
)
EVIDENCE = "(no error in the log: this is judged by the command alone)"


def is_telling(failure: Failure) -> bool:
    return failure.kind not in (Kind.PLAIN, Kind.WARNING) or bool(_TELLING.search(failure.text))


def failures_of(invocation: Invocation) -> Iterator[Failure]:
    if invocation.command not in BUILDING:
        return
    damaged = [word for word in invocation.args[: len(invocation.args) - len(invocation.tail)] if _is_damaged(word)]
    for word in damaged[:1]:
        yield Failure(Kind.ERROR, f"ERROR: Skipping '{word}'")
    for option in invocation.startup_options:
        if flags.look_up(option.name) and not flags.is_startup(option.name):
            yield Failure(Kind.ERROR, f"ERROR: Unknown startup option: '{option}'")
    for flag in invocation.flags:
        if flags.is_startup(flag.name) and not flags.look_up(flag.name):
            yield Failure(Kind.ERROR, f"ERROR: Unrecognized option: {flag}")
    if invocation.names_no_target:
        yield Failure(Kind.WARNING, "WARNING: you requested an empty set of targets")


def _is_damaged(word: str) -> bool:
    return bool(spelling.TYPOGRAPHIC.search(word))
