"""Plays runs and tasks inside this process, on a game or on a plain function."""

from contextlib import closing

from uncheese.games import open_game
from uncheese.hunt.search import HuntConfig
from uncheese.runner.episode import Host
from uncheese.runs import GOAL, Ending, Hit, Outcome
from uncheese.scan.search import new_scan
from uncheese.search.budget import Budget, Limits
from uncheese.search.plans import ActionSpace
from uncheese.search.scheduler import run_search
from uncheese.signatures import Signature
from uncheese.study.preflight import check_snapshots, run_preflight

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


def checked_info(scenario, host, budget, seed):
    """Plays the checks before a search, and returns what they show of the game."""

    def check(run):
        outcome = host.play(run)
        budget.steps += outcome.steps
        return outcome

    draw = ActionSpace(scenario, host.game.info).random_inputs
    preflight = finish(run_preflight(scenario, host.game.info, draw, seed, budget), check)
    finish(check_snapshots(preflight, budget), check)
    return preflight.info


def scan_here(scenario, steps, seed, **config):
    """A whole scan, but for the game's log. Returns its results."""
    with closing(open_game(scenario)) as game:
        host, budget = Host(scenario, game), Budget(Limits(steps=steps))
        info = checked_info(scenario, host, budget, seed)
        search = new_scan(HuntConfig(scenario, info, **config), budget, seed)
        return run_search(search, budget, host.play)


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
