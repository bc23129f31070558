"""Works beside the relay from the first ERROR on: loads the catalogue, and cuts a doomed --keep_going build short."""

from __future__ import annotations

import threading

from bazelw.start import signal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from bazelw.repair.session import Session

_FIRST_PAUSE = 0.3
_LONGEST_PAUSE = 10.0


class Watcher(threading.Thread):
    def __init__(self, session: Session) -> None:
        super().__init__(daemon=True)
        self._session, self._attempt = session, session.attempts[-1]
        self._ended = threading.Event()
        self._probing = threading.Lock()

    def run(self) -> None:
        self._session.guarded("live detection", self._watch)

    def stop(self, wait: bool) -> None:
        self._ended.set()
        with self._probing:  # No probe is left behind, even where the loading need not be waited for.
            pass
        if wait and self.is_alive():
            self.join()

    def _watch(self) -> None:
        from bazelw.repair import examine, loop

        session, attempt = self._session, self._attempt
        examine.load_catalogue(session)
        if loop.obstacle(session, attempt) or not session.may_cut_short or not examine.keeps_going(session, attempt):
            return
        pause, examined = _FIRST_PAUSE, b""
        while not self._ended.wait(pause):
            output = attempt.capture.so_far()
            if output == examined or b"ERROR" not in output[max(0, len(examined) - (1 << 14)) :]:
                continue
            pause, examined = min(pause * 1.5, _LONGEST_PAUSE), output
            with self._probing:
                if self._ended.is_set() or loop.obstacle(session, attempt):
                    return
                if examine.is_doomed(session, attempt, output) and not self._ended.is_set():
                    attempt.was_cut_short = True
                    session.signals.send(signal.SIGTERM)
                    return
