import math

import numpy as np
import pytest

from benchmarks.in_process import as_task, finish
from uncheese.map.boxes import Box
from uncheese.map.paper.accuracy import Truth, blurred, gold_standard, learning_curve, smoothed
from uncheese.scenario import Scenario

SQUARE = {"x": {"min": 0, "max": 100}, "y": {"min": 0, "max": 100}}


def scenario_of(setup, **settings):
    return Scenario(game={"python": "no:Game"}, setup=setup, goal={"when": "won"}, map=settings)


def blur(picture, largest, ordered=(True, True)):
    """# is positive, . is negative and ? was not played."""
    cells = np.array([list(row) for row in picture.split()])
    positive = blurred(cells == "#", cells != "?", ordered, largest)
    return " ".join(map("".join, np.where(cells == "?", "?", np.where(positive, "#", "."))))


@pytest.mark.parametrize(
    ("largest", "expected"),
    [
        (0, "###...# #.#.... ###..## ...#..."),
        (1, "###.... ###.... ###..## ......."),
        (2, "###.... ###.... ###.... ......."),
    ],
)
def test_blurring_fills_holes_and_clears_specks(largest, expected):
    assert blur("###...# #.#.... ###..## ...#...", largest) == expected


def test_blurring_needs_something_around_the_patch():
    assert blur("#?.. ??..", 3) == "#?.. ??.."


def test_blurring_does_not_cross_between_choices():
    assert blur("... ### .#.", 3, ordered=(False, True)).split()[:2] == ["...", "###"]


def test_the_grid_has_each_choice_and_step_and_skips_what_is_excluded():
    setup = {
        "x": SQUARE["x"],
        "n": {"min": 1, "max": 3, "step": 1},
        "c": {"choices": list("abcde")},
    }
    gold = finish(
        gold_standard(
            scenario_of(setup, exclude="x > 75"), as_task(lambda t: t[:, 0]), 4, repeats=2
        )
    )
    assert gold.means.shape == (4, 3, 5)
    assert gold.means[:, 0, 0] == pytest.approx([12.5, 37.5, 62.5, math.nan], nan_ok=True)
    assert len(gold.truth().table) == 3 * 3 * 5


@pytest.mark.parametrize(("scores", "positive"), [([1, 1, 0, 0, 0], 0), ([1, math.nan, 0], 4)])
def test_a_cell_is_positive_when_its_valid_runs_exceed_the_threshold(scores, positive):
    turns = iter(scores)
    scenario = scenario_of(SQUARE)
    gold = finish(
        gold_standard(scenario, as_task(lambda t: np.full(len(t), next(turns))), 2, len(scores))
    )
    assert gold.labels().sum() == positive


def test_rates_are_shares_of_each_class():
    x = np.arange(10.0)[:, None]
    assert Truth(x, x[:, 0] < 4).rates([Box((1,), (5,))]) == (3 / 4, 2 / 6)
    assert math.isnan(Truth(x, x[:, 0] < 0).rates([])[0])


def test_smoothing_averages_six_iterations():
    assert smoothed([6, 0, 0, 0, 0, 0, 0, 12]) == [6, 3, 2, 1.5, 1.2, 1, 0, 2]


def test_the_rules_approach_the_gold_standard():
    @as_task
    def play(table):
        return (np.abs(table - 50) < 20).all(1).astype(float)

    scenario = scenario_of(SQUARE, paper={"initial": 100, "batch": 50})
    truth = finish(gold_standard(scenario, play, cells=50, repeats=1)).truth()
    curve, samples = finish(learning_curve(scenario, play, truth, iterations=6, seed=0))
    assert curve.runs == list(range(100, 401, 50)) and len(samples) == 400
    assert curve.true_positive[-1] > 0.95 and curve.false_positive[-1] < 0.01
    assert curve.true_positive[0] - curve.false_positive[0] < curve.true_positive[-1]
