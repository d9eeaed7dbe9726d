"""Finds the exploits in a game before its players do.

This is the whole public API. Its names load on first use, so that `uncheese --help`, and a game
that only wants `InvalidSetup`, do not wait for numpy.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from uncheese.errors import GameUnusable, InvalidSetup, UncheeseError, UsageError

if TYPE_CHECKING:
    from uncheese.api import resume, run_hunt, run_map
    from uncheese.check.diff import run_diff
    from uncheese.check.files import run_check
    from uncheese.results import Finding, Region, Rule
    from uncheese.runner.tls import Tls
    from uncheese.runs import Move
    from uncheese.scenario import Choices, Range, Scenario, load_scenario
    from uncheese.scenario.games import (
        AtariGame,
        CommandGame,
        FootballGame,
        GymnasiumGame,
        PythonGame,
    )
    from uncheese.scenario.hunt_settings import Hunt
    from uncheese.scenario.map_settings import Map
    from uncheese.scenario.model import Goal
    from uncheese.scenario.script import ActionStyle, ScriptLine
    from uncheese.study.stored import Study

_HOMES = {
    "api": ("resume", "run_hunt", "run_map"),
    "check.diff": ("run_diff",),
    "check.files": ("run_check",),
    "results": ("Finding", "Region", "Rule"),
    "runner.tls": ("Tls",),
    "runs": ("Move",),
    "scenario": ("Choices", "Range", "Scenario", "load_scenario"),
    "scenario.games": ("AtariGame", "CommandGame", "FootballGame", "GymnasiumGame", "PythonGame"),
    "scenario.hunt_settings": ("Hunt",),
    "scenario.map_settings": ("Map",),
    "scenario.model": ("Goal",),
    "scenario.script": ("ActionStyle", "ScriptLine"),
    "study.stored": ("Study",),
}

__all__ = [
    "ActionStyle", "AtariGame", "Choices", "CommandGame", "Finding", "FootballGame", "GameUnusable",
    "Goal", "GymnasiumGame", "Hunt", "InvalidSetup", "Map", "Move", "PythonGame", "Range", "Region",
    "Rule", "Scenario", "ScriptLine", "Study", "Tls", "UncheeseError", "UsageError",
    "load_scenario", "resume", "run_check", "run_diff", "run_hunt", "run_map",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{module}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
