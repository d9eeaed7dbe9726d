"""A rate is what a player would get: in a newly started game, at real speed."""

import random
from dataclasses import replace

import pytest

from benchmarks.in_process import finish
from benchmarks.leaks import LEAKS, Process, hunted
from benchmarks.patches.builds import PROBLEMS
from tests.map.map_games import scenario_of
from uncheese import Scenario, run_hunt, run_map
from uncheese.explore.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.map import new_map
from uncheese.report import summary, words
from uncheese.runs import Ending, GameInfo, Inputs, Outcome, Run
from uncheese.search.audit import Auditor, Claim
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search


def mapped(game, seed, **facts):
    info, budget = GameInfo(repeatable=game.is_seeded, **facts), Budget(Limits(runs=500))
    return run_search(new_map("auto", scenario_of(), info, budget, seed), budget, game)


@pytest.mark.slow
@pytest.mark.parametrize("is_seeded", [True, False])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_seldom_makes_an_exploit_however_slow_a_start_is(leak, is_seeded):
    games = ((Process(0.7, LEAKS[leak], is_seeded), seed) for seed in range(20))
    studies = [hunted(*each, start_seconds=10) for each in games]
    assert sum(bool(results.findings) for results in studies) <= 1


@pytest.mark.slow
@pytest.mark.parametrize("is_seeded", [True, False])
@pytest.mark.parametrize("leak", LEAKS)
def test_a_leak_seldom_makes_a_sweet_spot(leak, is_seeded):
    studies = [mapped(Process(0.25, LEAKS[leak], is_seeded), seed) for seed in range(6)]
    assert sum(bool(results.regions) for results in studies) <= 1


def test_a_true_exploit_in_a_leaking_game_gets_the_rate_of_a_new_one():
    findings = [
        f for seed in range(8) for f in hunted(Process(0.93, LEAKS["after a win"]), seed).findings
    ]
    assert len(findings) >= 6
    assert sum(f.successes for f in findings) / sum(f.trials for f in findings) < 0.97


@pytest.mark.slow
@pytest.mark.parametrize(("is_seeded", "most"), [(True, 20), (False, 35)])
def test_a_claim_on_a_sound_game_takes_the_starts_of_one_audit(is_seeded, most):
    hunts, maps = ([Process(0.97, is_seeded=is_seeded) for _ in range(n)] for n in (200, 6))
    for seed, game in enumerate(hunts):
        assert hunted(game, seed, max_findings=1, start_seconds=10).findings
    for seed, game in enumerate(maps):
        assert mapped(game, seed, start_seconds=10).regions
    assert sum(game.starts <= most for game in hunts) >= 150
    assert sum(game.starts <= most for game in maps) >= 5


def test_the_papers_failed_tests_start_hardly_any_process():
    game = Process(0.6)
    scenario = Scenario(
        game={"python": "no:Game"},
        goal={"when": "won"},
        actions={"GO": {"args": {"aim": {"min": 0.0, "max": 1.0}}}},
        hunt={"length": 1, "evidence": "80-of-100"},
    )
    budget = Budget(Limits(runs=5000))
    hunt = new_hunt("paper", HuntConfig(scenario, GameInfo(("GO",))), budget, 0)
    assert not run_search(hunt, budget, game).findings
    assert 0 < game.starts <= 10


def test_the_time_of_a_start_changes_no_result():
    quick, slower = (hunted(Process(0.93), 0, start_seconds=seconds) for seconds in (0.01, 1))
    assert quick == slower and quick.findings


def test_chance_that_has_no_seed_is_not_taken_for_a_leak():
    claim, leaks = Claim(lambda outcome: outcome.success, 0.5), 0
    for seed in range(20):
        game, auditor = Process(0.9, is_seeded=False), Auditor(GameInfo(), Budget(Limits()))
        game.luck.seed(seed)
        played = [(run, game(run)) for run in (Run(Inputs(), each) for each in range(60))]
        leaks += not finish(auditor.is_free_of_leaks(played, claim), game)
    assert leaks <= 1


def test_an_audit_of_long_runs_fits_the_steps_that_are_left():
    luck, budget = random.Random(0), Budget(Limits(steps=20_000), runs=1200, steps=12_000)

    def play(run):
        budget.steps += 1000
        return Outcome(Ending.TERMINATED, steps=1000, metric=9 + luck.random())

    played = [(Run(Inputs(), 0), Outcome(Ending.TERMINATED, steps=1000, metric=9.5))] * 20
    auditor = Auditor(GameInfo(repeatable=False), budget)
    claim = Claim(lambda outcome: outcome.metric, 3, is_rate=False)
    assert finish(auditor.is_free_of_leaks(played, claim), play)
    assert 17_000 <= budget.steps <= 20_000


def test_a_static_in_a_real_process_makes_no_exploit(tmp_path):
    scenario = PROBLEMS["wall"].lay_out(tmp_path, gap=1, chance=0.4, after_a_win=1)
    study = run_hunt(scenario, runs=250, out=tmp_path / "study", workers=2)
    assert not study.findings and "reset leaks" in " ".join(summary.caveats(study))


@pytest.mark.parametrize("kind", ["exploit", "bug"])
@pytest.mark.parametrize(("sentry_seconds", "is_found"), [(0.03, False), (60, True)])
def test_what_works_only_when_sped_up_is_no_finding(tmp_path, kind, sentry_seconds, is_found):
    wall = replace(PROBLEMS["wall"], kind=kind, tables="[hunt]\nlength = 3")
    scenario = wall.lay_out(
        tmp_path, gap=1, chance=1, step_seconds=0.04, sentry_seconds=sentry_seconds
    )
    study = run_hunt(scenario, runs=250, max_findings=1, out=tmp_path / "study", workers=1)
    assert bool(study.findings) == is_found and not study.results.leads
    assert ("in won (true, then false)" in " ".join(summary.caveats(study))) != is_found


def test_a_sweet_spot_that_needs_speed_is_not_confirmed():
    def play(run):
        return Process(0.1 if run.pace else 0.9)(run)

    play.is_seeded = True
    results = mapped(play, 0, step_seconds=0.1)
    assert not results.regions and "faster than real time" in results.notes[0]
    assert mapped(play, 0, step_seconds=0.1, ignores_wall_clock=True).regions


def test_a_long_run_is_slowed_down_only_so_far():
    auditor = Auditor(GameInfo(step_seconds=0.1), Budget(Limits()))
    assert (auditor.pace_for(100), auditor.pace_for(3000)) == (0.1, 0.01)


@pytest.mark.slow
def test_with_nothing_else_to_try_the_budget_goes_to_a_proof():
    studies = [hunted(Process(0.56), seed, 3000, reliability=0.5) for seed in range(10)]
    assert sum(bool(results.findings) for results in studies) >= 8


def test_no_lead_is_listed_twice_and_no_count_reads_as_a_rate(tmp_path):
    scenario = PROBLEMS["wall"].lay_out(tmp_path, gap=0, chance=0.5)
    study = run_hunt(scenario, runs=400, out=tmp_path / "study", workers=1)
    leads = [words.what(lead) for lead in study.results.leads]
    assert len(leads) == len(set(leads)) > 0
    assert study.results.leads[0].recordings[0].ending == "goal"  # so that it can be watched
    assert "proved no reliable way" in summary.what_was_tried(study)[0]


def test_a_rate_always_shows_its_interval():
    (finding,) = hunted(Process(1), 0).findings
    assert words.rate(finding).startswith("24 of 24 runs (95% interval 80% to 100%)")


@pytest.mark.parametrize(("given", "is_found"), [(None, True), ((-20_000, 20), False)])
def test_a_mean_states_the_range_that_it_counts(given, is_found):
    def play(run):
        luck = random.Random(run.seed)
        gold = -20_000 if luck.random() < 1e-4 else luck.randint(9, 11)
        return Outcome(Ending.TERMINATED, steps=1, metric=gold)

    scenario, budget = (
        scenario_of(metric="gold", threshold=5, range=given),
        Budget(Limits(runs=300)),
    )
    results = run_search(new_map("auto", scenario, GameInfo(), budget, 0), budget, play)
    assert bool(results.regions) == is_found
    for region in results.regions:
        assert region.range == (3.5, 12.5) and "values from 3.5 to 12.5" in words.rate(region)


def test_a_given_range_is_what_a_real_map_counts(tmp_path):
    gold = PROBLEMS["steady gold"]
    scenario = replace(gold, tables=f"{gold.tables}range = [0, 12]").lay_out(tmp_path)
    region = run_map(scenario, runs=800, out=tmp_path / "study", workers=1).regions[0]
    assert region.range == (0, 12) and region.interval[0] < 0.6 * 12 + 0.4 < region.interval[1] < 12


@pytest.mark.slow
@pytest.mark.parametrize("is_known", [True, False])
def test_a_faint_sweet_spot_of_an_unrepeatable_game_is_not_lost_to_the_audit(is_known):
    studies = []
    for seed in range(10):
        game = Process(0.56, is_seeded=False)
        game.luck.seed(seed)
        info, budget = GameInfo(repeatable=not is_known), Budget(Limits(runs=700))
        studies.append(run_search(new_map("auto", scenario_of(), info, budget, seed), budget, game))
    assert sum(bool(results.regions) and not results.leaks for results in studies) >= 8
