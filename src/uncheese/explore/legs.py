"""Elites, which are the states that a search may return to, and legs, which are its runs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from uncheese.explore.context import Trace
from uncheese.explore.fields import Rows
from uncheese.explore.routes import Origin, Route
from uncheese.runs import DEADLY, Ending
from uncheese.search.plans import Plan


@dataclass(eq=False, slots=True)
class Elite:
    """A route to a state, with what has come of returning there."""

    route: Route
    origin: Origin
    row: Rows
    legal: Sequence[str] = ()
    code: int = 0  # the key of the rarest block of code that its last move began
    unsaved: int = 0  # the moves of its route since the last snapshot
    starts: int = 0  # of runs from here
    deaths: int = 0  # soon after such a start
    number: int = 0  # in its archive, or 0 if it is in none and its row may be another state's

    @property
    def plan(self) -> Plan:
        return Plan(self.origin.values, self.route.moves())

    @property
    def survival(self) -> float:
        return (self.starts - self.deaths + 1 / 2) / (self.starts + 1 / 2)

    @property
    def is_doomed(self) -> bool:
        return self.survival <= 1 / 3  # which one death in one start gives


@dataclass(frozen=True)
class Leg:
    """A run as the archive sees it: from the reset or a snapshot, by way of an elite, and on."""

    trace: Trace
    origin: Origin
    base: Route  # where the trace begins
    elite: Elite | None = None  # if it played the whole way there, and skipped no move
    used_snapshots: bool = False
    is_aside: bool = False  # on a seed that may lay out a level that is nothing like the kept one
    is_given: bool = False  # by a race or a user, and not proposed by an emitter

    @property
    def route(self) -> Route:
        """The known route from whose end it played anything new."""
        return self.elite.route if self.elite else self.base

    @property
    def start(self) -> int:
        """The row of the trace at the end of that route."""
        return self.route.depth - self.base.depth

    @property
    def end(self) -> int:
        """The row after the last from which the game could go on."""
        return self.trace.reached + (self.trace.outcome.ending is Ending.TRUNCATED)

    def first_row_near_death(self, steps: int) -> float:
        """Returns the first row from which the run died within these steps, if it died."""
        trace, moves = self.trace, self.trace.plan.moves
        lost = [row for row in trace.lost if row >= self.start]
        if not lost and trace.outcome.ending not in DEADLY:
            return math.inf
        place = lost[0] if lost else trace.reached
        while place and (steps := steps - moves[place - 1].hold) >= 0:
            place -= 1
        return place
