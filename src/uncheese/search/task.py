"""The interface of a search, which asks for runs and is told their outcomes."""

from collections.abc import Generator
from typing import Protocol, TypeVar

from uncheese.results import Results
from uncheese.runs import Outcome, Run

T = TypeVar("T")

Task = Generator[list[Run], list[Outcome], T]
"""A piece of work that reads top to bottom: `outcomes = yield runs`, as often as it needs.

Tasks call each other with `yield from`. The budget can end while one waits, and it is then
never resumed, so it records what it learns as it goes.
"""


class Search(Protocol):
    """Hands out tasks, and says what it has found.

    It has no clock, file or process, and all its chance comes from its seed.

    So the same outcomes always lead to the same requests, which is how a study resumes. Between
    tasks it is pickled as a checkpoint, so a task should end within some thousands of runs.
    """

    def next_task(self) -> Task[None] | None:
        """Returns a task to start.

        Called whenever there is room for more runs, also while earlier tasks still wait.

        None means nothing to start now. With no task waiting, that ends the study.
        """

    def results(self) -> Results:
        """Returns what stands at this moment. Asking must not change what the search does next."""
