"""Finds loops in runs: stretches that gained, and otherwise came back to where they began."""

import random
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from uncheese.explore.legs import Leg
from uncheese.explore.routes import HoldsRoutes, Route
from uncheese.hunt.loops.aims import Aim
from uncheese.hunt.loops.loop import Loop, one_round
from uncheese.runs import Move

SHORT_ROUND = 12  # moves; most loops are shorter, and looking for longer ones takes a while
MOST_WAITING = 60  # beyond which they would never get their turn


class _Stretch(NamedTuple):
    promise: float
    base: Route
    loop: Loop  # on from there
    seed: int
    trades: tuple[str | None, ...]  # its actions that changed a stock, each once


class Stretches(HoldsRoutes):
    """Keeps the stretches that changed the least else, and hands each out once."""

    def __init__(self, rng: random.Random) -> None:
        self._rng = rng
        self._waiting: dict[tuple[Move, ...], _Stretch] = {}
        self._handed_out: set[tuple[Move, ...]] = set()
        self._tries: Counter[tuple[str | None, ...]] = Counter()  # by a stretch's trades

    def held_routes(self) -> list[Route]:
        return [stretch.base for stretch in self._waiting.values()]

    def wants_more(self) -> bool:
        """Draws whether to look through another run, which it seldom does when many wait."""
        return self._rng.random() * len(self._waiting) < SHORT_ROUND

    def see(self, leg: Leg, aim: Aim, steered: Collection[int], longest: int = SHORT_ROUND) -> None:
        """Takes a run, with an aim that is measured on its rows."""
        trace, found = leg.trace, list[tuple[float, int, int]]()
        if not (np.diff(aim.stocks @ aim.worths) > 0).any():
            return
        columns = [c for c in steered if c not in aim.columns and c < trace.table.shape[1]]
        others = trace.table[:, columns]
        has_moved = others[1:] != others[:-1]
        moved = np.cumsum(np.vstack([others[:1] * 0, has_moved]), axis=0)
        for size in range(1, min(longest, trace.reached) + 1):
            starts = np.flatnonzero(aim.is_met(slice(-size), slice(size, None)))
            differs = others[starts + size] != others[starts]
            returned = ((moved[starts + size] > moved[starts]) & ~differs).sum(axis=1)
            promises = np.sqrt((1 + returned) / size) / (1 + differs.sum(axis=1)) ** 3
            found += (
                (promise * self._rng.random(), start, start + size)
                for promise, start in zip(promises.tolist(), starts.tolist(), strict=True)
            )
        moves, is_trade = trace.played.moves, np.count_nonzero(np.diff(aim.stocks, axis=0), axis=1)
        for promise, start, end in sorted(found)[-longest:]:
            if (body := one_round(moves[start:end])) not in self._handed_out:
                traded = (moves[at].action for at in range(start, end) if is_trade[at])
                loop = Loop(trace.plan.with_moves(moves[:start]), body)
                stretch = _Stretch(promise, leg.base, loop, trace.seed, (*dict.fromkeys(traded),))
                self._waiting.setdefault(body, stretch)
        best = sorted(self._waiting.values(), key=self._rank)[-MOST_WAITING:]
        self._waiting = {each.loop.body: each for each in best}

    def pop(self) -> tuple[Loop, int] | None:
        """Returns the most promising loop, and the seed on which it gained."""
        if not self._waiting:
            return None
        _, base, (start, body), seed, trades = max(self._waiting.values(), key=self._rank)
        del self._waiting[body]
        self._handed_out.add(body)
        self._tries[trades] += 1
        return Loop(start.with_moves(base.moves(), start.moves), body), seed

    def _rank(self, stretch: _Stretch) -> float:
        """Most stretches only take back what was paid before them, and those have few trades."""
        return stretch.promise / (1 + self._tries[stretch.trades]) ** 2
