"""Reproduces, shrinks and measures one hit, within an allowance of steps."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from uncheese.buttons import pad_of
from uncheese.oracles.base import Oracle
from uncheese.runs import GOAL, Move
from uncheese.search.evaluator import Trial
from uncheese.search.ledger import Account, Ledger
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.task import Task
from uncheese.triage.evidence import Evidence
from uncheese.triage.settings import SETTINGS
from uncheese.triage.shrink import (
    PATIENCE,
    Predicate,
    ShrinkPass,
    in_holds,
    is_long_in_steps,
    is_route,
    passes_for,
    shrink,
    tails,
)
from uncheese.triage.shrink_offers import after_relaunch, without_buttons, without_offers

Straighten = Callable[[Trial, Plan, Predicate, Callable[[], bool]], Task[bool | None]]


class Asked(NamedTuple):
    """What a study is after, which decides how much one hit may cost."""

    has_goal: bool
    has_a_limit: bool  # on its findings
    is_seeking: bool  # one known finding


class Simplifier:
    """Takes a hit from its first replay to its last measurement."""

    def __init__(self, space: ActionSpace, ledger: Ledger, asked: Asked) -> None:
        self._space, self._ledger, self._budget, self._asked = space, ledger, ledger.budget, asked
        self._shrunk: list[tuple[Plan, Plan]] = []  # each as it was, and as it became
        # A search that knows the states along a long route can shrink it more cheaply.
        self.retrace: Straighten | None = None
        self.cut_screens: Straighten | None = None
        self.straighten: Straighten | None = None

    def run(
        self,
        oracle: Oracle,
        evidence: Evidence,
        report: Callable[[], None],
        share: float = SETTINGS.shrinking_share,
    ) -> Task[bool]:
        """Reproduces, shrinks and measures a hit, and says whether it came back.

        It reports after each step, since the budget may end. `share` is the hit's own of what is
        left of that.
        """
        ledger, allowance, terms = self._ledger, math.inf, evidence.plan.terms
        is_asked_for = self._asked.has_a_limit or oracle.name == GOAL
        own = Account(self._budget)

        def works(plan: Plan) -> Task[Plan | None]:
            nonlocal allowance, terms
            if simpler := (yield from evidence.works(plan)):
                evidence.take_simpler(simpler)
                report()
                # It goes on for as long as that pays.
                if is_asked_for and 2 * simpler.terms <= terms:
                    allowance = max(allowance, own.cost + self._allowance(oracle, simpler, share))
                    terms = simpler.terms
            return simpler

        def shrunk(*passes: ShrinkPass) -> Task[Plan]:
            def may_go_on() -> bool:
                return own.cost < allowance and evidence.may_shrink()

            task = shrink(evidence.plan, passes, works, may_go_on, PATIENCE)
            return ledger["shrinking"].charged(own.charged(task))

        def searched(search: Straighten | None, part: float = 1) -> Task[bool | None]:
            if search and is_route(evidence.plan) and not oracle.is_slow and evidence.may_shrink():
                hit, plan = evidence.first_hit, evidence.plan
                task = search(hit, plan, works, lambda: own.cost < part * allowance)
                return (yield from ledger["straightening"].charged(own.charged(task)))
            return None

        report()
        is_reproduced = yield from ledger["proving"].charged(evidence.reproduce())
        report()
        if not is_reproduced:
            return False
        first, space = evidence.plan, self._space
        allowance = self._allowance(oracle, first, share)
        yield from shrunk(self._from_earlier, after_relaunch)
        if oracle.is_local:
            yield from searched(self.retrace, SETTINGS.retracing_share)
        if space.takes_offers:  # in such a game, the first listed action waits
            yield from searched(self.cut_screens)
            yield from shrunk(partial(without_offers, Move(space.names[0])))
        yield from shrunk(partial(without_buttons, pad_of(tuple(space.names))))
        is_straight = False
        if is_route(evidence.plan) and self.straighten and not oracle.is_slow:
            yield from shrunk(tails)
            is_straight = bool((yield from searched(self.straighten)))
            is_straight = is_straight and is_long_in_steps(evidence.plan)
        yield from shrunk(
            *passes_for(evidence.plan, space, evidence.first_hit, cuts=not is_straight)
        )
        self._shrunk.append((first, evidence.plan))
        if held := in_holds(space, evidence.plan):
            yield from works(held[0])
        yield from ledger["proving"].charged(evidence.measure())
        report()
        return evidence.finding() is not None

    def _from_earlier(self, plan: Plan) -> list[Plan]:
        """Begins with what an earlier hit of the same run has shrunk to."""
        return [
            plan.with_moves(shrunk.moves, plan.moves[len(was.moves) :])
            for was, shrunk in reversed(self._shrunk)
            if shrunk.terms < was.terms and was == plan.with_moves(plan.moves[: len(was.moves)])
        ]

    def _allowance(self, oracle: Oracle, plan: Plan, share: float) -> float:
        """Lets a hit's shrinking cost half as much as the study has so far, or some of its runs.

        A scan is after all that is wrong, so there one finding takes only a share of what is left.
        A hunt that will spend its whole budget anyway gives its goal at least that share.
        """
        budget, asked = self._budget, self._asked
        runs = SETTINGS.shrinking_runs * self._space.inputs(plan).steps
        steps = max(SETTINGS.shrinking_steps, runs, budget.steps / 2)
        own = share * budget.runs_left_of(1)
        is_asked_for = asked.has_a_limit or asked.is_seeking
        if oracle.name != GOAL if asked.has_goal else not is_asked_for:
            return min(steps, own)
        return steps if is_asked_for else max(steps, own)
