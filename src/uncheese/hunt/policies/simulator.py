"""Plays policies on a model of the game that is made of logged turns. It costs no step.

A move does what it did in one of the most alike states in which it was played (Ormoneit and Sen,
"Kernel-based reinforcement learning", 2002). The model only suggests policies: each is then raced.
"""

from collections.abc import Sequence

import numpy as np
import scipy  # which loads each slow part on first use

from uncheese.hunt.context import HuntContext
from uncheese.hunt.fields import Rows
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import Indexes, coarse
from uncheese.hunt.policies.mutators import RULE_MUTATORS, Material
from uncheese.hunt.race import plainness
from uncheese.hunt.settings import SETTINGS
from uncheese.runs import Ending, Policy
from uncheese.search.plans import Plan


class Simulator:
    """Each turn is a state of the model, and one more state is the end of a run."""

    def __init__(self, context: HuntContext, lessons: Lessons, nearness: Nearness) -> None:
        self._context, self._turns = context, lessons.turns
        self._places = {move: place for place, move in enumerate(lessons.moves)}
        traces, over = lessons.traces, len(lessons.turns)
        ends = np.cumsum([trace.reached for trace in traces]) - 1
        self._successors = np.minimum(np.arange(over + 1) + 1, over)
        self._successors[ends] = over
        self._wins = np.zeros(over + 1, np.float32)
        self._wins[ends] = [trace.success for trace in traces]

        gains = [nearness.gains(trace, unknown=1) for trace in traces]  # else it gains by going on
        most = max(float(np.cumsum(each).max()) for each in gains)
        self._gains = np.concatenate([*gains, [0]], dtype=np.float32) / max(most, 1e-9)

        played = lessons.played.copy()
        played[ends[[trace.outcome.ending is Ending.TRUNCATED for trace in traces]]] = -1
        states = self._turns.states.now[:, lessons.telling_columns(SETTINGS.simulated_fields)]
        self._alike = _alike(np.nan_to_num(states), played, len(lessons.moves))

        # All policies meet the same luck, so that a small gain shows.
        rng = np.random.default_rng(context.rng.getrandbits(32))
        firsts = [end + 1 - t.reached for end, t in zip(ends, traces, strict=True) if t.policy_plan]
        self._starts = rng.choice(firsts or [0], SETTINGS.simulated_runs)
        horizon = min(context.action_space.length, SETTINGS.simulated_turns)
        self._luck = rng.integers(SETTINGS.alike_turns, size=(horizon, SETTINGS.simulated_runs))

    def scores(self, policies: Sequence[Policy]) -> list[float]:
        """Returns for each policy how near its runs come, plus how often they win."""
        size, moves, alike = self._alike.shape
        firsts = (np.arange(size) * moves + np.array(list(map(self._choices, policies)))) * alike
        rows = np.arange(len(policies))[:, None] * size
        states = np.tile(self._starts, (len(policies), 1))
        gain, best, won = np.zeros((3, *states.shape), np.float32)
        for luck in self._luck:
            turns = self._alike.take(firsts.take(rows + states) + luck)
            gain += self._gains.take(turns)
            won += self._wins.take(turns)
            np.maximum(best, gain, out=best)
            states = self._successors.take(turns)
        return list((best + won).mean(axis=1).tolist())

    def _choices(self, policy: Policy) -> Indexes:
        """Returns each state's move. The one after the last stands for any that is not known."""
        unknown = len(self._places)
        moves = [self._places.get(coarse(self._context, rule.move), unknown) for rule in policy]
        return np.append(np.array([*moves, unknown])[self._turns.firing(policy)], unknown)


def climb(simulator: Simulator, material: Material, starts: list[Plan]) -> Plan:
    """Takes the best of some policies, and changes it for as long as that helps in the model."""
    plans, idle = [plan.with_moves() for plan in starts], 0
    mutators, weights = list(RULE_MUTATORS), list(RULE_MUTATORS.values())
    for _ in range(SETTINGS.longest_climb):
        scores = np.multiply(simulator.scores([p.policy for p in plans]), [*map(plainness, plans)])
        best = plans[scores.argmax()]
        idle = idle + 1 if best is plans[0] else 0
        if idle > SETTINGS.climb_patience:
            break
        drawn = material.rng.choices(mutators, weights, k=SETTINGS.climb_width)
        changed = (mutator(material, best) for mutator in drawn)
        plans = [best, *(each for each in changed if 0 < len(each.policy) <= SETTINGS.most_rules)]
    return best


def _alike(states: Rows, played: Indexes, moves: int) -> Indexes:
    """Returns for each state and move the turns with that move whose states are the nearest."""
    states = (states - states.mean(axis=0)) / (states.std(axis=0) + 1e-9)
    alike = np.full((len(states) + 1, moves + 1, SETTINGS.alike_turns), len(states))
    for move in range(moves):
        if len(own := np.flatnonzero(played == move)) and states.size:
            ranks = [1 + rank % len(own) for rank in range(SETTINGS.alike_turns)]
            alike[:-1, move] = own[scipy.spatial.KDTree(states[own]).query(states, ranks)[1]]
    return alike
