"""Learns from logged turns what each move does, and when it pays. It costs no step of the game."""

import math
from collections import Counter
from functools import cached_property
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.fields import Rows
from uncheese.hunt.nearness import Nearness
from uncheese.hunt.policies.families import LEAST_EDGE, MOST_EDGE, Families
from uncheese.hunt.policies.log import TurnLog, coarse
from uncheese.hunt.policies.splits import MOST_TESTS, Split, SplitWriter
from uncheese.runs import Ending, Move, Policy
from uncheese.stats.arrays import Singles

MOST_MOVES, MOST_PAIRS, MOST_CHANGES = 40, 200, 10  # that are studied, to keep a study quick
CLEAR_EDGE = 4  # in standard errors, which settles it
BEST_ADVICE = 5  # for each thing that is aimed at
SLIGHT = 0.3  # the weight of what says little, such as a field that only counts on


class Advice(NamedTuple):
    """A move that did better than others where a condition held, and the best where it did not."""

    condition: str
    move: Move
    otherwise: Move


class Control(NamedTuple):
    """A field that the player steers, with the moves that raise it and lower it the most."""

    column: int
    up: Move
    down: Move


class Lessons:
    """What one sample of the log shows."""

    def __init__(self, context: HuntContext, log: TurnLog, nearness: Nearness) -> None:
        self._rng = rng = context.rng
        self._context, self._nearness = context, nearness
        self.traces = traces = log.sample(rng)
        self.turns = turns = log.turns(traces)
        self.labels = dict(log.labels)  # the log's may grow beyond these turns' columns
        self.writer = SplitWriter(turns.states, self.labels, rng)
        plain = {move: coarse(context, move) for move in dict.fromkeys(turns.moves)}
        uses = Counter(map(plain.__getitem__, turns.moves)).most_common(MOST_MOVES)
        self.moves = [move for move, _ in uses]
        places = {move: place for place, move in enumerate(self.moves)}
        self.played = np.array([places.get(plain[move], -1) for move in turns.moves])
        self._played = (self.played[:, None] == np.arange(len(self.moves))).astype(np.float32)
        self._turns_of = list(map(np.flatnonzero, self._played.T))  # each move

        payoffs = np.concatenate([_payoffs(trace, nearness) for trace in traces])
        gains, payoffs = payoffs[:, :1].clip(0), _tamed(payoffs)
        self._payoffs, self._aims = payoffs, np.hstack([gains, gains, payoffs])
        upsides = np.sqrt(gains[:, 0] @ self._played / self._played.sum(axis=0))
        self._upsides = {
            move.action: (upside + 1e-9) / (upsides.max() + 1e-9)
            for upside, move in sorted(
                zip(upsides.tolist(), self.moves, strict=True), key=itemgetter(0)
            )
        }
        changes = np.nan_to_num(turns.after - turns.states.now)
        everywhere = np.ones((len(turns), 1), np.float32)
        self._merits = self._edges(everywhere, payoffs)[0][0].max(axis=1)
        self._pushes = _pushes(turns.states.now, self._played, _tamed(changes))
        self._controls = {
            c: self._control_weight(c) for c in self.writer.columns if not log.labels[c].texts
        }
        self._spreads = np.nan_to_num(turns.states.now).std(axis=0)
        self.counters = {c for c in self.writer.columns if _only_counts(changes[:, c])}
        interests = {
            c: _variety(turns.states.now[:, c]) * (SLIGHT if c in self.counters else 1)
            for c in self.writer.columns
        }
        self._relevance = {
            c: each / (sum(interests.values()) + 1e-9) for c, each in interests.items()
        }
        self._advice: dict[Advice, float] = {}
        self._advise(payoffs, np.sign(changes))
        self._enablers = self._find_enablers(traces, changes)

    @cached_property
    def families(self) -> Families:
        # A number is what it is however a run ends.
        payoffs = self._payoffs[:, :2] if self._context.scenario.goal.number else self._payoffs
        return Families(self._context, self.turns, self.labels, payoffs)

    def some_move(self) -> Move:
        """Draws a move, and mostly one that has paid."""
        return self._rng.choices(self.moves, (1 + self._merits.clip(0, MOST_EDGE) ** 2).tolist())[0]

    def some_move_where(self, condition: str | None) -> Move:
        """Draws a move that has paid where a condition held."""
        rng, mask = self._rng, self.turns.states.holds(condition).astype(np.float32)
        aim = self._aims[:, [rng.randrange(self._aims.shape[1])]]
        edges = self._edges(mask[:, None], aim)[0][0, :, 0].tolist()
        return self.moves[int(np.argmax([edge + rng.gauss(0, 1) for edge in edges]))]

    def promises(self, policy: Policy) -> list[float]:
        """Says how much nearer each of a policy's moves can bring a run, from 0 to 1."""
        return [self._upsides.get(rule.action, 0.5) for rule in policy]

    def telling_move(self, script: Trace) -> Move:
        """Draws one of a script's moves, and mostly one that brought it nearer."""
        gains = self._nearness.gains(script).clip(0)
        weights = gains + (gains.mean() or 1) / 2
        return self._rng.choices(script.played.moves, weights.tolist())[0]

    def some_advice(self) -> Advice | None:
        advice = self._advice
        return self._rng.choices(list(advice), list(advice.values()))[0] if advice else None

    def some_enabler(self, move: Move) -> Move | None:
        """Draws a move without which this one does little, as a save is to a load."""
        weights = self._enablers.get(move.action)
        return self._rng.choices(self.moves, weights)[0] if weights else None

    def some_control(self) -> Control | None:
        if not any(self._controls.values()):
            return None
        (column,) = self._rng.choices(list(self._controls), list(self._controls.values()))
        noise = np.array([self._rng.gauss(0, 1) for _ in self.moves])
        pushes = self._pushes[:, column] * (1 + SLIGHT * noise)
        return Control(column, self.moves[pushes.argmax()], self.moves[pushes.argmin()])

    def some_column(self, among: list[int]) -> int:
        """Draws a field, and mostly one that is steered or that advice was about."""
        weights = [self._relevance.get(c, 0) + self._controls.get(c, 0) + 1e-3 for c in among]
        return self._rng.choices(among, weights)[0]

    def partner_of(self, column: int, among: list[int]) -> int | None:
        """Draws a field to compare one with, and mostly one that is like it in name and size."""
        many = self.writer.has_many_values
        others = [each for each in among if each != column and many(each)]
        if not others or not many(column):
            return None
        spreads, name = self._spreads + 1e-30, self.writer.name_of(column)
        weights = [
            (self._relevance.get(other, 0) + self._controls.get(other, 0) / 4 + 1e-3)
            / (1 + (math.log(spreads[other] / spreads[column]) / 1.5) ** 2)
            * (1 + CLEAR_EDGE * (name[-1] == self.writer.name_of(other)[-1] != "]"))
            for other in others
        ]
        return self._rng.choices(others, weights)[0]

    def _control_weight(self, column: int) -> float:
        return min(float(np.ptp(self._pushes[:, column])), 1) ** 2

    def _advise(self, payoffs: Singles, changes: Rows) -> None:
        """Finds the tests that best say when a move pays, or when it changes a field."""
        tests, states, rng = self._tests(), self.turns.states, self._rng
        if not tests or len(self.moves) < 2:
            return
        changing = rng.sample(self.writer.columns, len(self.writer.columns))
        changing.sort(key=lambda column: -self._controls.get(column, 0))
        changes = changes[:, changing[:MOST_CHANGES]]
        holds = np.array([states.holds(test.high) for test in tests], np.float32).T
        (high, high_error), (low, low_error) = (
            self._edges(mask, np.hstack([payoffs, changes, -changes]))
            for mask in (holds, 1 - holds)
        )
        contrast = (high * high_error - low * low_error) / np.hypot(high_error, low_error)
        for side, own, other, sign in ((1, high, low, 1), (0, low, high, -1)):
            scores = np.minimum(own, sign * contrast)
            for target in range(scores.shape[2]):
                weight = 1 if target < payoffs.shape[1] else SLIGHT
                best = np.argsort(-scores[:, :, target], axis=None)[:BEST_ADVICE]
                for rank, (test, move) in enumerate(
                    zip(*np.divmod(best, len(self.moves)), strict=True)
                ):
                    score = float(scores[test, move, target]) - LEAST_EDGE
                    if score > 0:
                        otherwise = self.moves[other[test, :, target].argmax()]
                        advice = Advice(tests[test][side], self.moves[move], otherwise)
                        gain = weight * min(score / CLEAR_EDGE, 1) / (1 + rank)
                        self._advice[advice] = self._advice.get(advice, 0) + gain
                        if (column := tests[test].column) is not None:
                            self._relevance[column] = min(self._relevance[column] + gain, 1)

    def _find_enablers(self, traces: list[Trace], changes: Rows) -> dict[str | None, list[float]]:
        """Weighs how much more often each move has an effect, once each other has been played."""
        runs = np.split(self._played, np.cumsum([trace.reached for trace in traces[:-1]]))
        was_played = np.vstack([np.cumsum(run, axis=0) > run for run in runs])
        steered = [column for column, weight in self._controls.items() if weight]
        has_effect = np.count_nonzero(changes[:, steered], axis=1) > 0
        enablers = {}
        for move, is_own in zip(self.moves, self._played.T > 0, strict=True):
            earlier, effects = was_played[is_own], has_effect[is_own, None]
            after, without = (
                ((mask & effects).sum(axis=0) + 0.5) / (mask.sum(axis=0) + 1)
                for mask in (earlier, ~earlier)
            )
            weights = np.maximum(after / without - CLEAR_EDGE, 0) ** 2
            weights[self.moves.index(move)] = 0
            if weights.any():
                enablers[move.action] = weights.tolist()
        return enablers

    def _tests(self) -> list[Split]:
        writer = self.writer
        tests = [test for column in writer.columns for test in writer.all_on(column)]
        tests += [writer.on_last(move.action or "") for move in self.moves]
        for _ in range(min(len(writer.numeric) ** 2, MOST_PAIRS)):
            column = self.some_column(writer.numeric)
            if (other := self.partner_of(column, writer.numeric)) is not None:
                tests.append(writer.on_pair(column, other))
        tests = list(dict.fromkeys(tests))
        return self._rng.sample(tests, min(len(tests), MOST_TESTS))

    def _edges(self, masks: Singles, targets: Singles) -> tuple[Singles, Singles]:
        """Says how much higher a target is after a move than after others, where a mask holds.

        Returns that in standard errors, and those errors, each by mask, move and target.
        """
        targets = (targets - targets.mean(axis=0)) / (targets.std(axis=0) + 1e-9)
        by_move = [masks[own].T @ targets[own] for own in self._turns_of]
        sums, counts = np.stack(by_move, axis=1), (masks.T @ self._played)[:, :, None]
        other_sums = sums.sum(axis=1, keepdims=True) - sums
        others = counts.sum(axis=1, keepdims=True) - counts
        errors = np.sqrt(1 / (counts + 1e-6) + 1 / (others + 1e-6))
        gaps = sums / np.maximum(counts, 1) - other_sums / np.maximum(others, 1)
        return gaps / errors, errors


def _payoffs(trace: Trace, nearness: Nearness) -> Singles:
    """Returns for each turn how much nearer it came, then and soon after, and how the run ended."""
    progress, ending = nearness.gains(trace), trace.outcome.ending
    ends = np.zeros(trace.reached, np.float32)
    ends[-1] = trace.success - (ending in (Ending.FAILED, Ending.TERMINATED))
    payoffs = [
        progress,
        _looking_ahead(progress, 0.8),
        _looking_ahead(ends, 0.5),
        _looking_ahead(ends, 0.9),
    ]
    return np.array(payoffs, np.float32).T


def _looking_ahead(values: Singles | Rows, discount: float) -> Singles:
    """Returns the discounted sum of what follows each value."""
    sums = accumulate(reversed(values.tolist()), lambda later, value: value + discount * later)
    return np.array(list(sums), np.float32)[::-1]


def _pushes(states: Rows, played: Singles, changes: Singles) -> Singles:
    """Returns how each move changes each field, beside what the state would have brought anyway.

    It is a ridge regression, in which whatever chance could explain is taken for zero.
    """
    states = np.nan_to_num(states).astype(np.float64)
    causes = np.hstack([played, (states - states.mean(axis=0)) / (states.std(axis=0) + 1e-9)])
    causes, effects = causes - causes.mean(axis=0), changes - changes.mean(axis=0)
    slopes = np.linalg.solve(causes.T @ causes + np.eye(causes.shape[1]), causes.T @ effects)
    errors = (effects - causes @ slopes).std(axis=0) / np.sqrt(played.sum(axis=0))[:, None]
    pushes = slopes[: played.shape[1]] - np.median(slopes[: played.shape[1]], axis=0)
    sizes = np.maximum(np.abs(pushes) - LEAST_EDGE * errors, 0)
    return np.asarray(np.copysign(sizes, pushes), np.float32)


def _variety(values: Rows) -> float:
    """Returns 1, or less for a field that hardly varies and so is unlikely to matter."""
    return min(float(np.mean(values != np.median(values))) / 0.1, 1)


def _only_counts(changes: Rows) -> bool:
    """Whether a field goes the same way on nearly every turn, as the time does."""
    return bool(max(np.mean(changes > 0), np.mean(changes < 0)) > 0.98)


def _tamed(changes: Singles | Rows) -> Singles:
    """Shrinks the largest changes, such as a wrap-around, so that they do not hide the rest."""
    usual = np.abs(changes).sum(axis=0) / np.maximum((changes != 0).sum(axis=0), 1)
    return np.asarray(np.tanh(changes / (usual + 1e-30) / 2), np.float32)
