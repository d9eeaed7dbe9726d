"""Races the loops that runs suggest, and changes those that lead."""

from collections import deque

import numpy as np

from uncheese.cells import HINT
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.loops.cycles import Cycles, repeats_in
from uncheese.hunt.loops.loop import Loop, gain_of, one_round
from uncheese.hunt.loops.trades import Trades
from uncheese.hunt.model import GameModel
from uncheese.hunt.mutators import MutationSite, delete, insert, nudged, shift, substitute
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.race import Entrant, Race
from uncheese.hunt.settings import SETTINGS
from uncheese.hunt.walk import Leg
from uncheese.results import Gain
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.triage.shrink import cuts_for, shrink


class LoopSearch:
    """Takes loops from cycles, from trades and from the best near miss."""

    def __init__(self, context: HuntContext, model: GameModel, nearness: Nearness) -> None:
        self._context, self._model, self._nearness = context, model, nearness
        self.race: Race[Loop] = Race(context, model, nearness)
        self._cycles, self._trades = Cycles(), Trades(context.fields)
        self._queue: deque[Loop] = deque(maxlen=SETTINGS.most_waiting_cycles)
        self._miss: tuple[float, Plan, int] | None = None  # its distance, its plan and its seed
        self._shrunk_distance = np.inf
        self._shrunk_at = self._traded_at = self._known_trades = 0
        self._gains: dict[frozenset[str | None], tuple[float, Gain]] = {}

    @property
    def gains(self) -> list[Gain]:
        """The loops that gained the most, but for those that only add moves to another."""
        gains = self._gains
        least = [gains[key] for key in gains if not any(other < key for other in gains)]
        return [gain for _, gain in sorted(least, key=lambda each: -each[0])[: SETTINGS.leads]]

    def see(self, leg: Leg, *, is_studied: bool) -> None:
        """Takes any run of the hunt."""
        trace, archive = leg.trace, self._model.archive
        if not archive or leg.base.depth + trace.reached > SETTINGS.longest_lead_in:
            return
        if not (is_studied or trace.success or trace.hints):
            return
        distances = self._nearness.distances(trace)
        if distances is not None and (lowest := np.fmin.reduce(distances)) < self._best_distance():
            moves = leg.base.moves() + trace.plan.moves[: int(np.nanargmin(distances))]
            self._miss, is_studied = (lowest, trace.plan.with_moves(moves), trace.seed), True
        if is_studied or trace.success:
            fitted = archive.fitted
            columns = [
                c for c in fitted.columns if fitted.fields[c] != HINT and c < trace.table.shape[1]
            ]
            self._cycles.learn(trace, columns, distances, leg.base.moves, self._context.rng)
            self._trades.learn(trace, fitted, is_from_reset=not leg.base.depth)

    def next_task(self) -> Task[object] | None:
        """Returns None if it has no loop worth a run."""
        race, rng = self.race, self._context.rng
        if task := race.next_test() or self._shrinking_if_due():
            return task
        self._trade_if_due()
        for _ in range(SETTINGS.draws_a_policy):
            parent, loop = None, self._queue.popleft() if self._queue else None
            if loop is None and race.entrants and self._may_mutate():
                parent = race.draw_parent()
                loop = self._mutated(parent.form)
            loop = loop or self._cycles.pop()
            plan = loop and loop.body and loop.plan(self._length(loop))
            if (
                loop
                and plan
                and len(plan.moves) > len(loop.start.moves)
                and plan.digest not in race.tried
            ):
                loss = rng.choice(parent.losses) if parent and parent.losses else None
                return self._race(Entrant(loop, plan), parent, loss)
        return None

    def _may_mutate(self) -> bool:
        return self._context.rng.random() < SETTINGS.loop_mutation_odds / (
            1 + self.race.idle / SETTINGS.stale_loop_runs
        )

    def _length(self, loop: Loop) -> int:
        context = self._context
        most = len(loop.start.moves) + max(
            context.horizon, SETTINGS.longest_lead_in * (not context.seeks_bug)
        )
        return min(context.action_space.length, most)

    def _race(
        self, entrant: Entrant[Loop], parent: Entrant[Loop] | None, loss: Trace | None
    ) -> Task[None]:
        """Races a loop, and plays on until it is sure of any gain."""
        yield from self.race.enter(entrant, parent, loss)
        actions = frozenset(move.action for move in entrant.form.body)
        if entrant.candidate or self._gains.get(actions, (-1,))[0] >= entrant.mean:
            return
        while (archive := self._model.archive) and (
            gain := gain_of(entrant.form, entrant.traces, archive.fitted)
        ):
            if gain.runs >= SETTINGS.gainful_runs:
                self._gains[actions] = entrant.mean, gain
                return
            yield from self.race.test(entrant)

    def _mutated(self, loop: Loop) -> Loop:
        context, rng, (start, body) = self._context, self._context.rng, loop
        kind = rng.random()
        if kind < 0.15:  # begins it elsewhere
            turn = rng.randrange(len(body))
            lead_in = rng.choice(
                ((), start.moves[:-1], start.moves[1:], (*start.moves, rng.choice(body)))
            )
            return Loop(start.with_moves(lead_in), body[turn:] + body[:turn])
        whole = start.with_moves(body)
        if kind < 0.4 and context.action_space.variables(whole):
            whole = nudged(context, whole, len(body))
        else:
            site = MutationSite(
                context, self._model, None, [whole], whole, rng.randrange(len(body))
            )
            whole = rng.choice((delete, delete, insert, substitute, shift))(site)
        return Loop(whole.with_moves(start.moves), one_round(whole.moves))

    def _trade_if_due(self) -> None:
        """Asks for a trade when more moves are known, or those known have been seen much more."""
        context, steps = self._context, self._context.budget.steps
        growth = SETTINGS.trade_growth[len(self._trades) > self._known_trades]
        if steps > growth * self._traded_at:
            self._traded_at, self._known_trades = steps, len(self._trades)
            most = min(context.action_space.length, SETTINGS.longest_trade)
            if body := self._trades.best_round(most, context.rng):
                values = (
                    self._miss[1].values
                    if self._miss
                    else context.action_space.random_values(context.rng)
                )
                self._queue.appendleft(Loop(Plan(values, ()), body))

    def _best_distance(self) -> float:
        return self._miss[0] if self._miss else np.inf

    def _shrinking_if_due(self) -> Task[None] | None:
        """Shrinks a new best near miss, if that takes only a small share of the steps so far."""
        if self._miss is None or self._best_distance() >= self._shrunk_distance:
            return None
        distance, plan, seed = self._miss
        steps, moves = self._context.budget.steps, len(plan.moves)
        if moves < SETTINGS.shortest_miss or moves**2 > SETTINGS.miss_share * (
            steps - self._shrunk_at
        ):
            return None
        self._shrunk_distance, self._shrunk_at = distance, steps
        return self._repeat_a_miss(plan, seed, distance)

    def _repeat_a_miss(self, plan: Plan, seed: int, distance: float) -> Task[None]:
        """Shrinks a near miss while it comes about as near on its seed, and queues its repeats."""
        context, tries = self._context, 2 * len(plan.moves)

        def works(option: Plan) -> Task[Plan | None]:
            nonlocal tries
            tries -= 1
            (trace,) = yield from context.play([option], [seed])
            distances = self._nearness.distances(trace)
            if distances is None or not (lowest := np.fmin.reduce(distances)) < distances[0]:
                return None
            is_as_near = distances[0] - lowest >= SETTINGS.kept_gain * (distances[0] - distance)
            moves = trace.plan.moves[: int(np.nanargmin(distances))]
            return option.with_moves(moves) if is_as_near else None

        plan = yield from shrink(plan, cuts_for(plan), works, lambda: tries > 0)
        self._queue.extend(repeats_in(plan))
