"""Looks for a way on from one state: Go-Explore again, with an archive that begins there."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from itertools import accumulate, islice

import numpy as np

from uncheese.hunt.archive import Archive, Elite
from uncheese.hunt.context import HuntContext, Trace
from uncheese.hunt.emitters import (
    HoldEmitter,
    PlaceEmitter,
    Proposal,
    RarityEmitter,
    UntriedEmitter,
)
from uncheese.hunt.fields import Rows
from uncheese.hunt.grids import FittedGrid
from uncheese.hunt.model import GameModel
from uncheese.hunt.replays import Replays
from uncheese.hunt.returns import Returns
from uncheese.hunt.routes import Origin, Route
from uncheese.hunt.shares import Arm, in_drawn_order
from uncheese.hunt.walk import Leg
from uncheese.results import WaySearch
from uncheese.runs import Ending, Habit, Move
from uncheese.scan.graph import MoveLog, keys_of, stage_bins
from uncheese.scan.settings import SETTINGS
from uncheese.scan.underway import Ended, NewValues
from uncheese.search.plans import Plan
from uncheese.search.task import Task, together

FINISH_ORACLE = "scan.finish"


class _LocalModel(GameModel):
    """An archive of its own on a fixed grid, which shares another model's snapshots."""

    def __init__(self, context: HuntContext, main: GameModel, fitted: FittedGrid) -> None:
        super().__init__(context, _ignore)
        self.root, self.snapshots = main.root, main.snapshots
        self.uses_snapshots, self.last_news_at = main.uses_snapshots, context.own_steps
        space = context.action_space
        seed = context.rng.getrandbits(32)
        self.archive = Archive(fitted, space.length, len(space.names), seed)

    def _is_due(self) -> bool:
        return False

    def _is_sampled(self) -> bool:
        return False


def _ignore(*_: object) -> None:
    pass


class _KeptReturns(Returns):
    """Never takes a new seed, since that would begin in another state."""

    def _keeps_seed(self) -> bool:
        return True


class WayOut:
    """The search from the end of one route. It can be taken up again for more steps."""

    def __init__(
        self,
        context: HuntContext,
        main: GameModel,
        fitted: FittedGrid,
        log: MoveLog,
        start: tuple[Route, Origin],
        guides: Sequence[Trace] = (),
    ) -> None:
        """`guides` are runs that finished, which it tries to join."""
        self._context, self._log = context, log
        self._model = model = _LocalModel(context, main, fitted)
        assert model.archive
        self.archive, self._grid = model.archive, model.archive.fitted.grid
        self._returns = _KeptReturns(context, model)
        self._replays = Replays(context, main)
        emitters = (UntriedEmitter, PlaceEmitter, RarityEmitter, HoldEmitter)
        self._arms = [Arm(each(context, model)) for each in emitters]
        self.route, self.origin = start
        self._start = Elite(self.route, self.origin, copy(context.fields.defaults), 0, 0)
        self._guides: dict[int, list[tuple[Trace, int]]] = {}  # by place
        for guide in guides:
            for row, place in enumerate(self._places(guide.table[:-1])):
                self._guides.setdefault(place, []).append((guide, row))
        names = [] if fitted.is_exact else context.action_space.names
        held = context.rng.sample(names, min(len(names), SETTINGS.first_holds))
        self._to_hold = [context.action_space.move(name, context.rng) for name in held]
        self.values = NewValues()
        self.underway = Ended()
        self._features: dict[object, set[float]] = {}
        self.steps = self._runs = self._guided_steps = self._guided_cells = 0
        self._last_feature_at = self._longest_run = self._waited = self._last_cell_at = 0
        self._cells_at: list[int] = []  # how far it had explored when each was reached
        self._dearest_run = 1
        self.way: tuple[Move, ...] | None = None  # on from the route, if it has finished
        self.is_out = False
        self.is_doubted = False  # it has met states like others from which the game was finished
        self.leads_out: Callable[[Rows], bool] = lambda rows: False  # short of finishing

    @property
    def rows(self) -> Rows:
        """A state of each cell that it has reached, the first being where it began."""
        widened = self._context.fields.widened
        return np.array([widened(cell.elite.row) for cell in self.archive.cells.values()])

    @property
    def places(self) -> int:
        return len(self._features.get("place", ()))

    @property
    def is_exhausted(self) -> bool:
        """Whether it has tried every action in every state, but for clocks and noise."""
        archive, grid = self.archive, self._grid
        is_exact = archive.fitted.is_exact and not self._context.action_space.styles
        is_exact = is_exact and all(width == 1 for _, width in grid.gauges + grid.details)
        return is_exact and all(map(archive.is_exhausted, archive.cells.values()))

    @property
    def explored(self) -> int:
        """Its steps but for the waits, which try little."""
        return self.steps - self._waited

    @property
    def has_no_new_features(self) -> bool:
        """Whether it has long seen no new place, nor a new value of any one field."""
        return self.explored >= SETTINGS.dry_ratio * self._last_feature_at

    @property
    def has_no_new_cells(self) -> bool:
        """Whether it has had time to try each action often in each, and its second half found none.

        A few strays do not count where states are not tiles, since there are always more.
        """
        cells = len(self._cells_at)
        late = cells - bisect_right(self._cells_at, self.explored / 2)
        share, most = (0, 0) if self.archive.fitted.is_exact else SETTINGS.stray_cells
        return self.has_had_time_for(cells) and late <= min(share * cells, most)

    def has_had_time_for(self, states: int) -> bool:
        """Whether it could have tried each action a few times in each of this many states."""
        return self.explored >= SETTINGS.tries_an_action * states * len(self._context.actions)

    def summary(self) -> WaySearch:
        return WaySearch(
            steps=self.steps,
            states=len(self.archive.cells),
            last_new_at=self._last_cell_at,
            is_exhaustive=self.is_exhausted,
            longest_run=self._longest_run,
            unfinished=self.underway.unfinished,
        )

    def search(self, is_enough: Callable[[], bool], steps_left: Callable[[], float]) -> Task[bool]:
        """Plays until it is out, has nowhere to go or has looked enough. Says whether it is out."""
        if not self._runs:
            self._learn((yield from self._play(Proposal(self._start))))
        while not self.is_out and self.archive.cells and not is_enough():
            width = min(1 + self._runs // SETTINGS.runs_a_width, SETTINGS.most_width)
            if (width := int(min(width, steps_left() / self._dearest_run))) < 1:
                break
            yield from together([self._explore() for _ in range(width)])
        return self.is_out

    def wait(self, steps: int, may_go_on: Callable[[], bool]) -> Task[list[Trace]]:
        """Plays long runs from a plain reset until one lasts, since a way may open with time."""
        context, traces = self._context, list[Trace]()
        prefix = self.route.moves()
        for moves in islice(self._ways_to_wait(steps), SETTINGS.waits):
            plan = Plan(self.origin.values, prefix + moves)
            (trace,) = yield from context.play([plan], [self.origin.seed])
            has_followed = trace.played.moves[: len(prefix)] == prefix
            if has_followed:
                leg = Leg(trace, self.origin, self._model.root, self._start, self.route)
                self._learn(leg, is_a_wait=True)
                waited = trace.outcome.steps - sum(move.hold for move in prefix)
                self._longest_run = max(self._longest_run, waited)
                traces.append(trace)
            has_lasted = has_followed and trace.outcome.ending is Ending.TRUNCATED
            if self.is_out or has_lasted or not may_go_on():
                break
        return traces

    def _ways_to_wait(self, steps: int) -> Iterator[tuple[Move, ...]]:
        """Yields a random walk, and then in turn one held action and another walk."""
        context, rng = self._context, self._context.rng
        while True:
            walk: list[Move] = []
            while len(walk) < steps:
                move, repeats = context.random_move(), int(1 / (1 - rng.random()))
                walk += [move] * min(repeats, SETTINGS.longest_hold)
            yield _first_steps(walk, steps)
            yield _first_steps([context.random_move()] * steps, steps)

    def _explore(self) -> Task[None]:
        if proposal := self._guided():
            leg = yield from self._play(proposal)
            self._guided_steps += leg.trace.outcome.steps
            self._learn(leg)
            return
        if self._to_hold:  # a fall is mostly saved by one button, if at all
            start, move = next(iter(self.archive.cells.values())).elite, self._to_hold.pop()
            hold = Proposal(start, habit=Habit(SETTINGS.hold_patience, 1), first=move)
            self._learn((yield from self._play(hold)))
            return
        for arm in in_drawn_order(self._arms, self.archive, self._context.rng):
            if proposal := arm.emitter.propose(self.archive):
                if proposal.habit and not self._model.uses_snapshots:  # walking on is cheaper
                    patience = proposal.habit.patience + SETTINGS.patience_a_move * self.route.depth
                    proposal = proposal._replace(habit=proposal.habit._replace(patience=patience))
                leg = yield from self._play(proposal)
                arm.note(self._learn(leg), leg.trace.outcome.steps + 1)
                return

    def _play(self, proposal: Proposal) -> Task[Leg]:
        """Plays a proposal. What it hits on the way is a finding like any other."""
        leg = yield from self._returns.play(proposal)
        if leg.used_snapshots and leg.trace.outcome.hits:
            yield from self._replays.of_hits(leg)
        return leg

    def _guided(self) -> Proposal | None:
        """Goes on as a run that finished did, from a new cell at a place that it passed."""
        if not self._guides or self._guided_steps > SETTINGS.following_share * self.steps:
            return None
        cells = [*islice(self.archive.cells.values(), self._guided_cells, None)]
        self._guided_cells += len(cells)
        for cell in reversed(cells):
            (place,) = self._places(cell.elite.row[None])
            if passes := self._guides.get(place):
                widened = self._context.fields.widened
                here = widened(cell.elite.row)
                guide, row = min(
                    reversed(passes),
                    key=lambda at: np.count_nonzero(widened(at[0].table[at[1]]) != here),
                )
                return Proposal(cell.elite, guide.played.moves[row:])
        return None

    def _learn(self, leg: Leg, *, is_a_wait: bool = False) -> float:
        trace, cells = leg.trace, len(self.archive.cells)
        self._runs += 1
        self.steps += max(trace.outcome.steps, 1)
        self._waited += max(trace.outcome.steps, 1) * is_a_wait
        self._dearest_run = max(self._dearest_run, trace.outcome.steps)
        if not leg.has_followed:
            return 0.0
        news = self._model.learn(leg)
        self._log.add(trace)
        self.values.learn(leg, is_a_wait=is_a_wait)
        rows = self._context.fields.widened(trace.table[leg.start :])
        if len(self.archive.cells) > cells:
            self._last_cell_at = self.steps
            self._cells_at += [self.explored] * (len(self.archive.cells) - cells)
            self._note_features(rows)
        if trace.outcome.hit_by(FINISH_ORACLE) and self.way is None:
            self.way = (leg.base.moves() + trace.played.moves)[self.route.depth :]
        is_alive = trace.outcome.ending is Ending.TRUNCATED
        self.is_out |= self.way is not None or self.leads_out(rows if is_alive else rows[:-1])
        return news

    def _note_features(self, rows: Rows) -> None:
        columns = [
            column for column, width in stage_bins(self._grid) + self._grid.details if width <= 1
        ]
        seen = [
            ("place", self._places(rows)),
            *zip(columns, rows[:, columns].T.tolist(), strict=True),
        ]
        for name, values in seen:
            known = self._features.setdefault(name, set())
            is_news = name == "place" or len(known) < SETTINGS.counter_values
            if is_news and not known.issuperset(values):
                known.update(values)
                self._last_feature_at = self.explored

    def _places(self, rows: Rows) -> list[int]:
        places: list[int] = keys_of(self._context.fields.widened(rows), self._grid.place).tolist()
        return places


def _first_steps(moves: list[Move], steps: int) -> tuple[Move, ...]:
    """Returns the fewest of the first moves that last for these steps."""
    return tuple(moves[: 1 + bisect_left([*accumulate(move.hold for move in moves)], steps)])
