"""Starts Bazel, and ends this process. Nothing more is loaded before Bazel runs."""

from __future__ import annotations

import time

from bazelw.start import handover
from bazelw.start.channel import stdout_position
from bazelw.start.child import Child
from bazelw.start.signals import Signals
from bazelw.system import notice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

    from bazelw.bazel.invocation import Invocation
    from bazelw.bazel.locate import Bazel
    from bazelw.start.run_script import RunScript


class Starter:
    """With a `script` the command is a `run`, whose program starts only at the finish."""

    def __init__(self, bazel: Bazel, script: RunScript | None) -> None:
        self.bazel, self.script, self.signals = bazel, script, Signals()

    def start(self, invocation: Invocation) -> Child:
        """Raises Interrupted if the user's signal came first."""
        self.started, self.stdout_before = time.time(), stdout_position()
        argv = (self.script.requested_in(invocation) if self.script else invocation).argv
        try:
            return Child(self.bazel.program, argv, self.bazel.environment(watching=True), self.signals)
        except OSError as error:
            notice.say(f"warning: cannot watch Bazel's output, so it runs unaided: {error.strerror}")
            self.signals.restore()
            handover.become(self.bazel.program, invocation.argv, self.bazel.environment())

    def finish(self, status: int) -> NoReturn:
        if self.script and status == 0:
            self.signals.restore()
            self.script.start()
        elif self.script:
            self.script.discard()
        handover.finish(status)
