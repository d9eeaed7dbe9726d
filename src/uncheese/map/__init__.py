"""Learns where in a scenario's parameters the goal is too easy."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from uncheese.oracles import oracles_for
from uncheese.results import Results, Rule
from uncheese.runs import GOAL, GameInfo, Values
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.plans import ScriptSpace
from uncheese.triage.pipeline import Triage, TriageConfig
from uncheese.triage.watch import TriagedSearch

if TYPE_CHECKING:
    from uncheese.map.models.predictor import Predictor


# By name, since only a running map should pay for importing one.
METHODS = {"auto": "level_set:LevelSetMethod", "paper": "paper.method:PaperMethod"}


def new_map(
    method: str,
    scenario: Scenario,
    info: GameInfo,
    budget: Budget,
    seed: int,
    earlier: Results | None = None,
) -> TriagedSearch:
    """Makes a map. With `earlier`, its regions stand until new ones replace them."""
    from uncheese.map.search import MapSearch

    factory = resolve_name(f"uncheese.map.{METHODS[method]}")
    triage = map_triage(scenario, info, budget, seed, TriageConfig(earlier=earlier))
    return TriagedSearch(
        MapSearch(scenario, budget, seed, factory, triage.auditor, earlier), triage
    )


def map_triage(
    scenario: Scenario,
    info: GameInfo,
    budget: Budget,
    seed: int,
    config: TriageConfig,
) -> Triage:
    """Makes findings of whatever a map's script hits, but for the goal, which makes regions."""
    oracles = [oracle for oracle in oracles_for(scenario) if oracle.name != GOAL]
    return Triage(oracles, ScriptSpace(scenario, info), info, budget, seed, config)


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
