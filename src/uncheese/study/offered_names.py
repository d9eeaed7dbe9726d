"""Asks a game for the names of its actions, which decide how a user's text is read."""

import random
from pathlib import Path

from uncheese.errors import UsageError
from uncheese.runner.pool import Runner, result_of
from uncheese.runs import Inputs, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.search.plans import ActionSpace
from uncheese.search.seeds import Lane, Seeds
from uncheese.study.preflight import OFFER_RUNS
from uncheese.study.seed_inputs import read_inputs


def offered_names(
    path: Path, scenario: Scenario, runner: Runner, seed: int, after: Inputs | None
) -> set[str]:
    """Returns the actions that a game lists, or else those that it offers as a file is played.

    A name that was offered may change how the file reads, and so what is offered after it.
    """
    info = result_of(runner.start())
    if info.lists_all:
        return set(info.actions or ())
    space, rng = ActionSpace(scenario, info, after), random.Random(seed)
    seeds, names = Seeds(seed, Lane.PREFLIGHT), set[str]()
    reading, runs_left = _reading(path, scenario, names), OFFER_RUNS
    while runs_left:
        if reading is None:
            inputs = space.random_inputs(rng)
        else:
            inputs = space.styled_inputs(space.plan_of(reading, rng), rng)
        outcome = result_of(runner.submit(Run(inputs, seeds.draw(), Purpose.PREFLIGHT)))
        names |= outcome.offered
        played, reading = reading, _reading(path, scenario, names)
        if reading == played:
            is_known = reading is not None and names.issuperset(reading.action_names)
            runs_left = 0 if is_known else runs_left - 1
    return names


def _reading(path: Path, scenario: Scenario, names: set[str]) -> Inputs | None:
    try:
        return read_inputs(path, scenario, names)
    except UsageError:  # a name that is yet to be offered may mend it
        return None
