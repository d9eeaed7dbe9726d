"""Whatever a game does, the pool gives an outcome, plays on, and leaves nothing behind."""

import os
import time
from contextlib import closing

import psutil
import pytest

from tests.games.support import (
    GAMES,
    assert_no_process_is_left,
    lines_of,
    make_lock,
    posix_only,
    processes_in,
    wait_until,
)
from uncheese import GameUnusable, Move, Scenario
from uncheese.oracles.logs import LONGEST_TEXT
from uncheese.runner.log import KEPT_LINES
from uncheese.runner.pool import Pool
from uncheese.runner.watchdog import AdaptiveTimeout
from uncheese.runner.worker import FORKS
from uncheese.runs import Ending, Inputs, Run


def run_of(actions, styles=(), **flags):
    moves = tuple(Move(each) if isinstance(each, str) else each for each in actions)
    return Run(Inputs(actions=moves, styles=styles), seed=1, **flags)


def play(pool, actions, **flags):
    return pool.submit(run_of(actions, **flags)).result(120)


@pytest.fixture(params=[*GAMES, *["python, as on Windows"] * FORKS])
def kind(request, monkeypatch):
    if request.param in GAMES:
        return request.param
    monkeypatch.setattr("uncheese.runner.worker.FORKS", False)
    return "python"


@pytest.mark.slow
def test_each_fault_is_an_outcome_and_the_next_run_plays(tmp_path, kind):
    causes = {"DA": "segfault", "DB": "exit", "DC": "raise", "DD": "hang"}
    faults = [{"after": after, "do": cause} for after, cause in causes.items()]
    # The children hold the game's pipes open, which must not turn a crash into a hang.
    scenario = make_lock(tmp_path, kind, timeout=2, faults=faults, children=True)
    with closing(Pool(scenario, 1)) as pool:
        segfault, exit_, error, hang = outcomes = [play(pool, after) for after in causes]
        assert play(pool, "ABC").success
        assert len([each for each in processes_in(tmp_path) if "-c" in each.cmdline()]) == 2
    assert [each.ending for each in outcomes] == [Ending.CRASH] * 3 + [Ending.HANG]
    status, name = (0xC0000005, "access violation") if os.name == "nt" else (-11, "SIGSEGV")
    assert segfault.fault.exit_status == status and name in segfault.fault.message
    assert exit_.fault.exit_status == 7
    assert "is bent" in error.fault.message
    assert hang.fault.message == (
        "the game gave no reply in 2 s to step 2 (D). "
        "If it is only slow, raise timeout under [game]."
    )
    for outcome, (after, cause) in zip(outcomes, causes.items(), strict=True):
        assert f"about to {cause}" in outcome.fault.log
        assert (outcome.steps, outcome.played) == (2, run_of(after).inputs.actions)
    assert processes_in(tmp_path) == []


def test_a_dead_worker_still_tells_what_was_played(tmp_path):
    scenario = make_lock(tmp_path, "python", faults=[{"after": "DD", "do": "exit"}])
    held = Move("D", {"force": 2}, hold=5)
    actions, styles = [Move(index=5), "ILLEGAL", Move(index=3), "A"], ({}, {}, {"D": held}, {})
    with closing(Pool(scenario, 1)) as pool:
        outcome = play(pool, actions, styles=styles)
    assert (outcome.steps, outcome.played, outcome.skipped) == (3, (Move("B"), held), (1,))


def test_the_timeout_is_for_one_reply_and_not_for_the_run(tmp_path):
    with closing(Pool(make_lock(tmp_path, timeout=1.5, faults=[{"do": "dawdle"}]), 1)) as pool:
        assert play(pool, "DDDABC").success


def test_a_machine_that_slept_has_not_hung(tmp_path, monkeypatch):
    with closing(Pool(make_lock(tmp_path, faults=[{"do": "dawdle"}]), 1)) as pool:
        future = pool.submit(run_of("ABC"))
        wait_until(lambda: lines_of(tmp_path / "faults.txt"))
        awake = time.monotonic
        monkeypatch.setattr(time, "monotonic", lambda: awake() + 8 * 3600)
        assert future.result().success


@pytest.mark.parametrize(
    ("kind", "fault", "ending"),
    [
        ("stdio", "flood", Ending.HANG),
        ("stdio", "ramble", Ending.CRASH),
        ("python", "ramble in the log", Ending.HANG),
    ],
)
def test_endless_output_fills_nothing(tmp_path, kind, fault, ending):
    timeout = 0.7 if ending is Ending.HANG else 60
    scenario = make_lock(tmp_path, kind, timeout=timeout, faults=[{"after": "D", "do": fault}])
    memory = psutil.Process().memory_info().rss
    with closing(Pool(scenario, 1)) as pool:
        outcome = play(pool, "D")
        assert psutil.Process().memory_info().rss < memory + 30e6
    assert outcome.ending is ending
    assert 0 < len(outcome.fault.log) <= KEPT_LINES
    assert max(map(len, outcome.fault.log)) <= LONGEST_TEXT
    assert_no_process_is_left(tmp_path)


def test_a_new_process_run_is_the_first_of_its_process(tmp_path, kind):
    with closing(Pool(make_lock(tmp_path, kind, stiff_for=1), 1)) as pool:
        opened = [
            play(pool, "ABC", new_process=new_process).success
            for new_process in (False, False, True, False)
        ]
    assert opened == [False, True, False, True]
    assert len(set(lines_of(tmp_path / "starts.txt"))) == 2


@pytest.mark.parametrize("new_process", [False, True])
def test_a_game_that_dies_between_runs_costs_at_most_one(tmp_path, kind, new_process):
    with closing(Pool(make_lock(tmp_path, kind), 1)) as pool:
        play(pool, "A")
        game = psutil.Process(int(lines_of(tmp_path / "starts.txt")[0]))
        game.kill()
        wait_until(lambda: game not in processes_in(tmp_path))
        endings = [
            play(pool, "ABC", new_process=each).ending for each in (new_process, False, True, False)
        ]
    assert endings == [Ending.GOAL if new_process else Ending.CRASH] + [Ending.GOAL] * 3


def test_where_games_are_not_forked_a_spare_process_is_ready(tmp_path, monkeypatch):
    monkeypatch.setattr("uncheese.runner.worker.FORKS", False)
    with closing(Pool(make_lock(tmp_path, "python"), 1)) as pool:
        play(pool, "A")
        play(pool, "A", new_process=True)
        ready = [each.pid for each in processes_in(tmp_path)]
        assert play(pool, "ABC", new_process=True).success
    assert int(lines_of(tmp_path / "starts.txt")[2]) in ready
    assert_no_process_is_left(tmp_path)


def test_closing_ends_hung_games_and_their_children(tmp_path):
    scenario = make_lock(tmp_path, timeout=600, faults=[{"do": "hang"}], children=True)
    with closing(Pool(scenario, 2)) as pool:
        futures = [pool.submit(run_of("A")) for _ in range(4)]
        wait_until(lambda: len(lines_of(tmp_path / "faults.txt")) == 2)
    assert processes_in(tmp_path) == []
    assert all(future.cancelled() or future.exception() for future in futures)  # and no "crash"


@pytest.mark.parametrize(
    ("fault", "complaint"),
    [("exit", "exited with status 7"), ("hang", "3 s while starting.* start_timeout")],
)
def test_a_game_that_does_not_start_shows_its_last_words(tmp_path, fault, complaint):
    scenario = make_lock(tmp_path, faults=[{"at": "start", "do": fault}])
    game = scenario.game.model_copy(update={"start_timeout": 3})
    with (
        closing(Pool(scenario.model_copy(update={"game": game}), 1)) as pool,
        pytest.raises(GameUnusable, match=f"(?s)did not start.*{complaint}.*about to {fault}"),
    ):
        pool.start().result()
    assert processes_in(tmp_path) == []


@posix_only
def test_a_crash_leaves_no_core_dump(tmp_path):
    import resource

    (tmp_path / "limit.py").write_text(
        "from resource import *\nclass Game:\n"
        " actions = [str(getrlimit(RLIMIT_CORE)[0])]\n reset = step = print"
    )
    scenario = make_lock(tmp_path, "python")
    game = scenario.game.model_copy(update={"python": "limit.py:Game"})
    soft, hard = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))
    try:
        with closing(Pool(scenario.model_copy(update={"game": game}), 1)) as pool:
            assert pool.start().result().actions == ("0",)
    finally:
        resource.setrlimit(resource.RLIMIT_CORE, (soft, hard))


def test_only_a_study_that_knows_a_hang_stops_waiting_it_out():
    def seconds(hangs, adapts_timeout=True, new_process=False, slowest=0.0):
        return AdaptiveTimeout(10, adapts_timeout, hangs, slowest).seconds_for(
            run_of("A", new_process=new_process)
        )

    assert [seconds(hangs) for hangs in (0, 1, 2, 15, 16, 17)] == [10, 10, 0.5, 0.5, 10, 0.5]
    assert seconds(2, slowest=0.25) == 3
    assert (
        seconds(2, slowest=5)
        == seconds(2, new_process=True)
        == seconds(2, adapts_timeout=False)
        == 10
    )


def test_a_game_that_is_closed_runs_its_exit_handlers_and_loses_no_output(tmp_path):
    (tmp_path / "game.py").write_text(
        "import atexit\nlog = open('log', 'a')\natexit.register(log.write, 'end')\n"
        "class Game:\n actions = ['A']\n def reset(*_): return {'n': log.write('reset ')}\n"
        " step = reset"
    )
    with closing(Pool(Scenario(game={"python": "game.py:Game"}).located(tmp_path), 1)) as pool:
        pool.start().result()
        pool.submit(Run(Inputs(), seed=0)).result()
    assert (tmp_path / "log").read_text() == "reset end"
