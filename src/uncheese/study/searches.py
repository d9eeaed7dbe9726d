"""Picks the search that a brief asks for."""

import math

from uncheese.evidence.error_budget import ErrorBudget
from uncheese.evidence.rates import runs_to_prove
from uncheese.hunt import METHODS as HUNT_METHODS
from uncheese.hunt import new_hunt
from uncheese.hunt.faults import FaultWatch
from uncheese.hunt.quest import Quest
from uncheese.map import METHODS as MAP_METHODS
from uncheese.map import new_search
from uncheese.results import Results
from uncheese.runs import GameInfo
from uncheese.scenario import Scenario
from uncheese.search.budget import Budget
from uncheese.search.protocol import Search
from uncheese.study.records import Brief

METHODS = {"hunt": tuple(HUNT_METHODS), "map": tuple(MAP_METHODS)}


def build_search(
    scenario: Scenario,
    brief: Brief,
    info: GameInfo,
    budget: Budget,
    seed: int,
    earlier: Results | None,
) -> FaultWatch:
    search: Search
    if brief.verb == "hunt":
        asked = (brief.max_findings, brief.starts, brief.after, brief.accepted)
        quest = Quest(scenario, info, *asked, from_finding=brief.from_finding)
        search = new_hunt(brief.method, quest, budget, seed, earlier)
    else:
        search = new_search(brief.method, scenario, budget, seed, earlier, info.leaks)
    return FaultWatch(search, info, seed, earlier, brief.accepted)


def budget_warning(scenario: Scenario, brief: Brief, budget: Budget, workers: int) -> list[str]:
    """After the opening checks, which show what a run costs."""
    if brief.verb == "hunt" and scenario.goal.kind == "bug":
        needed = 1.0
    elif brief.verb == "hunt":
        needed = runs_to_prove(1.0, scenario.hunt.reliability, ErrorBudget().peek())
    else:
        threshold = scenario.map.threshold if scenario.map.metric is None else 0.5
        needed = 3 * runs_to_prove(1.0, threshold, ErrorBudget().peek())
    pace_by_time = budget.limits.runs is None and budget.limits.steps is None
    left = budget.runs_left * (workers if pace_by_time else 1) if budget.runs else 0
    if left >= 2 * needed:
        return []
    return [
        f"The budget is too small to confirm anything: it leaves about {math.floor(left)} runs, "
        f"and even the easiest proof takes {needed:.0f} after the search. Give it more."
    ]
