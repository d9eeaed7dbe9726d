"""The levels to cross, with the cells that someone who knows each game would give Go-Explore."""

from collections.abc import Callable
from typing import NamedTuple

from uncheese import Scenario


class Task(NamedTuple):
    game: str
    when: str
    length: int
    most_steps: int
    cell_of: Callable[..., tuple]  # for the peer alone
    unless: str | None = None

    def scenario(self):
        return Scenario(
            game={"python": f"{__package__}.{self.game}"},
            goal={"when": self.when, "unless": self.unless, "kind": "bug"},
            hunt={"length": self.length},
        )


def grid_cell(x, y, holds, open, locked, **_):
    return x, y, holds, open, locked


def montezuma_cell(ram, **_):
    room, x, y, inventory = ram[3], ram[42], ram[43], ram[65]
    return room, x // 8, y // 8, inventory


def crafter_cell(x, y, wood, stone, tables, wood_pickaxe, **_):
    return x // 4, y // 4, min(wood, 3), min(stone, 4), min(tables, 2), wood_pickaxe > 0


def doom_cell(x, y, angle, **_):
    return x // 64, y // 64, angle // 90


ONE_LIFE = "lives < start.lives"
TASKS = {
    "MiniGrid MultiRoom": Task("grid:MultiRoom", "won", 200, 100_000, grid_cell),
    "MiniGrid KeyCorridor": Task("grid:KeyCorridor", "won", 500, 200_000, grid_cell),
    "Montezuma, first key": Task(
        "atari:Montezuma", "score >= 100", 300, 40_000, montezuma_cell, ONE_LIFE
    ),
    "Montezuma, four rooms": Task(
        "atari:Montezuma", "rooms >= 4", 1000, 60_000, montezuma_cell, ONE_LIFE
    ),
    "Crafter, stone pickaxe": Task("craft:Crafter", "stone_pickaxe > 0", 200, 40_000, crafter_cell),
    "Doom, My Way Home": Task("doom:MyWayHome", "won", 525, 20_000, doom_cell),
}
