"""The baseline: every action at random, with each success then put to the test."""

from uncheese.explore.context import HuntContext, Trace
from uncheese.results import Results
from uncheese.search.task import Task


class RandomPlay:
    """Plays every action at random."""

    def __init__(self, context: HuntContext) -> None:
        self._context = context

    def results(self) -> Results:
        return Results()

    def next_task(self) -> Task[None]:
        context, space, rng = self._context, self._context.action_space, self._context.rng
        (trace,) = yield from context.play([space.random_plan(rng, space.blind_length)])
        if trace.success:
            context.offer(trace)

    def start_from(self, traces: list[Trace]) -> None:
        pass
