"""Learns where in a scenario's parameters the goal is too easy."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from uncheese.errors import UsageError, did_you_mean
from uncheese.results import Results, Rule
from uncheese.runs import Values
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.task import Search

if TYPE_CHECKING:
    from uncheese.map.models.predictor import Predictor


# By name, since only a running map should pay for importing one.
METHODS = {"auto": "level_set:LevelSetMethod", "paper": "paper.method:PaperMethod"}


def new_search(
    method: str,
    scenario: Scenario,
    budget: Budget,
    seed: int,
    earlier: Results | None = None,
    leaks: bool = False,
) -> Search:
    """Makes a map's search.

    With `earlier`, its regions stand until new ones replace them, and its error stays spent.

    Where the game's reset `leaks`, each run of the proof gets a new process.
    """
    from uncheese.map.search import MapSearch

    if method not in METHODS:
        raise UsageError(f"A map has no method {method!r}. {did_you_mean(method, METHODS)}")
    factory = resolve_name(f"uncheese.map.{METHODS[method]}")
    return MapSearch(scenario, budget, seed, factory, earlier, leaks)


def predictor(
    scenario: Scenario,
    values: Sequence[Values],
    scores: Sequence[float | None],
    rules: Sequence[Rule] = (),
) -> "Predictor":
    """Fits a predictor to a study's runs.

    A score is 1 or 0 for success, or the metric as the game gave it, or None for neither.

    The study's rules, if given, show the fit where to start.
    """
    from uncheese.map.models.predictor import Predictor

    return Predictor(scenario, values, scores, rules)
