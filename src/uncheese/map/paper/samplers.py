"""The paper's samplers, which choose where to play next from what was learned so far."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from uncheese.map.boxes import Box, draw_inside, grown, inside_any, simplified
from uncheese.map.paper.c45 import c45
from uncheese.map.paper.learning import Among, Classifier, Conjunction, Examples, Learner
from uncheese.map.paper.slipper import slipper
from uncheese.map.space import Space
from uncheese.map.touching import TOUCHING_GAP
from uncheese.scenario.sections import LearnerName, PaperMap, SamplerName
from uncheese.stats.arrays import Floats, Indexes, Mask

LEARNERS: dict[LearnerName, Learner] = {"c45": c45, "slipper": slipper}


@dataclass(frozen=True)
class Iteration:
    """One turn of the loop: the runs so far, and what is learned from them when asked."""

    space: Space
    examples: Examples
    settings: PaperMap
    rng: np.random.Generator

    def learn(self, examples: Examples) -> Classifier:
        return LEARNERS[self.settings.learner](examples, self.rng)

    @cached_property
    def model(self) -> Classifier:
        return self.learn(self.examples)

    @cached_property
    def boxes(self) -> list[Box]:
        return [_as_box(self.space, rule) for rule in self.model.rules()]


def _as_box(space: Space, rule: Conjunction) -> Box:
    box = Box.everything(space)
    for condition in rule:
        if isinstance(condition, Among):
            box = box.choosing(condition.column, condition.codes)
        elif condition.above:
            column = space.columns[condition.column]
            hair = 1e-6 * (column.step or column.width)  # a box includes its ends
            box = box.narrowed(condition.column, low=condition.cut + hair)
        else:
            box = box.narrowed(condition.column, high=condition.cut)
    return simplified(space, box)


def boundary_refinement(iteration: Iteration, count: int) -> Floats:
    """Samples half along the regions' boundaries, and half where no rule applies.

    It is the paper's own sampler.
    """
    space, boxes, rng = iteration.space, iteration.boxes, iteration.rng
    # At least a step, or nothing could be played across a face.
    margins = [max(iteration.settings.margin * c.width, c.step or 0) for c in space.columns]
    wider = [grown(box, margins) for box in boxes]

    # A batch at a time and not the whole pool, because a point's features are dear to compute.
    near = uncovered = space.reference[:0]
    for _ in range(iteration.settings.pool):
        if len(near) < count // 2:
            drawn = draw_inside(space, wider, count, rng) if boxes else near
            near = np.vstack([near, drawn[_by_an_outer_face(space, boxes, margins, drawn)]])
        if len(uncovered) < count:
            drawn = space.draw(count, rng)
            uncovered = np.vstack([uncovered, drawn[~inside_any(boxes, drawn)]])
    in_order_of_need = np.vstack([near[: count // 2], uncovered, space.draw(count, rng)])
    return rng.permutation(in_order_of_need[:count])


def _by_an_outer_face(space: Space, boxes: list[Box], margins: list[float], table: Floats) -> Mask:
    """Marks the points near an outer face.

    A face is outer where no other rule lies right behind it. The walls of the space are none.
    """
    rows, behind = [np.empty(0, dtype=np.intp)], [table[:0]]
    for box in boxes:
        nearby = np.flatnonzero(grown(box, margins).contains(table))
        for index in box.bounded:
            column = space.columns[index]
            gap = column.step or TOUCHING_GAP * column.width
            for face, outwards in ((box.low[index], -gap), (box.high[index], gap)):
                if math.isinf(face):
                    continue
                distance = np.abs(table[nearby, index] - (face + outwards / 2))
                close = nearby[distance <= margins[index]]
                moved = table[close]
                moved[:, index] = face
                facing = box.contains(moved)
                moved[:, index] += outwards
                rows.append(close[facing])
                behind.append(moved[facing])
    outer = np.zeros(len(table), dtype=np.bool_)
    outer[np.concatenate(rows)[~inside_any(boxes, np.vstack(behind))]] = True
    return outer


Sampler = Callable[[Iteration, int], Floats]


def uniform(iteration: Iteration, count: int) -> Floats:
    return iteration.space.draw(count, iteration.rng)


def uncertainty(iteration: Iteration, count: int) -> Floats:
    """Samples where the model's estimate is nearest to the threshold (Lewis and Gale)."""
    pool = _pool(iteration, count)
    return _closest_calls(pool, iteration.model.belief(pool) - 0.5, count)


def bagging(iteration: Iteration, count: int) -> Floats:
    """Samples where models of resampled runs are most evenly divided (Abe and Mamitsuka)."""
    pool = _pool(iteration, count)
    votes = _bootstrap_beliefs(iteration, pool) > 0.5
    return _closest_calls(pool, votes.mean(0) - 0.5, count)


def boosting(iteration: Iteration, count: int) -> Floats:
    """Samples where AdaBoost's weighted vote is closest (Abe and Mamitsuka)."""
    pool = _pool(iteration, count)
    examples, votes = iteration.examples, np.zeros(len(pool))
    for _ in range(iteration.settings.committee):
        model = iteration.learn(examples)
        wrong = (model.belief(examples.rows) > 0.5) != examples.positive
        error = (examples.weights @ wrong + 0.5) / (len(examples) + 1)
        if error >= 0.5:
            break
        odds = (1 - error) / error
        votes += np.log(odds) * np.where(model.belief(pool) > 0.5, 1, -1)
        examples = examples.weighted(np.where(wrong, odds, 1))
    return _closest_calls(pool, votes, count)


def bootstrap_lv(iteration: Iteration, count: int) -> Floats:
    """Samples in proportion to the estimate's local variance (Saar-Tsechansky and Provost)."""
    pool = _pool(iteration, count)
    return pool[weighted_draw(_local_variance(iteration, pool), count, iteration.rng)]


def bootstrap_lv_excess(iteration: Iteration, count: int) -> Floats:
    """Samples as Bootstrap-LV does, but lets no mass of dull points outweigh a few doubtful ones.

    Only the variance above the pool's mean counts. The dull points then weigh nothing, however many
    they are, and the draw still spreads over all the doubtful ones.
    """
    pool = _pool(iteration, count)
    return pool[weighted_draw(excess(_local_variance(iteration, pool)), count, iteration.rng)]


def excess(scores: Floats) -> Floats:
    return np.maximum(scores - float(scores.mean()), 0)


def weighted_draw(weights: Floats, count: int, rng: np.random.Generator) -> Indexes:
    """Draws indexes without replacement. Points of no weight come last."""
    weights = weights + (weights.max() or 1) * 1e-12
    return rng.choice(len(weights), count, replace=False, p=weights / weights.sum())


def _pool(iteration: Iteration, count: int) -> Floats:
    return uniform(iteration, count * iteration.settings.pool)


def _closest_calls(pool: Floats, leads: Floats, count: int) -> Floats:
    return pool[np.argsort(np.abs(leads), kind="stable")[:count]]


def _bootstrap_beliefs(iteration: Iteration, pool: Floats) -> Floats:
    examples = iteration.examples
    draws = iteration.rng.integers(
        len(examples), size=(iteration.settings.committee, len(examples))
    )
    return np.array([iteration.learn(examples.take(rows)).belief(pool) for rows in draws])


def _local_variance(iteration: Iteration, pool: Floats) -> Floats:
    """Returns the estimates' variance over the mean for the rarer class, as its authors do."""
    beliefs = _bootstrap_beliefs(iteration, pool)
    negative, positive = iteration.examples.by_class().sum(1)
    rarer = beliefs if positive <= negative else 1 - beliefs
    variance: Floats = rarer.var(0) / np.maximum(rarer.mean(0), 1e-12)
    return variance


SAMPLERS: dict[SamplerName, Sampler] = {
    "uniform": uniform,
    "uncertainty": uncertainty,
    "bagging": bagging,
    "boosting": boosting,
    "bootstrap-lv": bootstrap_lv,
    "bootstrap-lv-excess": bootstrap_lv_excess,
    "boundary": boundary_refinement,
}
