"""The tasks, each with the cells that someone who knows its game would give the peers."""

import hashlib
import os
from pathlib import Path
from typing import NamedTuple

from benchmarks.hunts import reactive, referee
from benchmarks.referee_games import referee_scenario
from uncheese import Scenario, load_scenario

CASES = Path(__file__).with_name("cases")
ICE_HOCKEY = Path(__file__).parents[2] / "examples" / "atari" / "ice-hockey.toml"
PROJECTS = "BENCHMARK_PROJECTS"  # the variable that names a folder of Godot projects
ONE_LIFE = "lives < start.lives"
STEPS = 40_000  # unless a task says otherwise


class Task(NamedTuple):
    """A question whose answer is known to be a finding."""

    scenario: Scenario
    cells: str = "state"  # an expression, which uncheese never sees
    steps: int = STEPS

    @property
    def verb(self):
        return "hunt" if self.scenario.goal.when else "scan"


def is_held_out(name):
    """Whether a task is in the half that nobody tunes on."""
    return hashlib.sha256(name.encode()).digest()[0] % 2 == 1


def far_goal(game, when, length, cells, steps=STEPS, unless=None):
    """Makes a task of reaching something once, in a game with no luck."""
    goal = {"when": when, "unless": unless, "kind": "bug"}
    return Task(Scenario(game=game, goal=goal, hunt={"length": length}), cells, steps)


def adapted(name, **game):
    return {"python": f"{__package__}.games.{name}", **game}


def atari(rom, score, x, y, *more):
    """Makes a task of scoring, on one life, about what Go-Explore does in 10,000 steps.

    The other numbers are the places in the game's memory that make a cell.
    """
    cells = ", ".join([f"ram[{x}] // 8", f"ram[{y}] // 8", *(f"ram[{at}]" for at in more)])
    cells += ", min(step // 20, 4)"  # which gets a peer through an opening tune
    game = {"atari": rom, "sticky": 0}
    return far_goal(game, f"score >= {score}", 1000, f"[{cells}, score]", unless=ONE_LIFE)


def montezuma(when, length, steps):
    cells = "[ram[3], ram[42] // 8, ram[43] // 8, ram[65]]"  # room, position and inventory
    return far_goal(adapted("atari:Montezuma"), when, length, cells, steps, ONE_LIFE)


def minigrid(level, length, steps):
    cells = "[x, y, holds, open, locked]"
    return far_goal(adapted(f"grid:{level}"), "won", length, cells, steps)


def control(name):
    when, _, steps = reactive.TASKS[name]
    scenario = Scenario(game={"gymnasium": name}, goal={"when": when}, hunt={"length": 200})
    return Task(scenario, "[round(20 * each) for each in obs]", steps)


def case(name, cells="state"):
    return Task(load_scenario(CASES / name / "scenario.toml"), cells)


TASKS = {
    "Montezuma, first key": montezuma("score >= 100", 300, STEPS),
    "Montezuma, four rooms": montezuma("rooms >= 4", 1000, 60_000),
    "Berzerk": atari("berzerk", 250, 19, 11, 92),
    "Frostbite": atari("frostbite", 100, 102, 100, 77),
    "Hero": atari("hero", 2900, 27, 31, 28),
    "Kangaroo": atari("kangaroo", 400, 17, 16),
    "Ms. Pac-Man": atari("ms_pacman", 1000, 10, 16),
    "Private Eye": atari("private_eye", 100, 63, 86, 92),
    "Q-bert": atari("qbert", 650, 43, 67),
    "Seaquest": atari("seaquest", 120, 70, 97, 62),
    "Venture": atari("venture", 300, 85, 26, 90),
    "MiniGrid MultiRoom": minigrid("MultiRoom", 200, 100_000),
    "MiniGrid KeyCorridor": minigrid("KeyCorridor", 500, 200_000),
    "MiniGrid DoorKey": minigrid("DoorKey", 200, STEPS),
    "MiniGrid LockedRoom": minigrid("LockedRoom", 200, STEPS),
    "Crafter, stone pickaxe": far_goal(
        adapted("craft:Crafter"),
        "stone_pickaxe > 0",
        200,
        "[x // 4, y // 4, min(wood, 3), min(stone, 4), min(tables, 2), wood_pickaxe > 0]",
    ),
    "Doom, My Way Home": far_goal(
        adapted("doom:MyWayHome", snapshots=False),
        "won",
        525,
        "[x // 64, y // 64, angle // 90]",
        20_000,
    ),
    **{name: control(name) for name in reactive.TASKS},
    **{
        f"referee's {name}": Task(referee_scenario(name, 0), steps=steps)
        for name, steps in referee.BUDGETS.items()
    },
    "Ice Hockey": Task(load_scenario(ICE_HOCKEY), "[ram[51] // 8, ram[52] // 8]"),
    "poker": Task(
        Scenario(
            game=adapted("poker:Poker", snapshots=False),
            goal={"when": "over and profit >= 5"},
            hunt={"length": 200},
        ),
        "[hand, profit // 5]",
    ),
    "bulk price": case("bulk_price", "[money // 2000, sum(parts[name] for name in parts) // 5]"),
    "card combo": case("card_combo", "[turn, dealt, energy, pile]"),
    "craft loop": case("craft_loop"),
    "four trades": case("four_trades"),
    "menu dupe": case("menu_dupe", "[tab, own.gem, own.armour, own.food, bag]"),
    "pillar dance": case("pillar_dance"),
    "save scum": case("save_scum", "[gold // 50, saved]"),
    "a bill that overflows": case("bug_overflow", "gold // 5000"),
    "a ring that stacks": case("stacking_ring", "[attack, ring]"),
    "a thin wall": case("escape_wall", "[x // 0.5, y // 0.5, heading // 45]"),
    "a hidden quest": case("error_hidden_steps"),
    "a dismissed pet": case("error_pet"),
    "a crafting loop": case("loop_crafting"),
    "a lift that leaves": case("softlock_lift"),
}


def task_named(name):
    """Returns a task of the table above, or else a scan of the Godot project of that name."""
    if name in TASKS:
        return TASKS[name]
    return Task(load_scenario(Path(os.environ[PROJECTS], name)), steps=10_000)
