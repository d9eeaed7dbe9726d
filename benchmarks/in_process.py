"""Plays runs and tasks inside this process, on a game or on a plain function."""

from uncheese.games import open_game
from uncheese.runner.episode import Host
from uncheese.runs import GOAL, Ending, Hit, Outcome
from uncheese.signatures import Signature

GOAL_HITS = (Hit(GOAL, 1, Signature()),)


def run_player(scenario):
    """Returns a function from a run to its outcome."""
    return Host(scenario, open_game(scenario)).play


def finish(task, play=None):
    """Plays a task's runs one by one, and returns its value."""
    outcomes = None
    try:
        while True:
            outcomes = list(map(play, task.send(outcomes)))
    except StopIteration as end:
        return end.value


def as_task(score_points):
    """Turns a function of a table of points into a task that asks for no run."""

    def task(table):
        yield from ()
        return score_points(table)

    return task


def one_step(is_won):
    """Returns the outcome of a run that won or lost at once."""
    if is_won:
        return Outcome(Ending.GOAL, steps=1, hits=GOAL_HITS)
    return Outcome(Ending.TERMINATED, steps=1)
