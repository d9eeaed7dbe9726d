"""Works out a gainful loop from the moves that have been seen, though no run has played it.

It is a search for arbitrage. An integer program picks moves that together lose nothing, gain
something and form a circuit, and they are then joined by moves that cost nothing.
"""

from collections import Counter
from collections.abc import Callable, Collection
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array

from uncheese.explore.bins import Bins
from uncheese.explore.context import HuntContext
from uncheese.explore.explorer import JUDGED_NUMBERS, Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.graph import Graph
from uncheese.hunt.loops.aims import Aim
from uncheese.hunt.loops.loop import Loop
from uncheese.muting import muted
from uncheese.runs import Move

# These keep one try to some hundredths of a second.
MOST_TRADES, MOST_NODES, MOST_TOURS = 500, 200, 10
UNITS = 1000  # in the largest change of a stock that has fractions
LONGEST_ROUND = 60  # trades, which is more than a player would repeat
GROWTH = 1.05  # of the steps between two tries


class Trade(NamedTuple):
    """A move between two nodes, with what it did to the stocks."""

    tail: int
    head: int
    move: Move
    change: tuple[float, ...]


class Arbitrage:
    """Each try looks at other fields of the state, since it is not known which a trade needs."""

    def __init__(self, context: HuntContext, explorer: Explorer) -> None:
        self._context, self._explorer = context, explorer
        self._tries: Counter[tuple[Move, tuple[float, ...]]] = Counter()
        self._tried_at = 0

    @property
    def is_due(self) -> bool:
        has_grown = self._context.budget.steps >= GROWTH * self._tried_at + LONGEST_ROUND
        return has_grown and bool(len(self._explorer.archive))

    def propose(
        self, aim_in: Callable[[Rows], Aim], banned: Collection[str | None] = ()
    ) -> tuple[Loop, int] | None:
        """Returns a loop, and the seed that its lead-in was played on."""
        context, self._tried_at = self._context, self._context.budget.steps
        seen = self._explorer.experience.transitions(JUDGED_NUMBERS)
        aim = aim_in(seen.rows)
        changes = aim.stocks[seen.after] - aim.stocks[seen.before]
        is_timeless = aim.is_timeless(seen.before, seen.after)
        if not (changes @ aim.worths > 0).any():
            return None
        walks = Graph(seen, self._some_bins(aim), is_timeless & ~changes.any(axis=1))
        tails, heads = walks.node_of[seen.before], walks.node_of[seen.after]
        parts = walks.components()
        edges = np.flatnonzero(is_timeless & (changes.any(axis=1) | (parts[tails] != parts[heads])))
        moves = (seen.moves[edge] for edge in edges)
        ends = tails[edges].tolist(), heads[edges].tolist()
        counts = Counter(map(Trade, *ends, moves, map(tuple, changes[edges].tolist())))
        # What has been tried in vain is left out ever more often.
        trades = [
            trade
            for trade, _ in counts.most_common(MOST_TRADES)
            if trade.move.action not in banned
            and context.rng.random() * (1 + self._tries[trade.move, trade.change] / 2) < 1
        ]
        circuit = self._circuit(trades, parts.tolist(), aim.worths)
        chosen = [each for each in circuit if any(each.change)]
        self._tries.update({(trade.move, trade.change) for trade in chosen})
        return self._with_start(aim_in, walks, chosen) if chosen else None

    def _some_bins(self, aim: Aim) -> Bins:
        """Draws the fields that tell nodes apart: the position, and some of the rest."""
        context, roles, rng = self._context, self._explorer.archive.roles, self._context.rng
        bins = [
            (c, width) for c, width in roles.cell if c in roles.steered and c not in aim.columns
        ]
        place = context.fields.columns_of([*context.position.axes, context.position.room or ""])
        odds = rng.choice((0, 1 / 2, 1))
        return tuple(each for each in bins if each[0] in place or rng.random() < odds)

    def _circuit(self, trades: list[Trade], parts: list[int], worths: Rows) -> list[Trade]:
        """Returns the fewest trades that gain, and leave each part as often as they enter it."""
        from scipy.optimize import Bounds, LinearConstraint, milp  # slow to import

        changes = np.array([trade.change for trade in trades])
        if not (changes > 0).any():
            return []
        # In whole units, or the solver meets rounding errors.
        is_whole = (changes % 1 == 0).all(axis=0)
        changes = np.rint(changes / np.where(is_whole, 1, np.abs(changes).max(axis=0) / UNITS))
        ends = [parts[node] for trade in trades for node in (trade.tail, trade.head)]
        rows, columns = np.unique(ends, return_inverse=True)[1], np.arange(len(ends)) // 2
        flows = coo_array((np.tile([-1.0, 1.0], len(trades)), (rows, columns)))
        with muted():  # the solver prints notes, whatever its options say
            answer = milp(
                [1 + self._context.rng.random() / 4 for _ in trades],
                integrality=np.ones(len(trades), int),
                bounds=Bounds(0, LONGEST_ROUND),
                constraints=[
                    LinearConstraint(changes.T, 0),
                    LinearConstraint((changes @ np.sign(worths))[None], 1),
                    LinearConstraint(flows, 0, 0),
                    LinearConstraint(np.ones((1, len(trades))), 0, LONGEST_ROUND),
                ],
                options={"node_limit": MOST_NODES},
            )
        counts = [] if answer.x is None else np.rint(answer.x).astype(int).tolist()
        return [trade for trade, count in zip(trades, counts, strict=False) for _ in range(count)]

    def _with_start(
        self, aim_in: Callable[[Rows], Aim], walks: Graph, trades: list[Trade]
    ) -> tuple[Loop, int] | None:
        """Finds the nearest state whose stocks allow a round, or else any."""
        archive, tours = self._explorer.archive, 0
        elites = sorted(archive.cells.elites.values(), key=lambda each: each.route.depth)
        near, far = elites[:MOST_NODES], elites[MOST_NODES:]
        elites = near + self._context.rng.sample(far, min(len(far), len(near)))
        rows = archive.rows_of(elites)
        stocks, nodes = aim_in(rows).stocks, walks.nodes_at(rows).tolist()
        for elite, stock, node in zip(elites, stocks, nodes, strict=True):
            if node >= 0 and _can_afford(trades, stock):
                if moves := _tour(walks, trades, node, stock):
                    return Loop(elite.plan, moves), elite.origin.seed
                if (tours := tours + 1) >= MOST_TOURS:
                    break
        return None


def _ready(trades: list[Trade], stock: Rows) -> list[Trade]:
    return [
        each for each in dict.fromkeys(trades) if ((stock + each.change >= 0) | (stock < 0)).all()
    ]


def _can_afford(trades: list[Trade], stock: Rows) -> bool:
    left = list(trades)
    while ready := _ready(left, stock):
        left.remove(ready[0])
        stock = stock + ready[0].change
    return not left


def _tour(walks: Graph, trades: list[Trade], start: int, stock: Rows) -> tuple[Move, ...] | None:
    """Makes the nearest trade that can be paid for, one after another, and walks back."""
    left, node, moves = list(trades), start, list[Move]()
    while left:
        ready = _ready(left, stock)
        if not (way := walks.way(node, [trade.tail for trade in ready])):
            return None
        trade = next(each for each in ready if each.tail == way[0])
        left.remove(trade)
        moves += (*way[1], trade.move)
        node, stock = trade.head, stock + trade.change
    back = walks.way(node, [start])
    return (*moves, *back[1]) if back else None
