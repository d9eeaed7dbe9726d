"""C4.5's pessimism about its own training cases, and how that turns paths into a few rules."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import betaincinv, gammaln

from uncheese.map.paper.learning import Conjunction, Examples, covered
from uncheese.map.paper.splits import TINY, information
from uncheese.stats.arrays import Floats

CONFIDENCE = 0.25
REDUNDANCY = 0.5  # Quinlan's discount on a rule's bits, since many wordings mean the same


def pessimistic_rate(errors: Floats, cases: Floats) -> Floats:
    """Returns the error rate at which so few errors would still be seen one time in four."""
    limit = betaincinv(errors + 1, np.maximum(cases - errors, TINY), 1 - CONFIDENCE)
    return np.asarray(limit, dtype=np.float64)


def generalise(rule: Conjunction, examples: Examples) -> Conjunction:
    """Drops conditions, the most harmful first, while the pessimistic error rate does not rise."""
    conditions = list(rule)
    fails = ~np.array([c.holds(examples.rows) for c in rule], dtype=np.bool_)
    failures = fails.sum(0)
    by_class = examples.by_class()
    while conditions:
        inside = by_class[:, failures == 0].sum(1, keepdims=True)
        near = np.flatnonzero(failures == 1)
        without_each = inside + by_class[:, near] @ fails[:, near].T
        counts = np.hstack([without_each, inside])
        worst = int(pessimistic_rate(counts[0], counts.sum(0)).argmin())
        if worst == len(conditions):
            break
        failures -= fails[worst]
        fails = np.delete(fails, worst, axis=0)
        del conditions[worst]
    return tuple(conditions)


def select(rules: list[Conjunction], examples: Examples) -> list[Conjunction]:
    """Takes rules, best first, while one saves more bits on the examples than it takes to state.

    A rule is judged on the cases that no rule has covered yet. It must be mostly positive there,
    even when seen pessimistically.
    """
    if not rules:
        return []
    covers = csr_array(np.array([covered(rule, examples.rows) for rule in rules]), dtype=np.float64)
    # A condition names a column and, roughly, a cut. Their order in a rule tells nothing.
    condition_bits = np.log2(examples.rows.shape[1] * np.sqrt(len(examples)))
    lengths = np.array([len(rule) for rule in rules])
    rule_bits = REDUNDANCY * (lengths * condition_bits - gammaln(lengths + 1) / np.log(2))

    chosen: list[Conjunction] = []
    uncovered = examples.by_class()
    while True:
        negative, positive = (covers @ uncovered.T).T
        usual = min((uncovered[1].sum() + 1) / (uncovered.sum() + 2), 0.5)
        without_rule = -positive * np.log2(usual) - negative * np.log2(1 - usual)
        saved = without_rule - information(negative, positive) - rule_bits
        saved[pessimistic_rate(negative, negative + positive) >= 0.5] = 0
        if saved.max() <= 0:
            return chosen
        chosen.append(rules[saved.argmax()])
        uncovered[:, covered(chosen[-1], examples.rows)] = 0
