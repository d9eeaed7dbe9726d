"""The archive, fed by hand with walks along a line."""

import random
from collections import Counter

import numpy as np

from uncheese import Move
from uncheese.hunt.archive import Archive
from uncheese.hunt.cells import CellGrids
from uncheese.hunt.context import Trace
from uncheese.runs import Ending, Outcome
from uncheese.search.plans import Plan
from uncheese.signatures import Signature

STRIDES = {"L": -1, "R": 1, "J": 2, "W": 0}


def walk(letters, ending=Ending.TRUNCATED, places=None):
    moves = tuple(map(Move, letters))
    places = places or np.cumsum([0, *(STRIDES[letter] for letter in letters)])
    outcome, table = Outcome(ending, len(moves), moves), np.array(places, np.float32)[:, None]
    return Trace(Plan({}, moves), len(moves), 0, outcome, "goal", Signature(), False, table, ())


def archive_of(*walks, always_arrives=False):
    archive = Archive(CellGrids.exact(1, random.Random(0)), always_arrives=always_arrives)
    for each in walks:
        archive.learn(each, None, None)
    return archive


def cell_at(archive, place):
    return next(cell for cell in archive.cells() if cell.elite.row[0] == place)


def routes(archive):
    elites = (cell.elite for cell in archive.cells())
    return {int(each.row[0]): "".join(move.action for move in each.plan.moves) for each in elites}


def test_each_cell_keeps_its_shortest_route_with_detours_cut_out():
    assert routes(archive_of(walk("RLRWR"))) == {0: "", 1: "R", 2: "RR"}
    assert routes(archive_of(walk("J"), walk("RRR")))[3] == "JR"


def test_a_state_that_ended_the_game_is_no_cell_to_return_to():
    assert routes(archive_of(walk("RR", Ending.TERMINATED))) == {0: "", 1: "R"}


def test_a_route_that_seldom_arrives_gives_way_to_a_surer_one_unless_once_is_enough():
    def route_after_slips(always_arrives):
        archive = archive_of(walk("J"), always_arrives=always_arrives)
        cell = cell_at(archive, 2)
        for _ in range(5):
            archive.learn(walk("J", places=[0, 0]), cell, cell.elite)
        archive.learn(walk("RR"), None, None)
        return routes(archive)[2]

    assert (route_after_slips(False), route_after_slips(True)) == ("RR", "J")


def test_a_shortcut_that_fails_goes_back_to_the_route_that_was_seen():
    archive = archive_of(walk("J"), walk("RRR"))
    cell = cell_at(archive, 3)
    archive.learn(walk("JR", places=[0, 2, 2]), cell, cell.elite)
    assert routes(archive)[3] == "RRR"


def test_cells_that_are_seldom_seen_are_chosen_most_and_a_rank_overrides_that():
    archive, rng = archive_of(*[walk("RR")] * 50, walk("RRR")), random.Random(0)

    def chosen(rank):
        return Counter(int(archive.choose(rng, 4, rank).elite.row[0]) for _ in range(200))

    assert chosen(None).most_common(1)[0][0] == 3
    assert chosen(lambda elite: elite.row[0]).most_common(1)[0][0] == 0


def test_coarser_grids_inherit_the_best_elite_of_each_cell():
    old = archive_of(walk("RRRRR"))
    new = Archive(CellGrids([(1.0, {0: 5.0})], [0], random.Random(0)), always_arrives=False)
    new.inherit(old, np.array([cell.elite.row for cell in old.cells()]))
    assert routes(new) == {0: "", 3: "RRR"}
