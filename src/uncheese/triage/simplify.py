"""Reproduces, shrinks and measures one hit, within an allowance of steps."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from uncheese.buttons import pad_of
from uncheese.oracles.base import Oracle
from uncheese.runs import GOAL, Move
from uncheese.search.evaluator import Trial
from uncheese.search.ledger import Ledger
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.task import Task
from uncheese.triage.evidence import Evidence
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink import (
    PATIENCE,
    Predicate,
    ShrinkPass,
    in_holds,
    is_route,
    passes_for,
    shrink,
    tails,
)
from uncheese.triage.shrink_offers import after_relaunch, without_buttons, without_offers

Straighten = Callable[[Trial, Plan, Predicate, Callable[[], bool]], Task[None]]


class Asked(NamedTuple):
    """What a study is after, which decides how much one hit may cost."""

    has_goal: bool
    has_a_limit: bool  # on its findings
    is_seeking: bool  # one known finding


class Simplifier:
    """Takes a hit from its first replay to its last measurement."""

    def __init__(self, space: ActionSpace, ledger: Ledger, asked: Asked) -> None:
        self._space, self._ledger, self._budget, self._asked = space, ledger, ledger.budget, asked
        # A search that knows the states along a long route can shrink it more cheaply.
        self.straighten: Straighten | None = None

    def run(self, oracle: Oracle, evidence: Evidence, report: Callable[[], None]) -> Task[bool]:
        """Reproduces, shrinks and measures a hit, and says whether it came back.

        It reports after each step, since the budget may end.
        """
        ledger, last_step, terms = self._ledger, math.inf, evidence.plan.terms
        is_asked_for = self._asked.has_a_limit or oracle.name == GOAL

        def works(plan: Plan) -> Task[Plan | None]:
            nonlocal last_step, terms
            if simpler := (yield from evidence.works(plan)):
                evidence.take_simpler(simpler)
                report()
                # It goes on for as long as that pays.
                if is_asked_for and 2 * simpler.terms <= terms:
                    last_step = max(last_step, self._last_step(oracle, simpler))
                    terms = simpler.terms
            return simpler

        def has_time() -> bool:
            return self._budget.steps < last_step

        def may_shrink() -> bool:
            return has_time() and evidence.may_shrink()

        def shrunk(*passes: ShrinkPass) -> Task[Plan]:
            task = shrink(evidence.plan, passes, works, may_shrink, PATIENCE)
            return ledger["shrinking"].charged(task)

        report()
        is_reproduced = yield from ledger["proving"].charged(evidence.reproduce())
        report()
        if not is_reproduced:
            return False
        last_step = self._last_step(oracle, evidence.plan)
        if self._space.takes_offers:  # in such a game, the first listed action waits
            yield from shrunk(after_relaunch, partial(without_offers, Move(self._space.names[0])))
        yield from shrunk(partial(without_buttons, pad_of(tuple(self._space.names))))
        if is_route(evidence.plan) and self.straighten and not oracle.is_slow:
            yield from shrunk(tails)
            if is_route(evidence.plan) and may_shrink():
                task = self.straighten(evidence.first_hit, evidence.plan, works, has_time)
                yield from ledger["straightening"].charged(task)
        yield from shrunk(*passes_for(evidence.plan, self._space, evidence.first_hit))
        if (held := in_holds(self._space, evidence.plan)) and not may_shrink():
            yield from works(held[0])
        yield from ledger["proving"].charged(evidence.measure())
        report()
        return evidence.finding() is not None

    def _last_step(self, oracle: Oracle, plan: Plan) -> float:
        """Lets a hit's shrinking cost half as much as the study has so far, or some of its runs.

        A scan is after all that is wrong, so there one finding takes only a share of what is left.
        A hunt that will spend its whole budget anyway gives its goal at least that share.
        """
        budget, asked = self._budget, self._asked
        runs = SETTINGS.shrinking_runs * self._space.inputs(plan).steps
        steps = max(SETTINGS.shrinking_steps, runs, budget.steps / 2)
        share = SETTINGS.shrinking_share * budget.runs_left_of(1)
        is_asked_for = asked.has_a_limit or asked.is_seeking
        if oracle.name != GOAL if asked.has_goal else not is_asked_for:
            return budget.steps + min(steps, share)
        return budget.steps + (steps if is_asked_for else max(steps, share))
