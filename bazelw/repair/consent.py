"""Which fixes may be applied, and the prompts that ask."""

from __future__ import annotations

import os
import termios
from collections.abc import Sequence

from bazelw.diagnose.findings import Diagnosis
from bazelw.repair import store
from bazelw.repair.session import Session
from bazelw.system import environ, notice
from bazelw.system.masking import printable

_ANSWERS = {"y": "yes", "n": "no", "a": "always", "v": "never", "": "no"}


def _answers(session: Session) -> dict[str, str]:
    root = session.bazel.root
    return store.load(root).answers if root and not environ.in_ci() and session.settings.mode != "strict" else {}


def levels(session: Session) -> dict[str, str]:
    """An "always" answers a question. It does not overrule settings that rule a fix out."""
    levels = dict(session.settings.levels)
    for remedy_id, answer in _answers(session).items():
        if levels.get(remedy_id) not in ("off", "advice"):
            levels[remedy_id] = "auto" if answer == "always" else "advice"
    return levels


def is_given(session: Session, diagnosis: Diagnosis) -> bool:
    is_asking = session.settings.mode == "ask" and _answers(session).get(diagnosis.id) != "always"
    return diagnosis.level == "auto" and not is_asking


def can_ask(session: Session, diagnosis: Diagnosis) -> bool:
    if diagnosis.level == "advice" or environ.in_ci() or not (os.isatty(0) and os.isatty(2)):
        return False
    try:
        return os.tcgetpgrp(0) == os.getpgrp()  # A background job would be stopped by reading.
    except OSError:
        return False


def ask(session: Session, diagnosis: Diagnosis) -> bool:
    answer = None
    while answer is None:
        typed = _prompt("apply it? [y]es, [N]o, [a]lways, ne[v]er: ")
        answer = typed if typed in _ANSWERS.values() else _ANSWERS.get(typed)
    if answer in ("always", "never") and session.bazel.root:
        with store.editing(session.bazel.root) as memory:
            memory.answers[diagnosis.id] = answer
    return answer in ("yes", "always")


def pick(labels: Sequence[str]) -> str | None:
    notice.write("".join(f"  {number:>8} {printable(label)}\n" for number, label in enumerate(labels, 1)))
    by_number = {str(number): label for number, label in enumerate(labels, 1)}
    while typed := _prompt(f"which one? [1-{len(labels)}, or Enter for none]: "):
        if typed in by_number or typed in ("n", "no", "q"):
            return by_number.get(typed)
    return None


def _prompt(question: str) -> str:
    termios.tcflush(0, termios.TCIFLUSH)  # What was typed during the build is no answer.
    notice.write(f"bazelw: {question}")
    try:
        typed = os.read(0, 1024)
    except OSError:
        typed = b""
    if not typed.endswith(b"\n"):
        notice.write("\n")
    return typed.decode(errors="replace").strip().lower()
