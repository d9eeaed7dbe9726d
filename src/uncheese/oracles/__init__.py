"""Oracles say what counts as a hit. Each is a subclass of `Oracle` in a module of this package."""

from functools import cache
from importlib import import_module
from pkgutil import iter_modules

from uncheese.oracles.base import Oracle
from uncheese.scenario import Scenario


def oracles_for(scenario: Scenario) -> list[Oracle]:
    """Returns every oracle that watches this scenario's runs."""
    return [oracle for each in _oracle_classes() for oracle in each.for_scenario(scenario)]


@cache
def _oracle_classes() -> list[type[Oracle]]:
    modules = [import_module(each.name) for each in iter_modules(__path__, f"{__name__}.")]
    return [
        each
        for module in modules
        for each in vars(module).values()
        if isinstance(each, type) and issubclass(each, Oracle) and each is not Oracle
        if each.__module__ == module.__name__
    ]
