"""The standard of evidence for a soft-lock.

No search can prove that there is no way out, so a claim needs four things: the game was finished
from one move earlier, it goes on for long, a search from there has run dry, and nothing in the
state is still under way.
"""

import math
import re
from collections import deque
from collections.abc import Callable
from functools import reduce
from statistics import median

from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.experience import Transitions
from uncheese.explore.explorer import Explorer
from uncheese.explore.fields import Rows
from uncheese.explore.roles import Roles
from uncheese.explore.routes import Origin, Route
from uncheese.results import WaySearch
from uncheese.runs import Ending, Move
from uncheese.scan.underway import Underway
from uncheese.scan.way_out import FINISH_ORACLE, WayOut
from uncheese.scenario.fields import PLAYER
from uncheese.search.plans import Plan
from uncheese.search.task import Task

MOST_SHARES = (0.15, 0.32)  # of the whole budget; the second with a way to finish
QUICK_STEPS, QUICK_RATIO = 200, 3  # a first look takes these, or this times what mostly gets out
THOROUGH_STEPS = 1000  # for a claim if the search is exhaustive, and twice as many if not
OPEN_STEPS, OPEN_RATIO = 4000, 10  # while new states turn up, and times what finishing took before
DOUBTED_STEPS = 2 * OPEN_STEPS  # where the graph says that there is a way
SHORT_WAIT, LONG_WAIT_SECONDS = 60, 30  # that the game must go on for: at a look, and for a claim

# Many adapters leave out `done`, and a dead player is not stuck.
_DEAD = re.compile(f"(?:{PLAYER}[._])?(?:is_?)?(?:dead|died|game_?over|lost)", re.IGNORECASE)
_LIFE = re.compile(f"(?:{PLAYER}[._])?(?:(?:is_?)?alive|hp|health)", re.IGNORECASE)


class LockEvidence:
    """Makes searches for a way out, and says when each has looked enough."""

    def __init__(self, context: HuntContext, explorer: Explorer, guides: list[Trace]) -> None:
        """`guides` holds runs that finished, as they become known."""
        self.context, self._explorer, self.guides = context.unlimited(), explorer, guides
        self.account, self.roles = context.ledger["soft-locks"], Roles()
        self._steps_to_get_out: deque[int] = deque([0], maxlen=20)

    @property
    def steps_left(self) -> float:
        return self.account.steps_left_of(MOST_SHARES[bool(self.guides)])

    @property
    def can_make_a_claim(self) -> bool:
        """Whether the steps that are left could be enough for one."""
        return self.steps_left > self.long_wait + THOROUGH_STEPS

    def refit(self) -> Transitions | None:
        """Judges the fields for further searches, and returns the moves that it went by."""
        seen = self._explorer.experience.transitions()
        if not len(self._explorer.archive) or not seen.moves:
            return None
        self.roles = self._explorer.judge().strict_roles()
        return seen

    def search_from(
        self, route: Route | tuple[Move, ...], origin: Origin, *, is_guided: bool = True
    ) -> WayOut:
        root = self._explorer.returns.root
        route = route if isinstance(route, Route) else reduce(Route.then, route, root)
        guides = self.guides if is_guided else ()
        return WayOut(self.context, self._explorer, self.roles, (route, origin), guides)

    def look(self, search: WayOut) -> Task[bool]:
        """Searches for a few times as long as getting out mostly takes. Says whether it did."""
        usual, ratio = self._steps_to_get_out, QUICK_RATIO
        least = max(QUICK_STEPS, ratio * median(usual))
        most = max(ratio * QUICK_STEPS, min(ratio * max(usual), self.steps_left / 4))

        def is_enough() -> bool:
            is_long = search.steps >= least or search.is_exhausted
            return search.steps >= most or (is_long and search.has_no_new_features)

        if (yield from self._search(search, is_enough)):
            usual.append(search.steps)
        return search.is_out

    def has_run_dry(self, locked: WayOut, before: WayOut | None) -> Task[bool]:
        """Searches on, and says whether its failure is enough for a claim."""

        def is_enough(steps: float) -> bool:
            is_long = locked.explored >= steps and locked.has_had_time_for(locked.places)
            return _is_dry(locked) or (is_long and locked.has_no_new_features)

        least = DOUBTED_STEPS if locked.is_doubted else OPEN_STEPS
        yield from self._search(locked, lambda: is_enough(least) or locked.steps >= 2 * least)
        if before is None or locked.is_out or _is_dry(locked):
            return _is_dry(locked)
        # New states keep turning up, so its steps only count beside those that finishing takes.
        unguided = self.search_from(before.route, before.origin, is_guided=False)
        most = (locked.steps + self.steps_left) / (1 + OPEN_RATIO)
        if not (yield from self._search(unguided, lambda: unguided.steps >= most)):
            yield from self._search(locked, lambda: _is_dry(locked) or locked.steps >= 2 * least)
            return _is_dry(locked)
        needed = max(OPEN_RATIO * unguided.steps, least)
        yield from self._search(locked, lambda: is_enough(needed))
        before.unguided_steps = unguided.steps
        return is_enough(needed)

    def outlasts_all_timers(self, locked: WayOut) -> Task[bool]:
        """Whether the lock still holds once each countdown and stock has come to its end."""
        lock, fields = (locked.route, locked.origin), self.context.fields
        if locked.values.wavering(fields.names) - set(self.context.position.axes):
            yield from locked.hold_each_action(2 * SHORT_WAIT)
        underway = Underway(self.context, lock, locked.values, lambda: self.steps_left)
        locked.underway = yield from underway.see_through()
        for run in locked.underway.runs:
            later = self.search_from(run.played.moves, locked.origin)
            if run.outcome.ending is not Ending.TRUNCATED:  # the lock has led to a death or a win
                locked.is_out = True
            elif not (yield from self.has_run_dry(later, None)):
                locked.is_out = later.is_out
            else:
                continue
            return False
        return not locked.underway.unfinished

    def finishes_from_a_reset(self, search: WayOut) -> Task[bool]:
        """Plays a search's way again, since no claim may rest on a snapshot."""
        if not self._explorer.returns.uses_snapshots:
            return search.way is not None
        plan = Plan(search.origin.values, search.route.moves() + (search.way or ()))
        (trace,) = yield from self.context.play([plan], [search.origin.seed])
        return trace.outcome.hit_by(FINISH_ORACLE) is not None

    def goes_on(self, search: WayOut, *, is_for_a_claim: bool) -> Task[bool]:
        """Whether the player can stay for long, or for all the time that the game allows."""
        steps = self.long_wait if is_for_a_claim else SHORT_WAIT
        if not len(search.archive) or self.steps_left < steps + search.route.depth:
            return False
        traces = yield from search.wait(steps, lambda: self.steps_left > steps)
        if search.is_out or not traces:
            return False
        if traces[-1].outcome.ending is Ending.TRUNCATED:
            return not self.is_dead(traces[-1].table[-1])
        to_finish = min((guide.outcome.steps for guide in self.guides), default=math.inf)
        if search.summary().longest_run < 2 * to_finish:
            return False  # it may only be too late
        longest = max(traces, key=lambda trace: trace.outcome.steps)
        waiting = longest.plan.with_moves(longest.plan.moves[search.route.depth :] * 2)
        (control,) = yield from self.context.play([waiting], [longest.seed])
        return control.outcome.steps == longest.outcome.steps

    def is_dead(self, row: Rows) -> bool:
        fields = zip(self.context.fields.names, row.tolist(), strict=False)
        return any((_DEAD if value > 0 else _LIFE).fullmatch(name) for name, value in fields)

    def is_still_there(self, plan: Plan, seed: int, then: WaySearch | None) -> Task[bool | None]:
        """Whether a finding's inputs still end in a soft-lock, or None if it cannot tell."""
        (trace,) = yield from self.context.play([plan], [seed])
        if trace.outcome.ending is not Ending.TRUNCATED:
            return None if trace.outcome.faulted or trace.outcome.invalid else False
        if not self.refit():
            return None
        if then and then.way_before:
            before = plan.with_moves(plan.moves[:-1], tuple(then.way_before))
            self.guides += yield from self.context.play([before], [seed])
        search = self.search_from(trace.played.moves, Origin(plan.values, seed))
        most = 2 * max(then.steps if then else 0, OPEN_STEPS)
        search.is_doubted = then is not None and then.steps >= DOUBTED_STEPS
        if (yield from self.look(search)) or not (
            yield from self.goes_on(search, is_for_a_claim=True)
        ):
            return False
        if (yield from self._search(search, lambda: _is_dry(search) or search.steps >= most)):
            return False
        is_dry = _is_dry(search) or search.has_no_new_features
        if is_dry and (yield from self.outlasts_all_timers(search)):
            return True
        return False if search.is_out else None

    @property
    def long_wait(self) -> int:
        """The steps for which the game must go on, for a claim."""
        seconds = self.context.action_space.step_seconds or 1
        return max(THOROUGH_STEPS, round(LONG_WAIT_SECONDS / seconds))

    def _search(self, search: WayOut, is_enough: Callable[[], bool]) -> Task[bool]:
        return search.search(is_enough, lambda: self.steps_left)


def _is_dry(search: WayOut) -> bool:
    is_exhausted = search.is_exhausted
    least = DOUBTED_STEPS if search.is_doubted else THOROUGH_STEPS * (2 - is_exhausted)
    has_no_news = is_exhausted or (search.has_no_new_cells and search.has_no_new_features)
    return search.explored >= least and has_no_news
