"""Searches around an old finding, since moving a wall breaks its inputs and fixes nothing."""

from collections.abc import Mapping, Sequence

from uncheese.check.bench import Bench
from uncheese.hunt import new_hunt
from uncheese.hunt.faults import FaultWatch
from uncheese.hunt.quest import Quest
from uncheese.results import Finding, Results
from uncheese.runs import Inputs, Values
from uncheese.scenario import Parameter, Range, Scenario
from uncheese.search.budget import Budget, Limits

REACH = 0.15  # of a parameter's range, to either side


def around(space: Mapping[str, Parameter], points: Sequence[Values]) -> dict[str, Parameter]:
    """The ranges that hold the points, and a little more. Choices stay open."""
    near = dict(space)
    for name, span in space.items():
        values = [point[name] for point in points if name in point]
        if isinstance(span, Range) and values:
            reach = max(REACH * (span.max - span.min), span.step or 0)
            low, high = span.nearest(min(values) - reach), span.nearest(max(values) + reach)
            if low < high:
                near[name] = Range(min=low, max=high, step=span.step)
    return near


def hunt_near(
    bench: Bench, inputs: Inputs, others: Sequence[Finding], runs: int, *, anywhere: bool
) -> Results:
    """`others` have checks of their own, so their kinds are not taken for this one, moved."""
    scenario = _long_enough(bench.scenario, inputs)
    if anywhere:
        quest = Quest(scenario, bench.info, max_findings=1, starts=[inputs])
    else:
        scenario = scenario.narrowed(around(scenario.hunt_space, [inputs.parameters]))
        quest = Quest(scenario, bench.info, 1, starts=[inputs], accepted=others, near=inputs)
    budget = Budget(Limits(runs=runs))
    search = FaultWatch(new_hunt("auto", quest, budget, bench.seed), bench.info, bench.seed)
    return bench.search(search, budget)


def _long_enough(scenario: Scenario, inputs: Inputs) -> Scenario:
    """A finding that began where another ended is longer than its scenario allows."""
    length = len(inputs.actions) - len(scenario.opening_lines)
    if length <= scenario.hunt.length:
        return scenario
    hunt = scenario.hunt.model_copy(update={"length": length + scenario.hunt.length})
    return scenario.model_copy(update={"hunt": hunt})
