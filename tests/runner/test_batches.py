"""Runs that go to a worker together come out as they would one by one."""

from contextlib import closing
from dataclasses import replace

import pytest

from tests.games.support import lines_of, make_lock, wait_until
from tests.runner.test_supervision import play, run_of
from uncheese import Scenario
from uncheese.runner.pool import Pool
from uncheese.runner.process import BATCH_SECONDS
from uncheese.runner.worker import Worker
from uncheese.runs import ERROR, Ending

NOISY_GAME = """
class Game:
    actions = ["A", "B"]

    def reset(self, seed, setup):
        return {}

    def step(self, action, args):
        if action == "B":
            print("ERROR: the spring has snapped")
        return {}
"""


@pytest.fixture
def batches(monkeypatch):
    """Makes every batch as long as it may be, on a machine of any speed, and notes its size."""
    sizes, play_batch = [], Worker.play

    def noted(worker, runs, *arguments):
        sizes.append(len(runs))
        return play_batch(worker, runs, *arguments)

    monkeypatch.setattr(Worker, "play", noted)
    monkeypatch.setattr("uncheese.runner.pool.BATCH_SECONDS", 1e6)
    return sizes


def together(pool, runs):
    return [future.result(120) for future in [pool.submit(run) for run in runs]]


@pytest.mark.parametrize("kind", ["python", "stdio"])
def test_a_fault_belongs_to_its_own_run_and_the_rest_play_on(tmp_path, kind, batches):
    causes = {"DB": "exit", "DC": "raise", "DD": "hang"}
    faults = [{"after": after, "do": cause} for after, cause in causes.items()]
    scripts = ["A", "AAAAAAA", "DB", "ABC", "CCCC", "ADC", "BBBBB", "DD", "ABC"]
    with closing(Pool(make_lock(tmp_path, kind, timeout=1, faults=faults), 1)) as pool:
        outcomes = together(pool, map(run_of, scripts))
    assert max(batches) == 8
    assert ["".join(move.action for move in each.played) for each in outcomes] == scripts
    assert [each.steps for each in outcomes] == list(map(len, scripts))
    assert [place for place, each in enumerate(outcomes) if each.success] == [3, 8]
    faulted = {place: each for place, each in enumerate(outcomes) if each.faulted}
    assert list(faulted) == [2, 5, 7] and faulted[7].ending is Ending.HANG
    for outcome, cause in zip(faulted.values(), causes.values(), strict=True):
        assert [line for line in outcome.fault.log if "about to" in line] == [f"about to {cause}"]


def test_a_crash_in_a_reset_is_not_given_the_moves_of_the_run_before(tmp_path, batches):
    faults = [{"at": "reset", "do": "exit", "share": 0.2}]  # which takes in seed 1, but not 0
    runs = [replace(run_of("AAA"), seed=seed) for seed in (0, 0, 1, 0)]
    with closing(Pool(make_lock(tmp_path, faults=faults), 1)) as pool:
        assert [each.steps for each in together(pool, runs)] == [3, 3, 0, 3]
    assert max(batches) == 3


def test_a_logged_error_belongs_to_its_own_run_and_step(tmp_path, batches):
    (tmp_path / "game.py").write_text(NOISY_GAME)
    scenario = Scenario(game={"python": "game.py:Game"}).located(tmp_path).asking("scan")
    scripts = ["AA", "AB", "AAA", "B", "AAAB"] * 40
    with closing(Pool(scenario, 1)) as pool:
        hits = [each.hit_by(ERROR) for each in together(pool, map(run_of, scripts))]
    assert max(batches) > 100
    assert [hit and hit.step for hit in hits] == [None, 2, None, 1, 4] * 40


def test_a_run_for_a_new_process_ends_a_batch(tmp_path, batches):
    runs = [run_of("ABC", new_process=place == 3) for place in range(6)]
    with closing(Pool(make_lock(tmp_path, stiff_for=1), 1)) as pool:
        opened = [each.success for each in together(pool, runs)]
    assert opened == [False, True, True, False, True, True]
    assert batches[:3] == [1, 2, 3]


def test_slow_runs_that_are_cancelled_do_not_hold_a_worker(tmp_path, batches):
    with closing(Pool(make_lock(tmp_path, pause=2 * BATCH_SECONDS), 1)) as pool:
        futures = [pool.submit(run_of("A")) for _ in range(400)]
        wait_until(lambda: len(batches) == 2)
        for future in futures:
            future.cancel()
        assert play(pool, "ABC").success  # which would come too late after them all
    assert batches[1] == 399 and len(lines_of(tmp_path / "starts.txt")) == 1
