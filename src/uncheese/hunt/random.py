"""The baseline: every action at random, with each success then put to the test."""

from uncheese.hunt.context import HuntContext
from uncheese.hunt.plans import INDEXES, Plan
from uncheese.runs import Move
from uncheese.search.task import Task
from uncheese.triage.candidates import Trial
from uncheese.triage.confirm import Screening


class RandomPlay:
    """Plays every action at random."""

    shrinks = False

    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._screening = Screening(context)

    def next_task(self) -> Task[None]:
        return self._screening.next_task() or self._play()

    def start_from(self, trials: list[Trial]) -> None:
        pass

    def _play(self) -> Task[None]:
        context = self._context
        moves = tuple(
            Move(index=context.rng.randrange(INDEXES)) for _ in range(context.action_space.length)
        )
        (trial,) = yield from context.play(
            [Plan(context.action_space.random_values(context.rng), moves)]
        )
        if trial.success:
            self._screening.flag(trial.plan, trial)
