"""Plays a scenario's gold standard, and rates the paper's samplers against it."""

import math
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import closing
from dataclasses import dataclass
from functools import partial

import numpy as np

from uncheese.errors import GameUnusable, UsageError
from uncheese.map.method import Scoring
from uncheese.map.paper.accuracy import LearningCurve, gold_standard, grid_shape, learning_curve
from uncheese.map.space import Space
from uncheese.runner.pool import Pool, Runner
from uncheese.runs import Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.sections import SamplerName
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import in_flight_for
from uncheese.search.seeds import Seeds
from uncheese.stats.arrays import Floats
from uncheese.study.preflight import check_question, run_preflight, unusable
from uncheese.study.records import StudySpec

USUAL_CELLS = 1600  # in the whole grid, unless the user says how fine it is
MOST_CELLS = 1_000_000
MOST_PARAMETERS = 8
MOST_FAULTS_IN_A_ROW = 40


@dataclass(frozen=True)
class AccuracyConfig:
    """What `accuracy` is asked to measure."""

    samplers: Sequence[SamplerName]
    cells: int | None  # along each parameter
    repeats: int
    blur: int
    iterations: int
    seed: int


@dataclass(frozen=True)
class Accuracy:
    """The size of a gold standard, and each sampler's curve against it."""

    grid: tuple[int, ...]
    played_cells: int
    positive_cells: int
    curves: dict[SamplerName, LearningCurve]


class PointScorer:
    """Turns points into scores, each on a seed that it has not used before."""

    def __init__(
        self,
        scenario: Scenario,
        play_all: Callable[[Iterable[Run]], Iterable[Outcome]],
        seed: int,
    ) -> None:
        self._scenario, self._play_all, self._seeds = scenario, play_all, Seeds(seed)
        self._space, self._scoring = Space(scenario), Scoring(scenario)
        self._faults_in_a_row = 0

    def __call__(self, table: Floats) -> Floats:
        points = self._space.all_values(table)
        runs = (Run(self._scenario.scripted(values), self._seeds.draw()) for values in points)
        return np.array([self._score(outcome) for outcome in self._play_all(runs)])

    def _score(self, outcome: Outcome) -> float:
        self._faults_in_a_row = self._faults_in_a_row + 1 if outcome.faulted else 0
        if self._faults_in_a_row == MOST_FAULTS_IN_A_ROW:
            raise unusable(outcome, f"{MOST_FAULTS_IN_A_ROW} runs in a row")
        return self._scoring.score(outcome)


def with_sampler(scenario: Scenario, sampler: SamplerName) -> Scenario:
    paper = scenario.map.paper.model_copy(update={"sampler": sampler})
    return scenario.model_copy(update={"map": scenario.map.model_copy(update={"paper": paper})})


def measure_accuracy(
    scenario: Scenario, plan: AccuracyConfig, workers: int, notice: Callable[[str], None]
) -> Accuracy:
    check_question(scenario, "map")
    scenario = scenario.asking("map")
    cells, grid = _grid(Space(scenario), plan.cells)
    with closing(Pool(scenario, workers)) as runner:
        for remark in _preflight_remarks(scenario, runner, plan.seed):
            notice(remark)
        player = PointScorer(scenario, partial(_in_order, runner), plan.seed)
        runs = math.prod(grid) * plan.repeats
        notice(f"Playing a grid of {' x '.join(map(str, grid))} cells: up to {runs:,} runs.")
        truth = gold_standard(scenario, player, cells, plan.repeats).truth(plan.blur)
        if not len(truth.table):
            raise GameUnusable(
                "No cell of the grid could be played. Check [setup] and map.exclude."
            )
        curves = {}
        for sampler in dict.fromkeys(plan.samplers):
            notice(f"Sampling with {sampler} for {plan.iterations} iterations.")
            sampling = with_sampler(scenario, sampler)
            curves[sampler], _ = learning_curve(sampling, player, truth, plan.iterations, plan.seed)
    return Accuracy(grid, len(truth.table), int(truth.positive.sum()), curves)


def _grid(space: Space, cells: int | None) -> tuple[int, tuple[int, ...]]:
    if cells is None:
        fitting = (n for n in range(100, 2, -1) if math.prod(grid_shape(space, n)) <= USUAL_CELLS)
        cells = next(fitting, 3)
    grid = grid_shape(space, cells)
    if math.prod(grid) > MOST_CELLS or len(grid) > MOST_PARAMETERS:
        raise UsageError(
            f"A grid over {len(grid)} parameters with {math.prod(grid):,} cells is too large: the "
            f"limits are {MOST_PARAMETERS} and {MOST_CELLS:,}. Fix a parameter, or lower --cells."
        )
    return cells, grid


def _preflight_remarks(scenario: Scenario, runner: Runner, seed: int) -> list[str]:
    spec = StudySpec(
        verb="map",
        method="paper",
        seed=seed,
        in_flight=in_flight_for(runner.workers),
        scenario=scenario.as_table(),
        folder=scenario.folder,
        file=None,
    )
    return run_preflight(scenario, spec, runner, Budget(Limits())).remarks


def _in_order(runner: Runner, runs: Iterable[Run]) -> Iterator[Outcome]:
    flying: deque[Future[Outcome]] = deque()
    for run in runs:
        flying.append(runner.submit(run))
        if len(flying) >= in_flight_for(runner.workers):
            yield flying.popleft().result()
    yield from (future.result() for future in flying)
