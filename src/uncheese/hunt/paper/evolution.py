"""The two layers: action sequences, and values for the opening's arguments and the setup.

Where the paper is silent:

- Each generation runs the whole population, and its children replace the least fit (`offspring`
  of it). Fitness is never carried over, as it depends on the other layer.
- A population is a set, so a child that is already in it is drawn again.
- Half of the operators are crossovers, and half are targeted when the parent has a losing place.
- `l` and `o` default to the whole of the other population. With both set, pairings are dealt
  evenly until each sequence has `l` and each combination `o`. Fitness is compared per run.
- `lose_goal` defaults to the worst hint seen so far, as section 5.2 sets it to `max_penalty`.
- A mutation range defaults to a tenth of the parameter's range.
- An action's own arguments and hold are part of its gene, and are redrawn when that mutates.
- With no parameters there is one layer, as in section 3.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TypeVar

from uncheese.explore.context import HuntContext, Trace
from uncheese.hunt.paper import operators
from uncheese.hunt.paper.fitness import Scale, fit, fitp, losing_position
from uncheese.results import Results
from uncheese.runs import Move, Outcome, Run, Values
from uncheese.scenario import Choices
from uncheese.search.plans import INDEXES, Plan, tidy
from uncheese.search.task import Task

DEFAULT_MUTATION_RANGE = 0.1
MOST_DRAWS = 20  # of one child, since a small game may have no new one

T = TypeVar("T")


@dataclass(frozen=True)
class Gene:
    """One place in a sequence: an index, and how each action would be played there."""

    index: int
    styles: dict[str, Move]


@dataclass
class ActionSequence:
    """An individual of the first layer."""

    genes: tuple[Gene, ...]
    losing_places: list[int] = field(default_factory=list, compare=False)


class Evolution:
    """The paper's genetic algorithm."""

    def __init__(self, context: HuntContext) -> None:
        self._context, self._rng, self._settings = context, context.rng, context.scenario.hunt.paper
        action_space = context.action_space
        self._indexes = INDEXES if action_space.takes_offers else len(action_space.names) or INDEXES
        layered = self._settings.combinations if action_space.space else 1
        self._combinations = [action_space.random_values(self._rng) for _ in range(layered)]
        self._sequences = [
            ActionSequence(tuple(self._gene(None) for _ in range(action_space.blind_length)))
            for _ in range(self._settings.sequences)
        ]
        self._worst_hint = -math.inf
        self._is_breeding = False

    def results(self) -> Results:
        return Results()

    def next_task(self) -> Task[None] | None:
        if self._is_breeding:
            return None
        self._is_breeding = True
        return self._generation()

    def start_from(self, traces: list[Trace]) -> None:
        """Takes a plan's values, but not its actions, since a name has no one index."""
        self._combinations[-1] = traces[0].plan.values

    def _generation(self) -> Task[None]:
        context, settings = self._context, self._settings
        pairs = self._pairings() * settings.k
        plans = [self._plan(*pair) for pair in pairs]
        runs = [self._run(plan, sequence) for plan, (sequence, _) in zip(plans, pairs, strict=True)]
        by_sequence: list[list[Outcome]] = [[] for _ in self._sequences]
        by_combination: list[list[Outcome]] = [[] for _ in self._combinations]
        traces = yield from context.play_runs(plans, runs)
        for (sequence, combination), plan, trace in zip(pairs, plans, traces, strict=True):
            by_sequence[sequence].append(trace.outcome)
            by_combination[combination].append(trace.outcome)
            self._worst_hint = max([self._worst_hint, *trace.outcome.hints])
            if trace.success:
                has_styles = any(move.args or move.hold > 1 for move in trace.played.moves)
                context.offer(
                    trace, trace.plan if has_styles or context.action_space.styles else plan
                )

        length = len(runs[0].inputs.actions)
        scale = Scale.of((trace.outcome for trace in traces), length, settings.unplayed)
        for individual, outcomes in zip(self._sequences, by_sequence, strict=True):
            individual.losing_places = self._losing_places(outcomes, length - len(individual.genes))
        if self._sequences[0].genes:
            fitness = [fit(each, scale) / len(each) for each in by_sequence]
            self._sequences = self._bred(self._sequences, fitness, self._child_sequence)
        if context.action_space.space:
            weights = (settings.w_seqfit, settings.w_next)
            fitness = [fitp(each, scale, *weights) / len(each) for each in by_combination]
            self._combinations = self._bred(self._combinations, fitness, self._child_values)
        self._is_breeding = False

    def _pairings(self) -> list[tuple[int, int]]:
        sequences, combinations = len(self._sequences), len(self._combinations)
        asked = max(sequences * (self._settings.l or 0), combinations * (self._settings.o or 0))
        count = max(asked, sequences, combinations) if asked else math.inf
        order = self._rng.sample(range(combinations), combinations)
        # Along the diagonals of the table of pairs, which deals both sides evenly.
        cycle = math.lcm(sequences, combinations)
        return [
            (turn % sequences, order[(turn + turn // cycle) % combinations])
            for turn in range(int(min(count, sequences * combinations)))
        ]

    def _plan(self, sequence: int, combination: int) -> Plan:
        moves = tuple(map(self._move, self._sequences[sequence].genes))
        return Plan(self._combinations[combination], moves)

    def _move(self, gene: Gene) -> Move:
        space = self._context.action_space
        if not space.is_narrowed:
            return Move(index=gene.index)
        name = space.names[gene.index % len(space.names)]
        return gene.styles.get(name) or Move(name)

    def _run(self, plan: Plan, sequence: int) -> Run:
        run = self._context.evaluator.run(plan, self._context.evaluator.seeds.draw())
        if not run.inputs.styles:
            return run
        genes = self._sequences[sequence].genes
        styles = run.inputs.styles
        fixed = len(styles) - len(genes)
        own = (drawn | gene.styles for drawn, gene in zip(styles[fixed:], genes, strict=True))
        return replace(run, inputs=replace(run.inputs, styles=(*styles[:fixed], *own)))

    def _losing_places(self, outcomes: list[Outcome], openings: int) -> list[int]:
        settings = self._settings
        lose_goal = self._worst_hint if settings.lose_goal is None else settings.lose_goal
        positions = (
            losing_position(outcome.hints, lose_goal, ignore_previous=settings.ignore_previous)
            for outcome in outcomes
            if not outcome.success
        )
        return [j - 1 - openings for j in positions if j is not None and j > openings]

    def _bred(
        self, population: list[T], fitness: list[float], breed: Callable[[list[T]], T]
    ) -> list[T]:
        """Returns the fittest, and in place of the rest, children that are unlike all of those."""
        order = sorted(range(len(fitness)), key=fitness.__getitem__)
        ranked = [population[index] for index in order]
        bred = ranked[: -math.ceil(self._settings.offspring * len(ranked))]
        while len(bred) < len(ranked):
            children = (breed(ranked) for _ in range(MOST_DRAWS))
            bred.append(next((child for child in children if child not in bred), ranked[0]))
        return bred

    def _child_sequence(self, ranked: list[ActionSequence]) -> ActionSequence:
        settings, rng = self._settings, self._rng
        parent = operators.select(ranked, rng)
        genes, crosses = parent.genes, rng.random() < settings.crossover
        if parent.losing_places and rng.random() < settings.targeted:
            reach = settings.co_targ if crosses else settings.m_targ + 1
            place = operators.targeted_place(rng.choice(parent.losing_places), reach, rng)
        else:
            place = operators.random_cut(len(genes), rng) if crosses else rng.randrange(len(genes))
        if crosses:
            other = operators.select(ranked, rng)
            return ActionSequence(operators.crossover(genes, other.genes, place))
        return ActionSequence(operators.mutation(genes, place, self._gene(genes[place])))

    def _child_values(self, ranked: list[Values]) -> Values:
        rng = self._rng
        parent = operators.select(ranked, rng)
        if len(parent) > 1 and rng.random() < self._settings.crossover:
            other, cut = operators.select(ranked, rng), operators.random_cut(len(parent), rng)
            return dict(operators.crossover([*parent.items()], [*other.items()], cut))
        return self._mutated(parent)

    def _mutated(self, values: Values) -> Values:
        name = self._rng.choice(list(values))
        parameter = self._context.action_space.space[name]
        if isinstance(parameter, Choices):
            return values | {name: parameter.near(values[name], self._rng)}
        default = max(DEFAULT_MUTATION_RANGE * (parameter.max - parameter.min), parameter.step or 0)
        reach = self._settings.mutation_ranges.get(name, default)
        return values | {name: tidy(parameter, values[name] + self._rng.uniform(-reach, reach))}

    def _gene(self, instead_of: Gene | None) -> Gene:
        action_space, rng = self._context.action_space, self._rng
        if instead_of is None:
            index = rng.randrange(self._indexes)
        else:
            index = operators.other_index(instead_of.index, self._indexes, rng)
        return Gene(index, {name: action_space.move(name, rng) for name in action_space.styles})
