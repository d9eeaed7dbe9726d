"""Learns where in a scenario's parameters the goal is too easy."""

from importlib import import_module

from uncheese.errors import UsageError, did_you_mean
from uncheese.results import Results
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.protocol import Search

METHODS = {"auto": "AutoMethod", "paper": "PaperMethod"}  # each in the package of its name


def new_search(
    method: str, scenario: Scenario, budget: Budget, seed: int, earlier: Results | None = None
) -> Search:
    """With `earlier`, its regions stand until new ones replace them, and its error stays spent."""
    from uncheese.map.frame import MapSearch

    if method not in METHODS:
        raise UsageError(f"A map has no method {method!r}. {did_you_mean(method, METHODS)}")
    factory = getattr(import_module(f"uncheese.map.{method}"), METHODS[method])
    return MapSearch(scenario, budget, seed, factory, earlier)
