"""The whole method, proof included, against plain functions."""

import random

import numpy as np
import pytest

from benchmarks.in_process import one_step
from uncheese.map.boxes import from_rule, inside_any
from uncheese.map.paper.method import PaperMethod
from uncheese.map.space import Space
from uncheese.map.sweet_spots import SweetSpotSearch
from uncheese.runs import Ending, GameInfo, Outcome
from uncheese.scenario import Scenario
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

SQUARE = {"x": {"min": 0, "max": 100}, "y": {"min": 0, "max": 100}}


def mapped(setup, play, runs, seed=0, **settings):
    """The confirmed rules, an even sample of the space, and which of it they claim."""
    scenario = Scenario(
        game={"python": "no:Game"},
        setup=setup,
        goal={"when": "won"},
        map={"script": ["SHOOT"], **settings},
    )
    budget = Budget(Limits(runs=runs))
    search = SweetSpotSearch(
        scenario, budget, seed, Auditor(GameInfo(), budget), method_factory=PaperMethod
    )
    results = run_search(search, budget, lambda r: play(random.Random(r.seed), **r.inputs.setup))
    rules = [rule for region in results.regions for rule in region.rules]
    space = Space(scenario)
    claimed = inside_any([from_rule(space, rule) for rule in rules], space.reference)
    return rules, space.reference.T, claimed


def shot(rng, chance):
    return one_step(rng.random() < chance)


def f1(claimed, true):
    return 2 * (claimed & true).sum() / (claimed.sum() + true.sum())


@pytest.mark.slow
def test_a_thin_slanted_band_gets_confirmed_rules():
    steps = {name: {"min": 0, "max": 139, "step": 1} for name in "xy"}

    def play(rng, x, y):
        return shot(rng, 0.7 if abs(x - y) <= 3 else 0.05)

    scores = []
    for seed in range(3):
        _, (x, y), claimed = mapped(steps, play, 10_000, seed)
        scores.append(f1(claimed, np.abs(x - y) <= 3))
    assert np.median(scores) > 0.5


def test_a_feature_turns_a_disc_into_one_condition():
    def play(rng, x, y):
        return shot(rng, 0.8 if np.hypot(x - 50, y - 50) < 25 else 0.05)

    rules, (_, _, r), claimed = mapped(SQUARE, play, 2000, features={"r": "hypot(x - 50, y - 50)"})
    assert list(rules[0].bounds) == ["r"]
    assert f1(claimed, r < 25) > 0.9


@pytest.mark.parametrize("learner", ["c45", "slipper"])
def test_a_metric_below_its_threshold_with_one_weapon(learner):
    def play(rng, x, y, weapon):
        seconds = rng.expovariate(1 / (20 if weapon == "bow" and x > 60 else 120))
        return Outcome(Ending.TERMINATED, steps=1, metric=seconds)

    setup = SQUARE | {"weapon": {"choices": ["axe", "bow", "club"]}}
    settings = {"metric": "seconds", "direction": "below", "threshold": 60}
    rules, (x, _, weapon), claimed = mapped(
        setup, play, 2000, paper={"learner": learner}, **settings
    )
    assert rules[0].choices == {"weapon": ["bow"]}
    assert f1(claimed, (weapon == 1) & (x > 60)) > 0.9


def test_luck_is_seldom_confirmed():
    claims = [
        mapped(SQUARE, lambda rng, x, y: shot(rng, 0.37), 1000, seed)[0] for seed in range(10)
    ]
    assert sum(map(bool, claims)) <= 1
