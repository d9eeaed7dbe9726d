import random
from collections import Counter

import pytest

from benchmarks.in_process import GOAL_HITS
from benchmarks.referee_games import hunt_here, referee_scenario, true_rate
from uncheese import Scenario
from uncheese.explore.context import HuntConfig
from uncheese.hunt.paper import operators
from uncheese.hunt.paper.fitness import Scale, fit, fitp, losing_position, single_fit
from uncheese.hunt.search import new_hunt
from uncheese.runs import Ending, GameInfo, Move, Outcome
from uncheese.search.budget import Budget, Limits


def run(ending, *hints):
    """The first hint is the reset's."""
    return Outcome(
        ending,
        played=(Move("A"),) * (len(hints) - 1),
        hints=hints,
        hits=GOAL_HITS if ending is Ending.GOAL else (),
    )


def with_hunt(scenario, **settings):
    tables = scenario.as_table()
    return Scenario(**tables | {"hunt": tables["hunt"] | settings})


WON = run(Ending.GOAL, 30, 20, 0)
MISSED = run(Ending.TRUNCATED, 30, 20, 10, 5)
LOST = run(Ending.TERMINATED, 30, 500)
SCALE = Scale.of([WON, MISSED, LOST], length=3, unplayed=500)


def test_a_success_scores_its_length_and_a_failure_its_summed_hints():
    assert single_fit(WON, SCALE) == 2
    assert single_fit(MISSED, SCALE) == 4 + (20 + 10 + 5)  # 4 lifts it over any success
    assert single_fit(LOST, SCALE) == 4 + 3 * 500
    assert fit([WON, MISSED, LOST], SCALE) == 2 + 39 + 1504


def test_fitp_weighs_the_state_after_the_opening():
    assert fitp([WON, LOST], SCALE, w_seqfit=1, w_next=20) == (2 + 1504) + 20 * (20 + 500)
    assert fitp([MISSED], SCALE, w_seqfit=2, w_next=0) == 78


def test_a_run_that_ends_early_sums_the_states_that_it_has():
    assert single_fit(LOST, Scale.of([LOST], length=3)) == 4 + 500
    short, long = run(Ending.FAILED, 0, -1), run(Ending.TRUNCATED, 0, -1, -2, -3)
    scale = Scale.of([short, long], length=3)
    assert single_fit(short, scale) - single_fit(long, scale) == -1 - (-1 - 2 - 3)


@pytest.mark.parametrize("hint", [0, 1e-9, -1e6, float("nan")])
def test_a_success_beats_a_failure_on_any_scale(hint):
    slow, failure = run(Ending.GOAL, 1, 1, 1, 1), run(Ending.TRUNCATED, hint, hint, hint, hint)
    scale = Scale.of([slow, failure], length=3)
    assert single_fit(slow, scale) < single_fit(failure, scale)


def test_the_losing_position_in_both_forms():
    hints = [30, 20, 45, 60, 500]
    assert losing_position(hints, 25, ignore_previous=False) == 2
    assert losing_position(hints, 26, ignore_previous=False) == 4
    assert losing_position(hints, 60, ignore_previous=True) == 3
    assert losing_position(hints, 501, ignore_previous=True) is None


def test_operators():
    rng = random.Random(0)
    assert operators.crossover("abcd", "wxyz", 1) == tuple("axyz")
    assert operators.mutation("abcd", 2, "!") == tuple("ab!d")
    assert {operators.random_cut(4, rng) for _ in range(100)} == {1, 2, 3}
    assert {operators.targeted_place(5, 3, rng) for _ in range(100)} == {3, 4, 5}
    assert {operators.other_index(1, 4, rng) for _ in range(100)} == {0, 2, 3}


@pytest.mark.parametrize(
    ("settings", "a_sequence", "a_combination"),
    [({}, 20, 10), ({"l": 4, "k": 2}, 8, 4), ({"o": 3}, 6, 3)],
)
def test_the_layers_are_paired_evenly(settings, a_sequence, a_combination):
    scenario = with_hunt(referee_scenario("corner", 0), paper=settings)
    config = HuntConfig(scenario, GameInfo(("CORNER", "A", "B", "C")))
    runs = next(new_hunt("paper", config, Budget(Limits(runs=1000)), 0).next_task())
    assert list(Counter(run.inputs.actions[1:] for run in runs).values()) == [a_sequence] * 10
    assert list(Counter(run.inputs.actions[0] for run in runs).values()) == [a_combination] * 20


def test_each_generation_plays_ten_sequences_with_twenty_combinations():
    scenario = referee_scenario("corner", 0)
    config = HuntConfig(scenario, GameInfo(("CORNER", "A", "B", "C")))
    search = new_hunt("paper", config, Budget(Limits(runs=1000)), 0)
    for _ in range(4):
        runs = next(task := search.next_task())
        assert len({repr(each.inputs) for each in runs}) == len(runs) == 200
        with pytest.raises(StopIteration):
            task.send([LOST] * 200)


def test_evolution_finds_true_exploits_and_names_their_actions():
    found = 0
    for seed in range(6):
        scenario = referee_scenario("three", seed)
        for finding in hunt_here(scenario, 25_000, seed, "paper", max_findings=1).findings:
            assert all(move.action for move in finding.actions)
            assert true_rate(scenario, finding.inputs) > 0.9
            found += 1
    assert found >= 4


def test_the_papers_rule_is_fooled_where_the_default_is_not():
    def fooled(**settings):
        scenario = with_hunt(referee_scenario("close", 0), **settings)
        hunts = (hunt_here(scenario, 10_000, seed, "paper", max_findings=1) for seed in range(6))
        return sum(bool(results.findings) for results in hunts)

    assert fooled(evidence="80-of-100") >= 5
    assert fooled() <= 1  # one study in 20 may be
