"""Makes a lucky script reliable, which is Go-Explore's second phase, and a near miss a win.

A child's first run is on a seed that its parent lost. Where a seed repeats, that spares the many
runs that it would take to tell a harmless change from a helpful one.
"""

import math
from collections import Counter, deque

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.legs import Leg
from uncheese.explore.variation import few, rollout
from uncheese.hunt.mutators import MOVE_MUTATORS, VALUE_MUTATORS, MutationSite, Mutator
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.race import FEW, MOST_ENTRANTS, Entrant, Race
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.candidates import Candidate


class SequenceSearch:
    """Races the explorer's wins and its nearest misses, and changes those that lead."""

    name = "sequences"

    def __init__(self, context: HuntContext, explorer: Explorer, nearness: Nearness) -> None:
        self._context, self._explorer, self._nearness = context, explorer, nearness
        self.race: Race[Plan] = Race(context, explorer, nearness)
        self.nearest: deque[Trace] = deque(maxlen=2 * FEW)  # the latest runs that set a record
        self._records: dict[object, float] = {}  # by setup
        self._wins: deque[Trace] = deque(maxlen=MOST_ENTRANTS)
        self._misses: deque[Trace] = deque(maxlen=MOST_ENTRANTS)
        self._tries, self._gains = Counter[Mutator](), Counter[Mutator]()

    @property
    def has_news(self) -> bool:
        """Whether a win waits that has had no test."""
        return bool(self._wins)

    def see(self, leg: Leg) -> None:
        trace = leg.trace
        if leg.is_given or leg.base.depth or not trace.reached:
            return
        distance, setup = self._nearness.result(trace).distance, self.race.sort_of(trace.plan)
        if trace.success and not leg.used_snapshots:
            self.adopt(trace)
        elif not trace.success and distance < self._records.get(setup, math.inf):
            self._records[setup] = distance
            self._misses.append(trace)
            self.nearest.append(trace)

    def adopt(self, win: Trace) -> None:
        if self._context.triage.is_new(win):
            self._wins.append(win)
            self.nearest.append(win)

    def next_task(self) -> Task[None] | None:
        race, rng = self.race, self._context.rng
        if test := race.next_test():
            return test
        while (waiting := self._wins or self._misses) and (not race.entrants or rng.getrandbits(1)):
            trace = waiting.pop()
            entrant = Entrant(plan := self._padded(trace), plan)
            entrant.candidate = Candidate(plan, trace) if trace.success else None
            if plan.digest not in race.tried:
                return race.enter(entrant)
        return self._child_of(race.draw_parent()) if race.entrants else None

    def _padded(self, trace: Trace) -> Plan:
        """Goes on with a run's last move, since on another seed the goal may be further off."""
        moves = trace.plan.moves
        room = min(self._context.action_space.length - len(moves), 2 + len(moves) // 2)
        return trace.plan.with_moves(moves, moves[-1:] * room)

    def _child_of(self, parent: Entrant[Plan]) -> Task[None] | None:
        context, rng, race = self._context, self._context.rng, self.race
        own, space = parent.candidate, context.action_space
        loss = rng.choice(parent.losses) if parent.losses else None
        plan = own.trimmed if own else parent.plan
        mutators = MOVE_MUTATORS * bool(space.length) + VALUE_MUTATORS * bool(space.variables(plan))
        if not mutators or not loss:
            return race.test(parent) if own else None
        setup = race.sort_of(plan)
        relatives = [each.plan for each in race.entrants if race.sort_of(each.plan) == setup]
        # Thompson sampling, on how often each has made a child that did better.
        weights = [rng.betavariate(1 + self._gains[m], FEW + self._tries[m]) for m in mutators]
        for mutator in rng.choices(mutators, weights, k=2 * FEW):
            place = self._place(plan, own, loss)
            child = mutator(
                MutationSite(
                    context, self._explorer, own.win if own else None, relatives, plan, place
                )
            )
            # A change may put the goal a little further off.
            moves = child.moves + parent.plan.moves[len(plan.moves) :][:2] + rollout(context, 1)
            whole = child.with_moves(moves[: max(space.length, len(plan.moves))])
            if child != plan and whole.digest not in race.tried:
                return self._race(mutator, Entrant(whole, whole), parent, loss)
        return race.test(parent) if own else None

    def _race(
        self, mutator: Mutator, child: Entrant[Plan], parent: Entrant[Plan], loss: Trace
    ) -> Task[None]:
        yield from self.race.enter(child, parent, loss)
        (self._gains if child.mean > parent.mean else self._tries)[mutator] += 1

    def _place(self, plan: Plan, own: Candidate | None, loss: Trace) -> int:
        """Picks where to mutate: anywhere, or just before where the loss parted from a win."""
        context, rng, fields = self._context, self._context.rng, self._context.fields
        win = context.trace_of(own.win) if own else loss
        rows = min(len(win.table), len(loss.table))
        if win is loss or rows < 2 or rng.getrandbits(1):
            return rng.randrange(min(len(plan.moves), win.reached) or 1)
        columns = [
            c for c in self._explorer.archive.roles.steered if fields.high[c] > fields.low[c]
        ]
        gaps = np.abs(fields.widened(win.table[:rows]) - fields.widened(loss.table[:rows]))
        distance = (gaps[:, columns] / (fields.high - fields.low)[columns]).sum(axis=1)
        growth = np.maximum(np.diff(distance), 0) + 1e-9
        (place,) = rng.choices(range(rows - 1), (growth / (0.1 + distance[:-1]) ** 2).tolist())
        return max(place + 1 - few(context), 0)
