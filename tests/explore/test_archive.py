"""The archive, fed with walks along a line."""

from collections import Counter
from itertools import accumulate

import pytest

from tests.explore.rigs import Rig
from uncheese.explore.archive import Archive
from uncheese.explore.feedbacks.cells import Cells
from uncheese.explore.legs import Leg
from uncheese.explore.roles import Roles
from uncheese.explore.routes import Origin, Route


@pytest.fixture
def rig():
    goal = {"when": "x > 99", "unless": "dead"}
    rig = Rig("tests.explore.rigs:Line", goal=goal, hunt={"length": 100})
    rig.trace("R")  # which shows the fields
    return rig


def new_archive(rig, width=0.0, is_exact=True):
    roles = Roles(tuple(rig.context.fields.names), place=((0, width),), is_exact=is_exact)
    return Archive(rig.context, roles, [Cells(roles)])


def walk(rig, archive, letters):
    trace, root = rig.trace(letters), Route()
    moves = [rig.explorer._moves.setdefault(move, move) for move in trace.played.moves]
    routes = list(accumulate(moves, Route.then, initial=root))
    return archive.add(Leg(trace, Origin({}, 0), root), routes)


def routes(archive):
    return {
        int(each.row[0]): "".join(move.action for move in each.route.moves())
        for each in archive.elites
    }


def test_each_cell_keeps_its_shortest_route(rig):
    walk(rig, archive := new_archive(rig), "RLRWR")
    assert routes(archive) == {0: "", 1: "R", 2: "RLRWR"}
    walk(rig, archive, "J")
    assert routes(archive) == {0: "", 1: "R", 2: "J"}


def test_only_a_run_that_reaches_something_new_has_news(rig):
    archive = new_archive(rig)
    assert [walk(rig, archive, each) > 0 for each in ("RR", "J", "RRR")] == [True, False, True]


def test_a_route_that_died_soon_after_gives_way_to_a_longer_one_that_lived(rig):
    walk(rig, archive := new_archive(rig), "JD")
    assert routes(archive)[2] == "J" and all(each.is_doomed for each in archive.elites)
    walk(rig, archive, "RR")
    assert routes(archive)[2] == "RR"


@pytest.mark.parametrize(("is_exact", "route"), [(True, "J"), (False, "RR")])
def test_a_much_used_route_gives_way_to_a_later_arrival_if_cells_hide_much(rig, is_exact, route):
    walk(rig, archive := new_archive(rig, is_exact=is_exact), "J")
    used = archive.elites[-1]
    used.starts = 10
    archive.update(used)
    walk(rig, archive, "RR")
    assert routes(archive)[2] == route


def test_what_is_seldom_seen_is_chosen_most_and_a_bias_overrides_that(rig):
    def commonest(bias):
        archive = new_archive(rig)
        for letters in ["RR"] * 50 + ["RRR"]:
            walk(rig, archive, letters)
        chosen = Counter(archive.choose(self, bias=bias).row[0] for self in range(30))
        return chosen.most_common(1)[0][0]

    assert commonest(None) == 3
    assert commonest(lambda elites: [-20 * each.row[0] for each in elites]) == 0


def test_a_cell_is_open_until_each_action_has_been_tried_there(rig):
    archive = new_archive(rig)
    for letter in "LRJ":
        walk(rig, archive, letter)
    start = next(iter(archive.cells.elites))
    assert archive.cells.untried(start) == ("W", "D")
    walk(rig, archive, "WD")
    assert archive.cells.untried(start) == () and start not in archive.cells.open


def test_a_coarser_grid_inherits_the_best_elite_of_each_cell(rig):
    walk(rig, old := new_archive(rig), "RRRRR")
    new = new_archive(rig, width=5)
    new.inherit(old, old.elites)
    assert routes(new) == {0: "", 3: "RRR"}
