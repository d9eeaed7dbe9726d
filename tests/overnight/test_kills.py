"""However uncheese is stopped, no process is left and nothing is lost."""

import json
import multiprocessing
import os
import random
import re
import signal
import time
from contextlib import suppress

import pytest

from tests.games.support import (
    Notices,
    answer_of,
    assert_no_process_is_left,
    lines_of,
    make_lock,
    posix_only,
    send,
    start_uncheese,
    wait_until,
)
from tests.overnight import doomed
from uncheese import Study, UsageError, resume, run_hunt, run_map
from uncheese.study import journal

pytestmark = pytest.mark.slow

BUDGET = 1500


@posix_only
@pytest.mark.parametrize(("verb", "start"), [("hunt", run_hunt), ("map", run_map)])
def test_twenty_kills_change_nothing(tmp_path, monkeypatch, verb, start):
    monkeypatch.setattr(journal, "CHECKPOINT_RUNS", doomed.CHECKPOINT_RUNS)
    faults = [{"share": 0.01, "step": 1, "do": "exit"}]
    scenario = make_lock(tmp_path, verb=verb, faults=faults, saves=True)
    undisturbed = start(scenario, out=tmp_path / "undisturbed", runs=BUDGET, workers=2)
    assert len(undisturbed.findings) + len(undisturbed.regions) >= 2
    assert undisturbed.info.snapshots == "own"

    make_lock(tmp_path, verb=verb, faults=faults, saves=True, children=True, pause=0.002)
    forks = multiprocessing.get_context("forkserver")  # which imports uncheese only once
    forks.set_forkserver_preload([doomed.__name__, "uncheese.map.level_set", "uncheese.map.search"])
    rng = random.Random(verb)
    for runs in sorted(rng.sample(range(BUDGET - 200), 20)):
        # Some die while they start, check the game or replay the journal.
        deadline = rng.uniform(0, 0.6) if rng.random() < 0.25 else 120
        moment = (runs, rng.uniform(0, 0.02), deadline)
        run_options = forks.Process(target=doomed.sit, args=(tmp_path, verb, BUDGET, *moment))
        run_options.start()
        run_options.join()
        assert run_options.exitcode == -signal.SIGKILL
        assert_no_process_is_left(tmp_path)

    stopped, notices = Study(tmp_path / "study"), Notices()
    assert stopped.status.state == "interrupted"
    assert 2 * doomed.CHECKPOINT_RUNS < stopped.status.runs < BUDGET
    resumed = resume(tmp_path / "study", workers=2, listener=notices)
    assert notices + lines_of(tmp_path / "notices.txt") == []
    assert answer_of(resumed) == answer_of(undisturbed)
    files = [sorted((each.folder / "findings").glob("*.json")) for each in (resumed, undisturbed)]
    assert [file.name for file in files[0]] == [file.name for file in files[1]]


def start_hunt(folder, *more):
    arguments = ["--time", "1h", "--workers", "2", "--out", "study", *more]
    return start_uncheese(folder, "hunt", "lock.toml", *arguments)


def has_finding(folder):
    with suppress(UsageError):
        return Study(folder / "study").findings


def test_ctrl_c_gives_a_summary_and_a_report(tmp_path):
    make_lock(tmp_path, children=True, pause=0.002)
    command = start_hunt(tmp_path)
    try:
        wait_until(lambda: has_finding(tmp_path))
        assert Study(tmp_path / "study").status.state == "running"
        with pytest.raises(UsageError, match="in use by another uncheese"):
            resume(tmp_path / "study")
        for _ in range(2):  # an impatient user
            send(command, "SIGINT")
            time.sleep(0.05)
        summary, log = command.communicate(timeout=20)
    finally:
        command.kill()
    # On a slow machine it has run for long enough to log its progress.
    complaints = re.sub(r"(?m)^\d+%: .* found.*\n(  Exploit: .*\n)*", "", log)
    assert (command.returncode, complaints) == (130, "")
    assert "Found 1 exploit" in summary and "uncheese resume study" in summary
    assert (tmp_path / "study" / "report.html").stat().st_size > 0
    assert_no_process_is_left(tmp_path)


@pytest.mark.parametrize("stop", ["SIGBREAK" if os.name == "nt" else "SIGTERM", "SIGKILL"])
def test_a_stop_while_the_game_hangs(tmp_path, stop):
    make_lock(tmp_path, timeout=600, children=True, faults=[{"do": "hang", "once": True}])
    command = start_hunt(tmp_path, "--json")
    try:
        wait_until(lambda: lines_of(tmp_path / "faults.txt"))
        send(command, stop)
        output, _ = command.communicate(timeout=20)
    finally:
        command.kill()
    assert_no_process_is_left(tmp_path)
    if stop != "SIGKILL":
        assert (command.returncode, json.loads(output)["state"]) == (130, "interrupted")
    assert resume(tmp_path / "study", runs=50, workers=1, listener=Notices()).status.runs > 0


def test_ctrl_c_ends_the_wait_for_a_game_to_attach(tmp_path):
    make_lock(tmp_path, "tcp")
    command = start_uncheese(tmp_path, "doctor", "lock.toml", "--attach")
    try:
        assert "Waiting for the game" in command.stderr.readline()
        send(command, "SIGINT")
        assert command.wait(20) == 130
    finally:
        command.kill()
        command.communicate()
    assert_no_process_is_left(tmp_path)
