"""What a command gives: a result, which holds data only, and the way to show it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from cdbsh.core.errors import CdbshError
from cdbsh.render.blocks import Block


class Result(Protocol):
    """A named tuple, whose fields are its JSON."""

    def show(self) -> Iterable[Block]: ...


Data = TypeVar("Data", bound=Result, covariant=True)


class Answer(NamedTuple, Generic[Data]):
    """A command returns a bare result unless it needs one of these, which `answer` makes."""

    result: Data
    show: Callable[[], Iterable[Block]]
    failure: CdbshError | None  # the result is shown, and then the command counts as failed


Shown = TypeVar("Shown", bound=Result)


def answer(result: Shown, *, failure: CdbshError | None = None, **options: Any) -> Answer[Shown]:
    """`options` go to the result's `show`. They change the screen, and never the JSON."""
    return Answer(result, partial(result.show, **options), failure)


def as_answer(given: Result) -> Answer[Result]:
    return given if isinstance(given, Answer) else answer(given)


class Notice(NamedTuple):
    """A result that is one sentence, or nothing."""

    message: str = ""

    def show(self) -> Iterable[Block]:
        return [self.message] if self.message else []


class Several(NamedTuple):
    """What a script gave, or a command for each page of a range."""

    results: list[Result]

    def show(self, answers: Iterable[Result] = ()) -> Iterator[Block]:
        for one in answers or self.results:
            yield from one.show()


def several(answers: Sequence[Answer[Result]], failure: CdbshError | None) -> Answer[Several]:
    return answer(Several([one.result for one in answers]), failure=failure, answers=answers)
