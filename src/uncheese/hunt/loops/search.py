"""Races the loops that bring a hunt nearer to its goal, and changes those that lead."""

from functools import partial

import numpy as np

from uncheese.cells import TEXT
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Leg
from uncheese.explore.roles import LARGE_STATE
from uncheese.explore.variation import nudged
from uncheese.hunt.leads import MOST_LEADS
from uncheese.hunt.loops.aims import Aim
from uncheese.hunt.loops.arbitrage import Arbitrage
from uncheese.hunt.loops.loop import Loop, measured_gain, one_round
from uncheese.hunt.loops.stretches import Stretches
from uncheese.hunt.mutators import MutationSite, delete, insert, shift, substitute
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.race import FEW, RACED_RUNS, Entrant, Race
from uncheese.results import Gain
from uncheese.search.task import Task

LONGEST = 200  # moves of a lead-in, and the least that an exploit's loop is played for
ALIKE = 0.9  # the correlation of a field's changes with the distance's, for it to be a part of it


class LoopSearch:
    """Takes loops from stretches of runs, and from trades that add up."""

    name = "loops"

    def __init__(self, context: HuntContext, explorer: Explorer, nearness: Nearness) -> None:
        self._context, self._explorer, self._nearness = context, explorer, nearness
        self.race: Race[Loop] = Race(context, explorer, nearness)
        self._stretches, self._arbitrage = Stretches(context.rng), Arbitrage(context, explorer)
        self._trades = context.ledger.has("arbitrage")
        self._waiting: list[Loop] = []
        self._start: Rows | None = None
        self._gains: dict[frozenset[str | None], tuple[float, Gain]] = {}

    @property
    def gains(self) -> list[Gain]:
        """The loops that gained the most, but for those that only add moves to another."""
        gains = self._gains
        least = [gains[key] for key in gains if not any(other < key for other in gains)]
        return [gain for _, gain in sorted(least, key=lambda each: -each[0])[:MOST_LEADS]]

    def see(self, leg: Leg) -> None:
        trace = leg.trace
        self._start = trace.table[0] if trace.table.size and not leg.base.depth else self._start
        is_short = 1 < trace.reached <= LONGEST - leg.base.depth
        if is_short and self._numbers() and (trace.success or self._stretches.wants_more()):
            rows = self._context.fields.widened(trace.table)
            aim = self._aim_in(self._context.rng.choice(self._numbers()), [], rows)
            self._stretches.see(leg, aim, self._explorer.archive.roles.steered)

    def next_task(self) -> Task[None] | None:
        """Returns None if it has no loop worth a run."""
        race, rng = self.race, self._context.rng
        if task := race.next_test():
            return task
        if self._trades and self._arbitrage.is_due and self._numbers():
            self._wait_with(self._traded())
        for _ in range(2 * FEW):
            parent = None
            if (
                not self._waiting
                and race.entrants
                and rng.random() * (2 + race.idle / RACED_RUNS) < 1
            ):
                parent = race.draw_parent()
                self._waiting.append(self._mutated(parent.form))
            if not self._waiting:
                self._wait_with(self._stretches.pop())
            if self._waiting and (loop := self._waiting.pop()).body:
                plan = loop.plan(self._length(loop))
                if len(plan.moves) > len(loop.start.moves) and plan.digest not in race.tried:
                    loss = rng.choice(parent.losses) if parent and parent.losses else None
                    return self._race(Entrant(loop, plan), parent, loss)
        return None

    def _wait_with(self, found: tuple[Loop, int] | None) -> None:
        """Queues a loop with its lead-in and without, since it may need none."""
        if found:
            self._waiting += [found[0], found[0]._replace(start=found[0].start.with_moves())]

    def _numbers(self) -> list[int]:
        """Returns the steered numbers. A state with many never comes back to where it was."""
        roles = self._explorer.archive.roles
        names = (
            roles.fields if len(roles.steered) <= LARGE_STATE and self._start is not None else ()
        )
        return [c for c in roles.steered if names and not names[c].endswith(TEXT)]

    def _traded(self) -> tuple[Loop, int] | None:
        """Takes every number for a stock, but for the place and what only shows the distance."""
        context, numbers = self._context, self._numbers()
        rows = self._explorer.archive.rows_of(self._explorer.archive.elites[:LONGEST])
        aim = self._aim_in(gained := context.rng.choice(numbers), [], rows)
        gains, values = aim.stocks[:, 0] - aim.stocks[:, 0].mean(), rows - rows.mean(axis=0)
        likeness = gains @ values / (np.linalg.norm(values, axis=0) * np.linalg.norm(gains) + 1e-30)
        place = context.fields.columns_of(context.position.axes)
        stocks = [c for c in numbers if likeness[c] > -ALIKE and c not in place]
        return self._arbitrage.propose(partial(self._aim_in, gained, stocks))

    def _aim_in(self, gained: int, stocks: list[int], rows: Rows) -> Aim:
        """Aims at a shorter distance from the goal, or with none, at more of one field."""
        assert self._start is not None
        fields, read = self._context.fields, self._explorer.archive.roles.read
        distances = self._nearness.distances_in(rows, fields.widened(self._start))
        gains = rows[:, gained] if distances is None else -distances
        kept = rows[:, stocks] - np.minimum(fields.low[stocks], 0)
        columns = [*stocks, *([gained] if distances is None else read)]
        worths = np.eye(1 + len(stocks))[0]
        return Aim(np.column_stack([gains, kept]), worths, rows[:, :0], columns)

    def _length(self, loop: Loop) -> int:
        context = self._context
        most = len(loop.start.moves) + max(context.horizon, LONGEST * (not context.seeks_bug))
        return min(context.action_space.length, most)

    def _race(
        self, entrant: Entrant[Loop], parent: Entrant[Loop] | None, loss: Trace | None
    ) -> Task[None]:
        """Races a loop, and plays on until it is sure of any gain."""
        yield from self.race.enter(entrant, parent, loss)
        actions = frozenset(move.action for move in entrant.form.body)
        if entrant.candidate or self._gains.get(actions, (-1,))[0] >= entrant.mean:
            return
        while gain := measured_gain(entrant.form, entrant.traces, self._explorer.archive.roles):
            if gain.runs >= FEW:
                self._gains[actions] = entrant.mean, gain
                return
            yield from self.race.test(entrant)

    def _mutated(self, loop: Loop) -> Loop:
        context, rng, (start, body) = self._context, self._context.rng, loop
        whole = start.with_moves(body)
        mutator = rng.choice((delete, delete, insert, substitute, shift, None))
        if context.action_space.variables(whole) and not rng.randrange(FEW):
            whole = nudged(context, whole, len(body))
        elif mutator:
            place = rng.randrange(len(body))
            whole = mutator(MutationSite(context, self._explorer, None, [whole], whole, place))
        else:  # begins it elsewhere
            turn, moves = rng.randrange(len(body)), start.moves
            lead_in = rng.choice(((), moves[:-1], moves[1:], (*moves, rng.choice(body))))
            return Loop(start.with_moves(lead_in), body[turn:] + body[:turn])
        return Loop(whole.with_moves(start.moves), one_round(whole.moves))
