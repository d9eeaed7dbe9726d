"""The archive, fed by hand with walks along a line."""

import pickle
import random
from collections import Counter

import numpy as np
import pytest

from uncheese import Move
from uncheese.cells import NEVER_SURVIVED, CellGrid, KnownCells, look_up
from uncheese.hunt.archive import Archive, Ranking
from uncheese.hunt.context import Trace
from uncheese.hunt.dynamics import Transitions
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.routes import Origin, Route, Snapshot, SnapshotCache, parents_first
from uncheese.hunt.settings import SETTINGS
from uncheese.hunt.walk import Leg, Walk
from uncheese.runs import Ending, Outcome
from uncheese.search.plans import Plan
from uncheese.signatures import Signature

STRIDES = {"L": -1, "R": 1, "J": 2, "W": 0}
ORIGIN = Origin({}, 0)


def new_archive(width=1.0):
    fitted = FittedGrid(CellGrid(place=((0, width),)), ("x",), (0,), (), is_exact=False)
    return Archive(fitted, length=100, actions=4, seed=0)


def walk(archive, letters, ending=Ending.TRUNCATED, transitions=None):
    moves = tuple(map(Move, letters))
    places = np.cumsum([0, *(STRIDES[letter] for letter in letters)])
    outcome, table = Outcome(ending, len(moves), moves), places.astype(np.float64)[:, None]
    trace = Trace(
        Plan({}, moves), len(moves), 0, outcome, "goal", Signature(), False, table=table, hints=()
    )
    leg = Leg(trace, ORIGIN, Route())
    options = {"transitions": transitions, "takes_shortcuts": True, "has_luck": False}
    Walk(archive, leg, table, places.tolist(), **options).offer_states(leg.base, 1.0, {})
    return archive


def cell_at(archive, place):
    return next(cell for cell in archive.cells.values() if cell.elite.row[0] == place)


def letters_of(route):
    return "".join(move.action for move in route.moves())


def routes(archive):
    return {int(each.elite.row[0]): letters_of(each.elite.route) for each in archive.cells.values()}


def test_each_cell_keeps_its_shortest_route_with_detours_cut_out():
    assert routes(walk(new_archive(), "RLRWR")) == {0: "", 1: "R", 2: "RR"}
    pieced = cell_at(walk(walk(new_archive(), "J"), "RRR"), 3).elite
    assert (letters_of(pieced.route), letters_of(pieced.as_seen)) == ("JR", "RRR")


def test_a_state_that_ended_the_game_is_no_cell_to_return_to():
    assert routes(walk(new_archive(), "RR", Ending.TERMINATED)) == {0: "", 1: "R"}


def test_a_route_that_died_soon_after_gives_way_to_a_longer_one_that_lived():
    archive = walk(new_archive(), "JR", Ending.FAILED)
    assert cell_at(archive, 2).elite.is_doomed
    assert routes(walk(archive, "RR"))[2] == "RR"


def test_a_route_that_seldom_arrives_gives_way_to_a_surer_one_unless_once_is_enough():
    transitions = Transitions()
    for after in (2, 0, 0, 0, 0, 0):
        transitions.learn([0, after], [Move("J")])

    def route_to_two(transitions):
        archive = walk(new_archive(), "J", transitions=transitions)
        return routes(walk(archive, "RR", transitions=transitions))[2]

    assert (route_to_two(transitions), route_to_two(None)) == ("RR", "J")


def test_a_cell_that_has_been_tried_keeps_later_arrivals_too():
    archive = walk(new_archive(width=10), "W")
    (cell,) = archive.cells.values()
    cell.elite.starts = 3
    walk(archive, "RRRLLRRLLRRLL")
    assert {cell.start(random.Random(seed)).route.depth for seed in range(200)} >= {0, 6}


def test_cells_that_are_seldom_seen_are_chosen_most_and_a_hint_overrides_that():
    def commonest(ranking):
        archive = new_archive()
        for letters in ["RR"] * 50 + ["RRR"]:
            walk(archive, letters)
        for cell in archive.cells.values():
            cell.elite.hint = float(cell.elite.row[0])
            archive.replace(cell, cell.elite)
        return Counter(int(archive.choose(ranking).elite.row[0]) for _ in range(30)).most_common(1)

    assert commonest(Ranking())[0][0] == 3
    assert commonest(Ranking(hint=20))[0][0] == 0


def test_a_coarser_grid_inherits_the_best_elite_of_each_cell():
    old, new = walk(new_archive(), "RRRRR"), new_archive(width=5)
    keys = new.fitted.grid.keys
    new.inherit(old, [(cell, keys(cell.elite.row.tolist())) for cell in old.cells.values()])
    assert routes(new) == {0: "", 3: "RRR"}


def test_an_explorer_is_told_of_the_latest_cells():
    known = KnownCells(size=3)
    for key in (7, 256, 1, 65_536, 1):
        known.put(key, depth=key + 1, tried=2**63)
    answers = [look_up(known.packed(), key) for key in (7, 256, 1, 65_536, 0)]
    assert [depth for depth, _ in answers] == [NEVER_SURVIVED, 257, 2, 65_537, NEVER_SURVIVED]
    assert answers[1][1] == 2**63


@pytest.fixture
def long_route():
    route, move = Route(), Move("R")
    for _ in range(10_000):
        route = route.then(move)
    return route


def test_a_long_route_can_be_pickled(long_route):
    assert pickle.loads(pickle.dumps(parents_first([long_route])))[-1].moves() == long_route.moves()


def test_snapshots_keep_to_their_cap_and_a_miss_falls_back_on_an_earlier_one(long_route):
    cache, data = SnapshotCache(), bytes(60_000)
    for route in parents_first([long_route]):
        cache.put(route, Snapshot(ORIGIN, data))
    assert 500 < len(cache.routes()) <= SETTINGS.snapshot_bytes / len(data)
    earlier = next(route for route in long_route.backwards() if route.depth == 5003)
    assert 0 < earlier.depth - cache.nearest(earlier, ORIGIN).depth < SETTINGS.save_every
    assert cache.nearest(earlier, Origin({}, seed=1)) is None
