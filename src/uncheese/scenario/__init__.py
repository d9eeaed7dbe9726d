"""The question that a study asks: the game, what may vary, and the goal."""

from uncheese.scenario.file import load_scenario
from uncheese.scenario.model import Scenario
from uncheese.scenario.parameters import Choices, Parameter, Range

__all__ = ["Choices", "Parameter", "Range", "Scenario", "load_scenario"]
