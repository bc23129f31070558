"""A finished command, as reports are given it. Nothing in it is secret."""

from dataclasses import dataclass

from bazelw.model.diagnosis import Diagnosis


@dataclass(frozen=True)
class Reported:
    diagnosis: Diagnosis
    was_applied: bool = False


@dataclass(frozen=True)
class AttemptRecord:
    argv: list[str]
    exit_code: int
    seconds: float
    diagnoses: list[Reported]


@dataclass(frozen=True)
class Record:
    exit_code: int
    attempts: list[AttemptRecord]
