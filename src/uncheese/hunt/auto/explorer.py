"""Returns to a rarely seen or a near state, and plays on from there."""

from collections.abc import Callable

from uncheese.hunt.auto.archive import Cell, Rank, Route
from uncheese.hunt.auto.atlas import Atlas
from uncheese.hunt.auto.moves import looped, nudged, rollout
from uncheese.hunt.candidate import Trial
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.search.protocol import Task

OUTWARDS = 0.25
EFFECTS = 0.2
BY_HINT = 0.35
FROM_SCRATCH = 0.1
NUDGES = 0.3
LOOPS = 0.12
CYCLES = 0.12


class Explorer:
    def __init__(self, lab: Lab, atlas: Atlas, on_success: Callable[[Trial], None]) -> None:
        self._lab, self._atlas, self._on_success = lab, atlas, on_success
        self._starts: list[Plan] = []

    def start_from(self, trials: list[Trial]) -> None:
        self._starts.append(trials[0].plan)
        for trial in trials[:4]:
            self._learn(trial, None, None)

    def next_task(self) -> Task[None]:
        lab, rng = self._lab, self._lab.rng
        if self._starts and rng.random() < 1 / (2 + lab.budget.runs / 1000):
            return self._play(self._near(rng.choice(self._starts)))
        if rng.random() < CYCLES and (plan := self._atlas.cycles.next_plan(lab.repertoire.length)):
            return self._play(plan)
        if not self._atlas.archive or rng.random() < FROM_SCRATCH:
            return self._play(self._extended(Plan(lab.repertoire.random_values(rng), ()), None))
        cell = self._atlas.archive.choose(rng, len(lab.repertoire.names), self._rank())
        plan = cell.route.plan
        if lab.repertoire.dials(plan) and rng.random() < NUDGES:
            return self._play(self._extended(nudged(lab, plan, len(plan.moves)), None))
        return self._play(self._extended(plan, cell), cell)

    def _rank(self) -> Rank | None:
        """Towards the hint, or out along one field, or, mostly, no way in particular."""
        lab, archive = self._lab, self._atlas.archive
        if lab.scenario.goal.near is not None and lab.rng.random() < BY_HINT:
            return lambda route: route.hint
        if archive and archive.lenses.columns and lab.rng.random() < OUTWARDS:
            column, sign = lab.rng.choice(archive.lenses.columns), lab.rng.choice((-1, 1))
            return lambda route: sign * float(lab.features.widened(route.row)[column])
        return None

    def _near(self, start: Plan) -> Plan:
        """Leaves the user's inputs somewhere, and may take them up again after a detour."""
        lab, rng = self._lab, self._lab.rng
        leave = len(start.moves) - int(len(start.moves) * rng.random() ** 2)
        plan = start.with_moves(start.moves[:leave])
        if lab.repertoire.dials(plan) and rng.random() < NUDGES:
            plan = nudged(lab, plan, leave)
        if rng.random() < 0.3:
            return self._extended(plan, None)
        leave, rejoin = max(leave - 1, 0), max(leave - 1, 0) + rng.randrange(3)
        detour = rollout(lab, rng.randrange(3))
        moves = plan.moves[:leave] + detour + start.moves[rejoin:]
        return plan.with_moves(moves[: max(lab.repertoire.length, len(start.moves))])

    def _extended(self, plan: Plan, cell: Cell | None) -> Plan:
        lab, rng = self._lab, self._lab.rng
        room = lab.repertoire.length - len(plan.moves)
        if room <= 0:
            plan = plan.with_moves(plan.moves[: rng.randrange(len(plan.moves) or 1)])
            room, cell = lab.repertoire.length - len(plan.moves), None
        untried = [name for name in lab.repertoire.names if cell and name not in cell.exits]
        first = lab.repertoire.move(rng.choice(untried), rng) if untried and room else None
        if rng.random() < EFFECTS and not untried:
            plan = plan.with_moves(plan.moves, self._atlas.effects.draw(rng)[:room])
            room = lab.repertoire.length - len(plan.moves)
        if plan.moves and rng.random() < LOOPS:
            more = rollout(lab, min(rng.randrange(3), room), first)
            return looped(lab, plan.with_moves(plan.moves, more), len(plan.moves) + len(more))
        count = room if not plan.moves else min(room, rng.randint(2, 6 + len(plan.moves)))
        return plan.with_moves(plan.moves, rollout(lab, count, first))

    def _play(self, plan: Plan, cell: Cell | None = None) -> Task[None]:
        lab, archive = self._lab, self._atlas.archive
        route = cell.route if cell else None
        # A bug may need both a rare seed and a long way, so some runs keep the seed.
        keeps_seed = route and lab.seeks_bug and lab.rng.random() < 0.3
        (trial,) = yield from lab.play([plan], [route.seed] if route and keeps_seed else ())
        if (
            route is None
            or archive is not self._atlas.archive
            or not _begins_with(plan, route.plan)
        ):
            cell = route = None
        self._learn(trial, cell, route)

    def _learn(self, trial: Trial, cell: Cell | None, route: Route | None) -> None:
        self._atlas.learn(trial, cell, route)
        if trial.success:
            self._on_success(trial)


def _begins_with(plan: Plan, start: Plan) -> bool:
    return plan.moves[: len(start.moves)] == start.moves
