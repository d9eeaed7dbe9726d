"""A study that is killed part of the way. It saves and checkpoints very often."""

import os
import signal
import threading
from pathlib import Path

from uncheese import api
from uncheese.study import driver, journal, saving

CHECKPOINT_RUNS = 300


class Assassin:
    def __init__(self, runs, delay):
        self._runs, self._delay = runs, delay

    def notice(self, text):
        with Path("notices.txt").open("a") as notices:
            print(text, file=notices)

    def progress(self, status, results):
        if status.runs >= self._runs:
            self.strike_in(self._delay)

    def strike_in(self, seconds):
        threading.Timer(seconds, os.kill, [os.getpid(), signal.SIGKILL]).start()


def sit(folder, verb, budget, runs, delay, deadline):
    """It dies `delay` seconds after it has played `runs`, or `deadline` seconds from now."""
    os.chdir(folder)
    journal.CHECKPOINT_RUNS = CHECKPOINT_RUNS
    driver.TICK_SECONDS, saving.SAVE_SECONDS = 0.01, (0.02, 0.03)
    assassin = Assassin(runs, delay)
    assassin.strike_in(deadline)
    if Path("study/study.sqlite").exists():
        api.resume("study", workers=1, listener=assassin)
    else:
        start = api.run_hunt if verb == "hunt" else api.run_map
        start("lock.toml", out="study", runs=budget, workers=1, listener=assassin)
