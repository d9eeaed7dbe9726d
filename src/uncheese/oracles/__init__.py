"""Oracles say what counts as a hit. Each is a subclass of `Oracle` in a module of this package."""

import sys

from uncheese.oracles.base import Oracle
from uncheese.plugins import subclasses_in
from uncheese.scenario import Scenario


def oracles_for(scenario: Scenario) -> list[Oracle]:
    """Returns every oracle that watches this scenario's runs."""
    kinds = subclasses_in(sys.modules[__name__], Oracle)
    return [oracle for each in kinds for oracle in each.for_scenario(scenario)]
