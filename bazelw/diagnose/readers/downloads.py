"""Readers for errors in fetching."""

from __future__ import annotations

from bazelw.diagnose.findings import Suspicion
from bazelw.diagnose.readers.case import Case, Facts


def failed_download(suspicion: Suspicion, case: Case) -> Facts:
    """A warning may be all that was pasted. Live, it is about one mirror, and an error follows if it matters."""
    return None if suspicion.failure.kind == "warning" and case.exit_code is not None else {}
