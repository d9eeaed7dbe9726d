"""What moves have been seen to do: transitions, rare effects and near misses."""

import heapq
import math
import random
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from uncheese.hunt.context import Trace
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Move
from uncheese.search.plans import Plan


class Transitions:
    """Counts where each move has led from each state. It helps only where states recur."""

    def __init__(self) -> None:
        self._counts: dict[int, dict[Move, dict[int, int]]] = {}
        self._allowance = SETTINGS.most_states_searched  # so that searching costs less than playing

    def learn(self, states: Sequence[int], moves: Sequence[Move]) -> None:
        if len(self._counts) > SETTINGS.most_states:
            self._counts.clear()
        self._allowance = min(self._allowance + len(moves) // 4, 10 * SETTINGS.most_states_searched)
        for state, move, after in zip(states, moves, states[1:], strict=False):
            counts = self._counts.setdefault(state, {}).setdefault(move, {})
            counts[after] = counts.get(after, 0) + 1

    def chance(self, state: int, move: Move, after: int) -> float:
        return _chance(self._counts.get(state, {}).get(move, {}), after)

    def surest_way(self, start: int, end: int, rng: random.Random) -> tuple[Move, ...] | None:
        """Finds a likely way between two states by Dijkstra's search.

        A little noise lets a second call give another way.
        """
        frontier: list[tuple[float, int, int]] = [(0.0, 0, start)]
        ways: list[tuple[Move, ...]] = [()]
        settled: set[int] = set()
        while frontier and len(settled) < SETTINGS.most_states_searched and self._allowance > 0:
            cost, way, state = heapq.heappop(frontier)
            if state == end:
                return ways[way]
            if state in settled:
                continue
            settled.add(state)
            self._allowance -= 1
            for move, counts in self._counts.get(state, {}).items():
                after = max(counts, key=counts.__getitem__)
                if after not in settled:
                    risk = SETTINGS.move_cost - math.log(_chance(counts, after))
                    heapq.heappush(
                        frontier, (cost + risk * rng.uniform(0.5, 1.5), len(ways), after)
                    )
                    ways.append((*ways[way], move))
        return None


def _chance(counts: dict[int, int], after: int) -> float:
    return (counts.get(after, 0) + SETTINGS.repeat_chance) / (sum(counts.values()) + 1)


class Effects:
    """Short runs of moves that were seen to change a field, the rare changes as often as any."""

    def __init__(self) -> None:
        self._causes: dict[tuple[int, bool], deque[tuple[Move, ...]]] = {}

    def learn(self, trace: Trace, columns: list[int], rng: random.Random) -> None:
        changes = np.diff(trace.table[:, columns], axis=0)
        rises_and_falls = np.hstack([changes > 0, changes < 0])
        seen = np.flatnonzero(rises_and_falls.any(axis=0)).tolist()
        for change in rng.sample(seen, min(len(seen), SETTINGS.effects_a_run)):
            end = rng.choice(np.flatnonzero(rises_and_falls[:, change]).tolist()) + 1
            key = (columns[change % len(columns)], change < len(columns))
            causes = self._causes.setdefault(key, deque(maxlen=SETTINGS.kept_causes))
            causes.append(trace.plan.moves[max(end - SETTINGS.effect_window, 0) : end])

    def draw(self, rng: random.Random) -> tuple[Move, ...]:
        """Returns moves that cause a change. It favours combinations, which chance seldom plays."""
        if not self._causes:
            return ()
        drawn = [self._shared_cause(rng) for _ in range(rng.randint(1, SETTINGS.effect_draws))]
        return max(drawn, key=lambda moves: len(set(moves)))

    def _shared_cause(self, rng: random.Random) -> tuple[Move, ...]:
        """Returns the last moves that two causes of one change share, and at least one."""
        causes = rng.choice(list(self._causes.values()))
        first, second = rng.sample(causes, 2) if len(causes) > 1 else (causes[0], causes[0])
        size = 1
        while size < min(len(first), len(second)) and first[-size - 1] == second[-size - 1]:
            size += 1
        return first[-size:]


@dataclass(eq=False)
class NearMiss:
    """A plan, and the lowest hint that it came to."""

    hint: float
    plan: Plan
    tries: int = 0


class NearMisses:
    """The runs that came nearest by the hint, which may be in a state that ended the game.

    They are kept apart by their setup's choices, since each may need a different way.
    """

    def __init__(self, choices: Sequence[str]) -> None:
        self._choices = choices
        self._best: dict[str, list[NearMiss]] = {}
        self._won: set[str] = set()  # setups that robustification has taken over

    def learn(self, trace: Trace) -> None:
        hint = min((each for each in trace.hints if not math.isnan(each)), default=math.inf)
        setup = repr([trace.plan.values[name] for name in self._choices])
        is_full = setup not in self._best and len(self._best) >= SETTINGS.most_setups
        if hint == math.inf or is_full or setup in self._won:
            return
        if trace.success:
            self._won.add(setup)
            self._best[setup] = []
            return
        best = self._best.setdefault(setup, [])
        if len(best) < SETTINGS.kept_misses or hint < best[-1].hint:
            plan = trace.plan.with_moves(trace.plan.moves[: trace.hints.index(hint)])
            if all(each.plan != plan for each in best):
                best.append(NearMiss(hint, plan))
                best.sort(key=lambda each: each.hint)
                del best[SETTINGS.kept_misses :]

    def draw(self, rng: random.Random) -> Plan | None:
        """Returns one of the best. Each is dropped after some tries, as it may have been lucky."""
        if not (kept := [best for best in self._best.values() if best]):
            return None
        best = rng.choice(kept)
        miss = best[int(len(best) * rng.random() ** 2)]
        miss.tries += 1
        if miss.tries >= SETTINGS.tries_a_miss:
            best.remove(miss)
        return miss.plan
