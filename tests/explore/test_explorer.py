"""The explorer on small games: its judgement of fields, and where it goes first."""

from dataclasses import replace

import pytest

from tests.explore.rigs import Rig
from uncheese.search.budget import Budget, Limits

YARD = {"goal": {"when": "key and north > 99"}, "hunt": {"length": 100}}
MENU = "benchmarks.tasks.cases.menu_dupe.game:Game"
DUPE = {"goal": {"when": "own.gem + own.armour > 1"}, "hunt": {"length": 40}}


def names(roles, bins):
    return {roles.fields[column] for column, _ in bins}


@pytest.mark.parametrize("seed", range(3))
def test_a_place_and_a_key_make_the_cells_and_a_clock_and_noise_do_not(seed):
    roles = Rig("tests.explore.rigs:Yard", seed, **YARD).explore(3000).archive.roles
    assert names(roles, roles.place) == {"east", "north"}
    assert names(roles, roles.cell) == {"east", "north", "key"}


@pytest.mark.parametrize(
    ("seconds", "waited", "loads_anywhere", "are_new"),
    [(60, 9, True, False), (60, 1, True, True), (60, 9, False, True), (None, 9, True, True)],
)
def test_seeds_are_used_again_only_where_that_saves_time(seconds, waited, loads_anywhere, are_new):
    context = Rig("tests.explore.rigs:Yard", **YARD).context
    info = replace(context.config.info, loads_anywhere=loads_anywhere)
    context.config = replace(context.config, info=info)
    spent = {"steps": 1000, "timed_steps": 1000, "play_seconds": 10, "start_seconds": waited}
    context.budget = Budget(Limits(seconds=seconds), **spent)
    assert len({context.another_seed() for _ in range(20)}) == (20 if are_new else 1)


def test_it_reaches_every_state_of_a_small_game():
    archive = Rig("tests.explore.rigs:Yard", **YARD).explore(8000).archive
    assert len(archive.cells.elites) == 20 * 20 * 2


def test_the_question_takes_in_what_decides_the_offers_and_no_other_stock():
    roles = Rig(MENU, **DUPE).explore(3000).archive.roles
    asked = names(roles, roles.question)
    assert asked >= {"own.gem", "own.armour", "bag.gem", "bag.food", "tab:text"}
    assert not any(name.startswith(("made", "jobs", "own.wood")) for name in asked)


def test_searching_the_question_first_finds_a_short_trick_that_wandering_misses():
    def finds(seed, without):
        explorer = Rig(MENU, seed, [*without, "rare-code", "earlier-ways"], **DUPE).explore(1600)
        return "goal" in explorer.experience.transitions().hits

    assert sum(finds(seed, ()) for seed in range(5)) >= 4
    assert sum(finds(seed, ["shortest-first"]) for seed in range(5)) <= 2
