"""Cohen and Singer's SLIPPER: boosting, where each round adds one rule that may abstain."""

from dataclasses import dataclass

import numpy as np

from uncheese.map.paper.learning import Among, Bound, Condition, Conjunction, Examples, covered
from uncheese.map.paper.pruning import select
from uncheese.stats.arrays import Floats

ROUNDS = 40
GROWING_SHARE = 2 / 3
DEFAULT_RULE: Conjunction = ()


@dataclass(frozen=True)
class BoostedRules:
    """Rules that vote, each with its confidence."""

    examples: Examples
    confidences: dict[Conjunction, float]

    def belief(self, rows: Floats) -> Floats:
        votes = np.zeros(len(rows))
        for rule, confidence in self.confidences.items():
            votes += confidence * covered(rule, rows)
        share: Floats = (1 + np.tanh(votes)) / 2  # boosting's votes are half the log-odds
        return share

    def rules(self) -> list[Conjunction]:
        """Returns the rules that hold alone, as a map's must, without the others' votes."""
        return select(list(self.confidences), self.examples)


def slipper(examples: Examples, rng: np.random.Generator) -> BoostedRules:
    confidences: dict[Conjunction, float] = {}
    boosted = examples
    for _ in range(ROUNDS):
        growing = rng.random(len(examples)) < GROWING_SHARE
        grow_on, prune_on = boosted.take(growing), boosted.take(~growing)
        rule = prune_rule(grow_rule(grow_on), grow_on, prune_on)
        if _worth(_counts(rule, boosted)) <= abs(_worth(_counts(DEFAULT_RULE, boosted))):
            rule = DEFAULT_RULE
        vote = confidence(_counts(rule, boosted))
        confidences[rule] = confidences.get(rule, 0.0) + vote
        agreement = np.where(examples.positive, vote, -vote) * covered(rule, examples.rows)
        boosted = boosted.weighted(np.exp(-agreement))
    return BoostedRules(examples, confidences)


def confidence(counts: Floats) -> float:
    """Returns half the log-odds of what a rule covers, smoothed by half a case of each class."""
    return float(np.log((counts[1] + 0.5) / (counts[0] + 0.5)) / 2)


def grow_rule(examples: Examples) -> Conjunction:
    """Adds the best condition until none makes the rule worth more."""
    by_class = examples.by_class()
    order = np.argsort(examples.rows.T, axis=1)  # the cases still covered, by each column
    rule: Conjunction = ()
    while order.size:
        offers = [
            _best_condition(examples, column, examples.rows[cases, column], by_class[:, cases])
            for column, cases in enumerate(order)
        ]
        worth, condition = max(offers, key=lambda offer: offer[0])
        if worth <= _worth(by_class[:, order[0]].sum(1)) + 1e-9:
            break
        rule += (condition,)
        order = order[condition.holds(examples.rows)[order]].reshape(len(order), -1)
    return rule


def prune_rule(rule: Conjunction, grown_on: Examples, held_out: Examples) -> Conjunction:
    """Returns the start of the rule that lowers boosting's loss most on unseen cases."""

    def change_in_loss(start: Conjunction) -> float:
        vote = confidence(_counts(start, grown_on))
        return float(_counts(start, held_out) @ np.expm1([vote, -vote]))

    starts = (rule[:length] for length in range(1, len(rule) + 1))
    return min(starts, key=change_in_loss, default=DEFAULT_RULE)


def _best_condition(
    examples: Examples, column: int, values: Floats, by_class: Floats
) -> tuple[float, Condition]:
    """Returns the best condition on one column, with its worth. `values` are sorted."""
    if categories := examples.categories[column]:
        counts = np.array([np.bincount(values.astype(np.intp), w, categories) for w in by_class])
        best_first = np.argsort(counts[0] / (counts.sum(0) + 1e-9) + (counts.sum(0) == 0))
        worth = _worth(counts[:, best_first].cumsum(1))
        codes = np.sort(best_first[: worth.argmax() + 1])
        return float(worth.max()), Among(column, tuple(codes.tolist()))

    gaps = np.flatnonzero(values[:-1] < values[1:])
    if not len(gaps):
        return -np.inf, Bound(column, np.inf, above=False)
    running = by_class.cumsum(1)
    below = running.take(gaps, axis=1)
    worth = np.stack([_worth(below), _worth(running[:, -1:] - below)])
    above, gap = divmod(int(worth.argmax()), len(gaps))
    cut = values[gaps[gap] : gaps[gap] + 2].mean()
    return float(worth.max()), Bound(column, float(cut), bool(above))


def _counts(rule: Conjunction, examples: Examples) -> Floats:
    return examples.by_class() @ covered(rule, examples.rows)


def _worth(counts: Floats) -> Floats:
    """Returns the root of how much boosting's loss falls by a rule with these counts."""
    worth: Floats = np.sqrt(counts[1]) - np.sqrt(counts[0])
    return worth
