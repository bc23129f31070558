"""The one place where a diagnosis loses its secrets, on its way to the screen or to a file.

A file gets no value that `redaction` would not keep. On the screen only a likely credential is masked, so that a
command in the advice still pastes. A value is masked where it stands with its name: the word may be a label too.
"""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Iterable

from bazelw.bazel import redaction
from bazelw.bazel.invocation import Argument, Invocation, read_argument
from bazelw.model.change import AddFlags, Fix
from bazelw.model.diagnosis import Diagnosis, Note
from bazelw.system.masking import HARMLESS_VARIABLE, MASK, SECRET_NAME, mask, mask_addresses
from bazelw.system.tokens import mask_tokens

_SHORTEST_ALONE = 8
_RANDOM = re.compile(r"(?=.*\d)(?:(?=.*[a-z])(?=.*[A-Z])[\w+/=.-]{12,}|[A-Za-z0-9]{24,})")
_SECRET_VARIABLE = re.compile(r"(?i)token|secret|passw|credential|(?:^|_)(?:key|apikey|auth|pass|pat)(?:_|$)")
_FLAG_WITH_VALUE = re.compile(r"(?<!\S)--[\w/:@.-]+=\S+")


class Secrets:
    """Those of one command: `flags` are all that are in force, from rc files too."""

    def __init__(self, invocation: Invocation | None, flags: Iterable[Argument] = (), *, for_file: bool) -> None:
        self._for_file = for_file
        self._anywhere: dict[str, str] = {}
        self._in_evidence: set[str] = set()
        for flag in [*flags, *invocation.startup_options, *invocation.flags] if invocation else flags:
            self._add_flag(flag)
        for name in filter(_SECRET_VARIABLE.search, os.environ):
            self._add_variable(name)
        arguments = redaction.program_arguments(invocation) if invocation else []
        for previous, argument in zip(["", *arguments], arguments, strict=False):
            if for_file or _is_likely_secret(previous if previous.startswith("-") else "", argument):
                self._add_program_argument(argument)

    def _add_flag(self, flag: Argument) -> None:
        value, kept = flag.value or "", redaction.kept_of(flag)
        if flag.name.endswith("_env") and not HARMLESS_VARIABLE.fullmatch(value):
            self._add_variable(value)  # With a name alone, the flag passes that variable on.
        if not flag.name or value == kept:
            return
        name, equals, rest = value.partition("=")
        secret = rest if equals else value
        is_header = flag.name.endswith("_header") or (bool(equals) and not redaction.is_known(flag))
        is_likely = is_header or _is_likely_secret(name if equals else flag.name, secret)
        if is_likely or self._for_file:
            self._anywhere[f"{flag.name}={value}"] = f"{flag.name}={kept}"
            if equals and secret:
                self._anywhere[value] = kept
        parts = [secret, secret.strip("'\""), *secret.split()[-1:]]
        for part in (part for part in parts if len(part) >= _SHORTEST_ALONE and not part.startswith("/")):
            self._in_evidence.add(part)
            if is_likely:
                self._anywhere[part] = MASK

    def _add_variable(self, name: str) -> None:
        for line in os.environ.get(name, "").splitlines():
            if len(line) >= _SHORTEST_ALONE and not os.path.isabs(line):
                self._in_evidence.add(line)

    def _add_program_argument(self, argument: str) -> None:
        name, equals, _ = argument.partition("=")
        if equals:
            self._anywhere[argument] = f"{name}={MASK}"
        elif len(argument) >= _SHORTEST_ALONE and not argument.startswith("--"):
            self._anywhere[argument] = MASK

    def hide(self, text: str) -> str:
        """Touches only what is known to be secret, so it is safe for advice."""
        for secret in sorted(self._anywhere, key=len, reverse=True):
            text = text.replace(secret, self._anywhere[secret])
        return mask_addresses(text)

    def hide_in_output(self, text: str) -> str:
        """For a line that Bazel, a tool or a test printed, which may repeat any value that it was given."""
        for found in _FLAG_WITH_VALUE.findall(text):
            self._add_flag(read_argument([found]))
        text = self._scrub(text)
        for secret in sorted(self._in_evidence, key=len, reverse=True):
            text = text.replace(secret, MASK)
        return mask_tokens(text)

    def is_in_source(self, line: str) -> bool:
        """Whether a line of a file may hold one. A mere value of a flag does not count, as it does in output."""
        is_known = any(secret in line for secret, shown in self._anywhere.items() if shown == MASK)
        return is_known or mask_tokens(mask(line)) != line

    def hidden_in(self, diagnosis: Diagnosis) -> Diagnosis:
        evidence = self.hide_in_output(diagnosis.evidence)
        return dataclasses.replace(
            diagnosis,
            title=self._scrub(diagnosis.title),
            cause=self._scrub(diagnosis.cause),
            evidence=evidence,
            checked=tuple(map(self._scrub, diagnosis.checked)),
            notes=tuple(Note(note.label, self.hide(note.text)) for note in diagnosis.notes),
            advice=tuple(map(self.hide, diagnosis.advice)),
            fixes=tuple(map(self.hidden_in_fix, diagnosis.fixes)),
            alternatives=tuple(map(self.hidden_in_fix, diagnosis.alternatives)),
            choices=tuple(map(self.hidden_in_fix, diagnosis.choices)),
            fix_condition=self.hide(diagnosis.fix_condition),
            fix_price=self.hide(diagnosis.fix_price),
            fix_for_good=self.hide(diagnosis.fix_for_good),
        )

    def hidden_in_fix(self, fix: Fix) -> Fix:
        changes = [
            AddFlags(tuple(map(mask, change.flags)), tuple(map(mask, change.startup)))
            if isinstance(change, AddFlags)
            else change
            for change in fix.changes
        ]
        return dataclasses.replace(fix, changes=tuple(changes), summary=self._scrub(fix.summary))

    def _scrub(self, text: str) -> str:
        """For text from a build, in which a secret may also be known by its shape."""
        return mask(self.hide(text))


def _is_likely_secret(name: str, value: str) -> bool:
    if not name and "=" in value:
        name, _, value = value.partition("=")
    return bool(SECRET_NAME.search(name)) or (bool(_RANDOM.fullmatch(value)) and not value.startswith("/"))
