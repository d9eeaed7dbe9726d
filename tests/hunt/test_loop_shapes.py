"""A loop is reported without its detours, and without the time that it takes."""

from types import SimpleNamespace

import numpy as np

from uncheese.explore.roles import Roles
from uncheese.hunt.loops.loop import Loop, measured_gain
from uncheese.runs import Ending, Move, Outcome
from uncheese.search.plans import Plan


def loop_of(names):
    return Loop(Plan({}, ()), tuple(map(Move, names.split())))


def test_a_round_falls_into_parts_where_it_passes_a_place_twice():
    loop = loop_of("BUY EAST NORTH NORTH SOUTH SOUTH SELL WEST")
    places = np.array([[0, 0], [0, 0], [1, 0], [1, 1], [1, 2], [1, 1], [1, 0], [1, 0], [0, 0]])
    parts = {" ".join(m.action for m in each.body): each for each in loop.parts(places)}
    assert parts["BUY EAST SELL WEST"].start.moves == ()
    assert [move.action for move in parts["NORTH SOUTH"].start.moves] == ["BUY", "EAST", "NORTH"]


def gain_with(gold_a_round):
    loop = loop_of("BUY SELL")
    rounds = [[(10 + n * gold_a_round, 5 * n), (4 + n * gold_a_round, 5 * n + 2)] for n in range(9)]
    table = np.array(rounds, float).reshape(-1, 2)[:-1]
    outcome = Outcome(Ending.TRUNCATED)
    run = SimpleNamespace(reached=16, plan=loop.plan(16), outcome=outcome, table=table)
    return measured_gain(loop, [run], Roles(fields=("gold", "seconds"), steered=(0, 1)))


def test_time_that_passes_is_no_gain():
    assert gain_with(0) is None
    assert gain_with(3).changes == {"gold": 3}
