"""The frame, given rules by a method that learns nothing."""

import pickle
from functools import partial

import numpy as np
import pytest

from benchmarks.in_process import one_step
from tests.map.map_games import player, rules_of, scenario_of
from uncheese import run_map
from uncheese.errors import UsageError
from uncheese.map.boxes import Box, from_rule
from uncheese.map.holdout import FreshRun
from uncheese.map.hypothesis import Hypothesis
from uncheese.map.method import CandidateRule, MapMethod, Proposal, Samples, Scoring
from uncheese.map.regions import CUT_LEVEL, RegionBuilder
from uncheese.map.space import Space
from uncheese.map.sweet_spots import SweetSpotSearch
from uncheese.results import Rule
from uncheese.runs import Ending, GameInfo, Outcome, Purpose
from uncheese.search.audit import Auditor
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import Scheduler, run_search


class Stubborn(MapMethod):
    def __init__(self, strips, guess, scenario, space, samples, rng):
        self.strips, self.guess, self.space, self.rng = strips, guess, space, rng

    def propose(self, most, planned):
        return Proposal.of(self.space.draw(min(most, 100), self.rng))

    def candidates(self):
        boxes = [from_rule(self.space, Rule(bounds={"x": strip})) for strip in self.strips]
        return [CandidateRule(box, self.guess, 0.1) for box in boxes]


def search_for(strips, runs, seed=0, scenario=None, earlier=None, guess=0.7, leaks=False):
    budget = Budget(Limits(runs=runs))
    method = partial(Stubborn, strips, guess)
    auditor = Auditor(GameInfo(leaks=leaks), budget)
    return SweetSpotSearch(
        scenario or scenario_of(), budget, seed, auditor, earlier, method
    ), budget


def proved(strips, chance, runs=600, log=None, **options):
    return run_search(*search_for(strips, runs, **options), player(chance, log))


def strips_of(results):
    return sorted(rule.bounds["x"] for rule in rules_of(results))


def left_is_easy(x, y):
    return 0.8 if x < 50 else 0.1


@pytest.mark.slow
def test_many_candidates_at_the_threshold_seldom_give_a_claim():
    strips = [(start, start + 5) for start in range(0, 100, 10)]
    studies = [proved(strips, lambda x, y: 0.4, seed=seed) for seed in range(100)]
    assert sum(bool(results.regions) for results in studies) <= 5
    assert all(0 < results.error_spent["goal"] <= 0.05 for results in studies)


@pytest.mark.parametrize("guess", [0.42, 0.55, 0.95])
def test_no_guess_at_its_rate_makes_a_false_rule_pass_its_test_more_often(guess):
    space = Space(scenario_of())
    claim = Hypothesis(
        CandidateRule(Box.everything(space), guess, 1), Samples(space, 0.4), room=400
    )
    streams = (np.random.default_rng(0).random((300, 400)) < 0.4).astype(float)
    passed = [
        any(claim.is_shown_by(each[:end], 0.05) for end in range(4, 401, 4)) for each in streams
    ]
    assert 0 < np.mean(passed) <= 0.05


def test_a_tight_budget_proves_one_faint_rule_rather_than_half_of_each():
    strips = [(0, 10), (20, 30), (40, 50), (60, 70)]
    studies = [proved(strips, lambda x, y: 0.52, 600, seed=seed, guess=0.52) for seed in range(20)]
    assert sum(bool(results.regions) for results in studies) >= 15


def test_an_interval_that_is_cut_at_the_threshold_keeps_its_coverage():
    """At the threshold itself, the cut may use only half of the interval's lower tail."""
    space, scoring = Space(scenario_of()), Scoring(scenario_of())
    samples, box = Samples(space, 0.4), Box.everything(space)
    builder = RegionBuilder(space, samples, scoring)
    claim = Hypothesis(CandidateRule(box, 0.6, 1), samples, room=400)
    misses = proofs = 0
    for scores in (np.random.default_rng(0).random((1500, 120)) < 0.4).astype(float):
        end = next((n for n in range(4, 121, 4) if claim.is_shown_by(scores[:n], 0.05)), None)
        if end:  # it stops at the first moment that it can, which flatters the interval most
            is_cut = claim.is_shown_by(scores[:end], CUT_LEVEL)
            region = builder.measured((box,), list(map(FreshRun, scores[:end])), [], is_cut)
            misses, proofs = misses + (region.interval[0] >= 0.4), proofs + 1
    assert misses < 0.0125 * 1500 < proofs
    (clear,) = proved([(0, 50)], lambda x, y: 0.6, 1500, guess=0.6).regions
    assert 0.4 <= clear.interval[0] < 0.6


def test_the_proof_takes_more_of_the_budget_the_nearer_a_rule_is_to_the_threshold():
    def proof_runs(rate):
        log = []
        proved([(0, 50)], lambda x, y: rate, 2000, log, guess=rate)
        return sum(run.purpose is Purpose.CONFIRM for run, _ in log)

    assert proof_runs(0.9) < 100 < proof_runs(0.55) < proof_runs(0.48) <= 1100


def test_a_win_that_only_a_leaking_reset_allows_is_not_confirmed():
    def studied(leaks):
        experience = 0

        def play(run):
            nonlocal experience
            experience = 0 if run.new_process else experience + 1
            return one_step(experience > 2)

        return run_search(*search_for([(0, 50)], 600, leaks=leaks), play)

    assert not studied(leaks=False).regions  # which the preflight did not see
    assert not studied(leaks=True).regions


def test_a_false_rule_does_not_ride_on_its_neighbour():
    results = proved([(0, 50), (50, 55)], left_is_easy)
    assert strips_of(results) == [(0, 50)]
    assert not results.region_leads
    assert list(results.importance) == ["x"]


def test_a_regions_rate_is_even_over_its_rules_whatever_their_sizes_and_overlaps():
    def chance(x, y):
        return 0.95 if x < 70 else 0.6

    truth = (70 * 0.95 + 10 * 0.6) / 80
    strips = [(0, 72), (66, 80), (70, 80)]
    regions = [proved(strips, chance, 1500, seed=seed).regions[0] for seed in range(8)]
    rate = sum(each.successes for each in regions) / sum(each.trials for each in regions)
    assert rate == pytest.approx(truth, abs=0.025)
    assert all(each.interval[0] < truth < each.interval[1] for each in regions)


def test_the_proof_starts_a_new_process_on_new_seeds_and_records_both_endings():
    log = []
    (region,) = proved([(0, 60)], left_is_easy, log=log).regions
    runs = [run for run, _ in log if run.purpose is not Purpose.AUDIT]
    assert 580 <= len(runs) == len({run.seed for run in runs}) < len(log) == 600
    proof = [(run, outcome) for run, outcome in log if run.purpose is Purpose.CONFIRM]
    assert proof[0][0].new_process and region.trials == len(proof)
    assert region.successes == sum(outcome.success for _, outcome in proof)
    assert [each.ending for each in region.recordings[:2]] == [Ending.GOAL, Ending.TERMINATED]
    assert sum(run.record for run in runs) <= 8


def test_invalid_and_faulted_runs_are_in_no_rate():
    def chance(x, y):
        return Outcome(Ending.INVALID) if y < 40 else Outcome(Ending.CRASH) if y < 70 else 1

    (region,) = proved([(0, 50)], chance).regions
    assert region.successes == region.trials > 0
    assert region.faults > 0


def test_a_rate_below_the_threshold_is_reported_as_the_rate_of_success():
    (region,) = proved(
        [(50, 100)], left_is_easy, scenario=scenario_of(direction="below"), guess=0.9
    ).regions
    assert region.interval[0] < 0.1 < region.interval[1] < 0.4
    assert region.successes < 0.3 * region.trials


def test_a_metric_below_the_threshold_is_reported_in_its_own_units():
    scenario = scenario_of(metric="seconds", direction="below", threshold=60)
    results = proved(
        [(0, 20), (60, 80)],
        lambda x, y: Outcome(Ending.TERMINATED, metric=20 + x),
        scenario=scenario,
        guess=-30,
    )
    (region,) = results.regions
    assert region.successes is None
    assert region.mean == pytest.approx(30, abs=3)
    assert region.interval[0] < 30 < region.interval[1] < 60


def test_what_the_budget_cannot_settle_is_a_lead_with_its_counts():
    studies = [proved([(0, 50)], lambda x, y: 0.47, 150, seed=seed) for seed in range(6)]
    leads = [lead for results in studies for lead in results.region_leads]
    assert len(leads) >= 3
    assert all(lead.trials and lead.interval[0] < 0.4 < lead.interval[1] for lead in leads)


def test_a_rule_too_narrow_to_hit_is_set_aside_unless_it_widens_another():
    results = proved(
        [(0, 20), (20, 22), (40, 43)], left_is_easy, scenario=scenario_of(precision={"x": 5})
    )
    assert strips_of(results) == [(0, 20), (20, 22)]
    assert [rule.bounds["x"] for rule in results.too_small] == [(40, 43)]


def test_more_budget_searches_and_proves_again_and_regions_stand_meanwhile():
    search, budget = search_for([(0, 20), (30, 40)], 600)
    run_search(search, budget, player(left_is_easy))
    search, budget = pickle.loads(pickle.dumps((search, budget)))
    search._method.strips = [(0, 25)]
    budget.limits = Limits(runs=1500)
    scheduler, play, restarts = Scheduler(search, budget), player(left_is_easy), 0
    while scheduler.ask() or scheduler.oldest:
        restarts += scheduler.oldest.new_process and scheduler.oldest.purpose is Purpose.CONFIRM
        scheduler.tell(play(scheduler.oldest))
        if budget.runs % 100 == 0:
            assert len(search.results().regions) == 2
    assert (budget.runs, restarts) == (1500, 4)  # those that begin one further proof
    assert strips_of(search.results()) == [(0, 25), (30, 40)]


def test_a_new_search_keeps_earlier_regions_and_the_error_spent():
    earlier = proved([(0, 20)], left_is_easy)
    later = proved([(20, 45)], left_is_easy, earlier=earlier)
    assert strips_of(later) == [(0, 20), (20, 45)]
    assert len(later.regions) == 1
    nothing = proved([(60, 70)], left_is_easy)
    again = proved([(60, 70)], left_is_easy, earlier=nothing)
    assert nothing.error_spent["goal"] < again.error_spent["goal"] < 0.05


def test_a_time_limit_leaves_room_for_the_proof():
    search, budget = search_for([(0, 50)], None)
    budget.limits = Limits(seconds=10)
    play = player(left_is_easy)

    def play_slowly(run):
        if budget.runs % 50 == 0:
            budget.tick(budget.runs / 200)
        return play(run)

    assert run_search(search, budget, play_slowly).regions
    assert np.isclose(budget.runs, 2000, atol=60)


def test_a_wrong_method_or_an_empty_script_is_refused():
    with pytest.raises(UsageError, match="Did you mean 'paper'"):
        run_map(scenario_of(), method="papr")
    with pytest.raises(UsageError, match="nothing to play"):
        run_map(scenario_of(script=[]))
