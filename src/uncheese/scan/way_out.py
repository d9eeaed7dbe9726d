"""Looks for a way on from one state, with an explorer whose archive begins there."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, islice

from uncheese.explore.bins import keys_of
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.emitters.base import Emitter, Proposal
from uncheese.explore.emitters.climb import Climb
from uncheese.explore.emitters.untried import Untried
from uncheese.explore.emitters.wander import Wander
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.legs import Elite, Leg
from uncheese.explore.roles import FEW, Roles
from uncheese.explore.routes import Origin, Route
from uncheese.results import WaySearch
from uncheese.runs import Ending, Move
from uncheese.scan.underway import COUNTER_VALUES, Ended, NewValues
from uncheese.scan.way_emitters import FirstHolds, Guided
from uncheese.search.ledger import Account
from uncheese.search.plans import Plan
from uncheese.search.task import Task, together

FINISH_ORACLE = "scan.finish"

DRY_RATIO = 3  # times the steps by which it saw its last news, and tries of each action in a cell
STRAY_SHARE, MOST_STRAYS = 0.06, 6  # of its cells, that may be late where states are not tiles
RUNS_A_WIDTH, MOST_WIDTH = 40, 8  # for each further run side by side, and the most of those
WAITS = 8  # ways of waiting that may all end the game
LONGEST_HOLD = 100  # in a random walk


class WayOut:
    """The search from the end of one route. It can be taken up again for more steps."""

    def __init__(
        self,
        context: HuntContext,
        main: Explorer,
        roles: Roles,
        start: tuple[Route, Origin],
        guides: Sequence[Trace] = (),
    ) -> None:
        """`guides` are runs that finished, which it tries to join."""
        self._context, self._roles, (self.route, self.origin) = context, roles, start
        emitters: list[Emitter] = [Guided(context, roles, guides), FirstHolds(context, roles)]
        emitters += [Untried(context), Wander(context), Climb(context)]
        self._explorer = main.from_a_state(context, roles, emitters)
        self._explorer.watchers.append(self._see)
        self.archive, self._account = self._explorer.archive, Account(context.budget)
        self._start = Elite(self.route, self.origin, context.fields.defaults)
        self.values = NewValues()
        self.underway = Ended()
        self._features: dict[object, set[float]] = {}
        self._last_feature_at = self._longest_run = self._waited = self._last_cell_at = 0
        self._cells_at: list[int] = []  # how far it had explored when each was reached
        self._dearest_run = 1
        self.unguided_steps = 0  # that finishing took with no guide, if that has been tried
        self.way: tuple[Move, ...] | None = None  # on from the route, if it has finished
        self.is_out = False
        self.is_doubted = False  # it has met states like others from which the game was finished
        self.leads_out: Callable[[Rows], bool] = lambda rows: False  # short of finishing

    @property
    def steps(self) -> int:
        return max(self._account.steps, self._account.runs) + self._waited

    @property
    def rows(self) -> Rows:
        """A state of each cell that it has reached, the first being where it began."""
        return self.archive.rows_of(list(self.archive.cells.elites.values()))

    @property
    def places(self) -> int:
        return len(self._features.get("place", ()))

    @property
    def is_exhausted(self) -> bool:
        """Whether it has tried every action in every state, but for clocks and noise."""
        roles = self._roles
        is_exact = roles.is_exact and not self._context.action_space.styles
        is_exact = is_exact and not any(width for _, width in roles.cell)
        return is_exact and self.archive.cells.is_exhausted

    @property
    def explored(self) -> int:
        """Its steps but for the waits, which try little."""
        return self.steps - self._waited

    @property
    def has_no_new_features(self) -> bool:
        """Whether it has long seen no new place, nor a new value of any one field."""
        return self.explored >= DRY_RATIO * self._last_feature_at

    @property
    def has_no_new_cells(self) -> bool:
        """Whether it has had time to try each action often in each, and its second half found none.

        A few strays do not count where states are not tiles, since there are always more.
        """
        cells = len(self._cells_at)
        late = cells - bisect_right(self._cells_at, self.explored / 2)
        strays = 0 if self._roles.is_exact else min(STRAY_SHARE * cells, MOST_STRAYS)
        return self.has_had_time_for(cells) and late <= strays

    def has_had_time_for(self, states: int) -> bool:
        """Whether it could have tried each action a few times in each of this many states."""
        return self.explored >= DRY_RATIO * states * len(self._context.actions)

    def summary(self) -> WaySearch:
        return WaySearch(
            steps=self.steps,
            states=len(self.archive.cells.elites),
            last_new_at=self._last_cell_at,
            is_exhaustive=self.is_exhausted,
            longest_run=self._longest_run,
            unfinished=self.underway.unfinished,
        )

    def search(self, is_enough: Callable[[], bool], steps_left: Callable[[], float]) -> Task[bool]:
        """Plays until it is out, has nowhere to go or has looked enough. Says whether it is out."""
        account, explorer = self._account, self._explorer
        if not account.runs:
            yield from account.charged(explorer.play(Proposal(self._start)))
        while not self.is_out and len(self.archive) and not is_enough():
            width = min(
                1 + account.runs // RUNS_A_WIDTH, MOST_WIDTH, steps_left() / self._dearest_run
            )
            tasks = filter(None, (explorer.next_task() for _ in range(int(width))))
            if not (yield from together(list(map(account.charged, tasks)))):
                break
        return self.is_out

    def wait(self, steps: int, may_go_on: Callable[[], bool]) -> Task[list[Trace]]:
        """Plays long runs from a plain reset until one lasts, since a way may open with time."""
        traces = list[Trace]()
        for moves in islice(self._ways_to_wait(steps), WAITS):
            trace = yield from self._wait_with(moves)
            traces += [trace] if trace else []
            has_lasted = trace and trace.outcome.ending is Ending.TRUNCATED
            if self.is_out or has_lasted or not may_go_on():
                break
        return traces

    def hold_each_action(self, steps: int) -> Task[None]:
        """Shows a countdown that random play keeps winding up."""
        context = self._context
        for name in islice(context.actions, FEW):
            move = context.action_space.move(name, context.rng)
            yield from self._wait_with(_first_steps([move] * steps, steps))

    def _wait_with(self, moves: tuple[Move, ...]) -> Task[Trace | None]:
        """Plays on from a plain reset. Returns the run, if it followed the route."""
        prefix, root = self.route.moves(), self._explorer.returns.root
        plan = Plan(self.origin.values, prefix + moves)
        (trace,) = yield from self._context.play([plan], [self.origin.seed])
        if trace.played.moves[: len(prefix)] != prefix:
            return None
        self._waited += max(trace.outcome.steps, 1)
        self._explorer.learn(Leg(trace, self.origin, root, self._start, is_given=True))
        waited = trace.outcome.steps - sum(move.hold for move in prefix)
        self._longest_run = max(self._longest_run, waited)
        return trace

    def _ways_to_wait(self, steps: int) -> Iterator[tuple[Move, ...]]:
        """Yields a random walk, and then in turn one held action and another walk."""
        context, rng = self._context, self._context.rng
        while True:
            walk: list[Move] = []
            while len(walk) < steps:
                move, repeats = context.random_move(), int(1 / (1 - rng.random()))
                walk += [move] * min(repeats, LONGEST_HOLD)
            yield _first_steps(walk, steps)
            yield _first_steps([context.random_move()] * steps, steps)

    def _see(self, leg: Leg) -> None:
        trace, new_cells = leg.trace, len(self.archive.cells.elites) - len(self._cells_at)
        self._dearest_run = max(self._dearest_run, trace.outcome.steps)
        self.values.learn(leg, is_a_wait=leg.is_given)
        rows = self._context.fields.widened(trace.table[leg.start :])
        if new_cells:
            self._last_cell_at = self.steps
            self._cells_at += [self.explored] * new_cells
            self._note_features(rows)
        if trace.outcome.hit_by(FINISH_ORACLE) and self.way is None:
            self.way = (leg.base.moves() + trace.played.moves)[self.route.depth :]
        is_alive = trace.outcome.ending is Ending.TRUNCATED
        self.is_out |= self.way is not None or self.leads_out(rows if is_alive else rows[:-1])

    def _note_features(self, rows: Rows) -> None:
        columns = [column for column, width in self._roles.stage + self._roles.details if not width]
        seen = [
            ("place", keys_of(rows, self._roles.place).tolist()),
            *zip(columns, rows[:, columns].T.tolist(), strict=True),
        ]
        for name, values in seen:
            known = self._features.setdefault(name, set())
            is_news = name == "place" or len(known) < COUNTER_VALUES
            if is_news and not known.issuperset(values):
                known.update(values)
                self._last_feature_at = self.explored


def _first_steps(moves: list[Move], steps: int) -> tuple[Move, ...]:
    """Returns the fewest of the first moves that last for these steps."""
    return tuple(moves[: 1 + bisect_left([*accumulate(move.hold for move in moves)], steps)])
