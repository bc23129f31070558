"""Gathers the questions of many checks, so that one call of Bazel answers all those of a kind."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Any, TypeVar

_Context = TypeVar("_Context")
_Question = TypeVar("_Question", bound=Hashable)
_Answer = TypeVar("_Answer")


class Postponed(Exception):  # noqa: N818
    """The check is to be run again once the batch has been answered."""


class Batch:
    def __init__(self) -> None:
        self._is_gathering = False
        self._answers: dict[Callable[..., Any], dict[Any, Any]] = {}
        self._pending: dict[Callable[..., Any], tuple[Any, dict[Any, None]]] = {}

    @contextlib.contextmanager
    def gathering(self) -> Iterator[None]:
        """Inside, a question that has no answer yet raises Postponed. Outside, it is answered at once."""
        self._is_gathering = True
        try:
            yield
        finally:
            self._is_gathering = False

    def ask(
        self,
        answer_all: Callable[[_Context, list[_Question]], Mapping[_Question, _Answer]],
        context: _Context,
        questions: Iterable[_Question],
    ) -> list[_Answer | None]:
        """An answer is None if `answer_all` has none."""
        questions, known = list(questions), self._answers.setdefault(answer_all, {})
        if new := dict.fromkeys(question for question in questions if question not in known):
            self._pending.setdefault(answer_all, (context, {}))[1].update(new)
            if self._is_gathering:
                raise Postponed
            self.answer()
        return [known[question] for question in questions]

    def each(self, work: Callable[[_Question], _Answer], items: Iterable[_Question]) -> list[_Answer]:
        """Goes on past an item that is postponed, so that the questions of all share a call."""
        results, is_postponed = [], False
        for item in items:
            try:
                results.append(work(item))
            except Postponed:
                is_postponed = True
        if is_postponed:
            raise Postponed
        return results

    def has(self, answer_all: Callable[..., Any], question: Hashable) -> bool:
        return question in self._answers.get(answer_all, ())

    def answer(self) -> None:
        while self._pending:
            answer_all, (context, questions) = self._pending.popitem()
            # If it fails, they are not put again.
            self._answers[answer_all] |= questions
            self._answers[answer_all] |= answer_all(context, list(questions))
