"""Routes, the snapshots along them, and the cells that a player is told of."""

import pickle

import pytest

from uncheese import Move
from uncheese.cells import KnownCells, depth_of
from uncheese.explore.routes import (
    MOST_BYTES,
    SAVE_EVERY,
    Origin,
    Route,
    Snapshot,
    SnapshotCache,
    parents_first,
)

ORIGIN = Origin({}, 0)


def test_a_player_is_told_of_the_latest_cells():
    known = KnownCells(size=3)
    for key in (7, 256, 1, 65_536, 1):
        known.put(key, depth=key + 1)
    depths = [depth_of(known.packed(), key) for key in (7, 256, 1, 65_536, 0)]
    assert depths == [None, 257, 2, 65_537, None]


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
    assert 500 < len(cache.routes()) <= MOST_BYTES / len(data)
    earlier = next(route for route in long_route.backwards() if route.depth == 5003)
    assert 0 < earlier.depth - cache.nearest(earlier, ORIGIN).depth < SAVE_EVERY
    assert cache.nearest(earlier, Origin({}, seed=1)) is None
