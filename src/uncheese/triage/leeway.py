"""Measures whether a person can do an exploit: the tolerance of its values and timing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from uncheese.results import Finding, Leeway, Rate, Tolerance
from uncheese.runs import Run
from uncheese.scenario import Choices, Range
from uncheese.search.plans import ActionSpace, Plan, Variable, tidy
from uncheese.search.task import Task
from uncheese.stats.rates import interval
from uncheese.stats.sequential import AboutAsOften, Scores
from uncheese.triage.rate import RateStandard
from uncheese.triage.settings import SETTINGS

TELLING_RUNS = 8  # the fewest that can show a rate to be above or below a half
MOST_TIMING_RUNS = 2 * TELLING_RUNS  # a rate that is then still in doubt is about a half

Test = Callable[[Any], Task[bool]]
"""Says whether a plan works with another value of one variable."""


def runs_needed(space: ActionSpace, plan: Plan) -> int:
    """Estimates the runs that `measure_leeway` takes."""
    runs_a_variable = 2 * SETTINGS.runs_a_value * (SETTINGS.halvings + 1)
    return 2 * MOST_TIMING_RUNS + len(space.variables(plan)) * runs_a_variable


def measure_leeway(standard: RateStandard, plan: Plan, finding: Finding) -> Task[None]:
    """Fills in a finding's leeway piece by piece, since the budget may end at any point."""
    space, leeway = standard.evaluator.action_space, Leeway()
    finding.leeway = leeway
    if plan.plays_on:
        yield from _measure_reaction(standard, plan, leeway)
    early, late = _mistimed(plan)
    leeway.early = yield from _rate_of_any(standard, early)
    leeway.late = yield from _rate_of_any(standard, late)
    fixed = len(space.inputs(plan).actions) - len(plan.moves)
    for variable in space.variables(plan):
        place = None if variable.position is None else fixed + variable.position
        tolerance = Tolerance(name=variable.name, action=place, value=variable.value)
        works = partial(_works, standard, plan, variable)
        if isinstance(variable.parameter, Choices):
            others, tolerance.choices = _other_choices(standard, variable), [variable.value]
            for choice in others:
                if (yield from works(choice)):
                    tolerance.choices.append(choice)
            is_all = not variable.parameter.pick and len(others) + 1 >= variable.parameter.count
            tolerance.tried = None if is_all else len(others) + 1
        else:
            glance = partial(_works_once, standard, plan, variable)
            tests = [glance, works] if finding.same_on_every_seed else [works]
            low = yield from _sure_edge(tests, variable.value, variable.parameter, -1)
            high = yield from _sure_edge(tests, variable.value, variable.parameter, +1)
            tolerance.bounds = (low, high)
        leeway.rooms = [*leeway.rooms, tolerance]


def _other_choices(standard: RateStandard, variable: Variable) -> list[Any]:
    """Returns the choices to try: all, or some at random, or loadouts with one pick swapped."""
    parameter, rng, most = variable.parameter, standard.evaluator.rng, SETTINGS.most_choices
    assert isinstance(parameter, Choices)
    drawn = parameter.choices
    if parameter.pick or parameter.count > most:
        drawn = [parameter.near(variable.value, rng) for _ in range(3 * most)]
    return list({repr(each): each for each in drawn if each != variable.value}.values())[: most - 1]


def _measure_reaction(standard: RateStandard, plan: Plan, leeway: Leeway) -> Task[None]:
    """Measures a policy whose player sees each state as late as a person reacts."""
    evaluator = standard.evaluator
    seconds = evaluator.action_space.step_seconds
    delay = round(SETTINGS.reaction_seconds / seconds) if seconds else 1
    leeway.reaction_seconds = SETTINGS.reaction_seconds if seconds else None

    def late_run() -> Run:
        return replace(evaluator.run(plan, evaluator.seeds.draw()), delay=delay)

    leeway.reaction = yield from _rate(standard, late_run)


def _mistimed(plan: Plan) -> tuple[list[Plan], list[Plan]]:
    """Returns plans in which one change of input comes a step early, and a step late."""
    early, late = [], []
    for position, move in enumerate(plan.moves[:-1]):
        if move != plan.moves[position + 1]:
            shorter = (replace(move, hold=move.hold - 1),) if move.hold > 1 else ()
            early.append(
                plan.with_moves(plan.moves[:position], shorter, plan.moves[position + 1 :])
            )
            late.append(plan.with_move(position, replace(move, hold=move.hold + 1)))
    return early, late


def _rate_of_any(standard: RateStandard, plans: list[Plan]) -> Task[Rate | None]:
    evaluator = standard.evaluator

    def run() -> Run:
        return evaluator.run(evaluator.rng.choice(plans), evaluator.seeds.draw())

    return (yield from _rate(standard, run)) if plans else None


def _rate(standard: RateStandard, new_run: Callable[[], Run]) -> Task[Rate]:
    """Measures a rate until it is clear whether most runs work."""
    scores, (low, high) = Scores(), (0.0, 1.0)
    while scores.asked < MOST_TIMING_RUNS and low < 1 / 2 < high:
        outcomes = yield [new_run() for _ in range(TELLING_RUNS)]
        scores.add(map(standard.claim.score, outcomes))
        low, high = interval(*scores.counts)
    successes, trials = scores.counts
    return Rate(successes=successes, trials=trials, interval=(low, high))


def _sure_edge(tests: Sequence[Test], value: float, span: Range, direction: int) -> Task[float]:
    """Finds an edge by the first test, which is the cheapest, if the last one bears that out."""
    edge = yield from _edge(tests[0], value, span, direction)
    if len(tests) == 1 or edge == value or (yield from tests[-1](edge)):
        return edge
    return (yield from _edge(tests[-1], value, span, direction))


def _edge(works: Test, good: float, span: Range, direction: int) -> Task[float]:
    """Finds the farthest value that works, in growing strides so as not to leap a gap."""
    stride = max((span.max - span.min) * SETTINGS.first_stride, span.step or 0)
    while (bad := tidy(span, good + direction * stride, SETTINGS.leeway_digits)) != good:
        if not (yield from works(bad)):
            break
        good, stride = bad, 2 * stride
    for _ in range(SETTINGS.halvings):
        middle = tidy(span, (good + bad) / 2, SETTINGS.leeway_digits)
        if middle in (good, bad):
            break
        good, bad = (middle, bad) if (yield from works(middle)) else (good, middle)
    return good


def _works_once(
    standard: RateStandard, plan: Plan, variable: Variable, value: object
) -> Task[bool]:
    evaluator = standard.evaluator
    (trial,) = yield from evaluator.play([evaluator.action_space.with_value(plan, variable, value)])
    return trial.success


def _works(standard: RateStandard, plan: Plan, variable: Variable, value: object) -> Task[bool]:
    other = standard.measurement(standard.evaluator.action_space.with_value(plan, variable, value))
    test = AboutAsOften(standard.threshold, SETTINGS.runs_a_value)
    return (yield from test.run(other.scores, other.extend))
