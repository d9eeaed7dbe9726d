"""The one judgement of what each field of the state is.

A field is idle if it changes alike whatever is played, as clocks and noise do. It is part of the
place if the player steers it smoothly, and part of the stage if it seldom changes. The rest are
details, which only a small state has room for.
"""

import re
from dataclasses import dataclass, replace

import numpy as np

from uncheese.cells import GIVEN, HINT, TEXT
from uncheese.explore.bins import Bins, columns_in
from uncheese.explore.context import HuntContext
from uncheese.explore.experience import Transitions
from uncheese.explore.fields import Mask
from uncheese.explore.measures import Measures
from uncheese.scenario.fields import PLAYER

FEW = 8  # values or fields, which a grid can all keep apart without growing too large
SMALL_STATE = 16  # fields, or moves between two changes of one that is part of the stage
LARGE_STATE = 50  # the same; among more fields, more would be taken for the stage by chance
DETAIL_BINS = 3  # low, middle and high
STRIDES_A_BIN = 2  # of the place: a move mostly leaves its cell, but not for being a hair off

_FOOTING = re.compile(rf"(?:{PLAYER}[._])?(?:is_?)?(?:on_?)?(?:floor|ground|grounded)", re.I)


@dataclass(frozen=True)
class Roles:
    """The columns that have each role, most with the widths of their bins."""

    fields: tuple[str, ...] = ()
    steered: tuple[int, ...] = ()  # all that the player has a say in
    stage: Bins = ()  # such as the room and the keys, and whatever has never changed
    place: Bins = ()
    details: Bins = ()  # such as the way that the player faces
    axes: tuple[int, ...] = ()  # of the position, also where the scenario's cells are the place
    marks: Bins = ()  # the most telling of the stage and the details
    read: tuple[int, ...] = ()  # the steered fields that the question reads
    question: Bins = ()  # those, and the fields that change along with them or with the offers
    is_exact: bool = False  # the game goes by tiles or turns, and each state has a cell
    footing: int | None = None  # the field that says whether the player stands on the ground

    @property
    def cell(self) -> Bins:
        return self.stage + self.place + self.details


class Judge:
    """Gives fields their roles. `coarseness` is a factor on the widths of all bins."""

    def __init__(self, context: HuntContext, seen: Transitions, coarseness: float = 1) -> None:
        self._context, self._coarseness, self._is = context, coarseness, Measures(seen)
        fields = context.fields
        self._names, self._span = fields.names, fields.high - fields.low
        self._is_text = np.array([name.endswith(TEXT) for name in self._names], bool)
        self._is_hint = np.array([name == HINT for name in self._names], bool)
        self._is_given = np.array([name.startswith(GIVEN) for name in self._names], bool)
        # In a hunt, names only keep the height from being dropped as the third axis.
        is_named = context.scenario.is_scan or context.config.info.is_y_up
        self._position = fields.columns_of(context.position.axes if is_named else ())
        is_idle = self._are_idle()
        is_idle[self._position] = False
        self._is_steered = (self._span > 0) & (self._is_given | self._is_hint | ~is_idle)

    def roles(self) -> Roles:
        roles = self._roles_among(~self._is_given)
        # Under physics, too much that matters goes on whatever is played.
        if roles.is_exact and (noise := self._noise()):
            self._is_steered[noise] = False
            roles = self._roles_among(~self._is_given)
        if self._is_given.any():
            # Several states are kept in a given cell, since only some may line up with a ladder.
            given, within = self._roles_among(self._is_given), () if roles.is_exact else roles.place
            roles = replace(
                roles, stage=given.stage, place=given.place, details=given.details + within
            )
        steered = np.flatnonzero(self._is_steered).tolist()
        read = [c for c in steered if self._context.question.reads(self._names[c])]
        varying = [each for each in roles.stage + roles.details if self._span[each[0]]]
        varying.sort(key=lambda each: (self._is.rate[each[0]] + 1e-3) * self._is.values[each[0]])
        return replace(
            roles,
            fields=tuple(self._names),
            steered=tuple(steered),
            marks=tuple(sorted(varying[: 2 * SMALL_STATE])),
            read=tuple(read),
            question=self._question(roles, read),
        )

    def strict_roles(self) -> Roles:
        """Adds the slow fields that the roles leave out, and the position.

        Exploring can afford to overlook a field, but not a search that will say "no way out".
        """
        roles, rate = self.roles(), self._is.rate
        used = set(columns_in(roles.cell)).union(self._noise() if roles.is_exact else ())
        place = [(c, self._place_width(c, is_detailed=True)) for c in self._position if rate[c]]
        place = [each for each in place if each[0] not in used]
        is_few = self._is_text | (self._is.values <= SMALL_STATE)
        slow = np.flatnonzero(is_few & (rate < 1 / DETAIL_BINS)).tolist()
        slow = sorted(set(slow) - used - set(self._position), key=lambda c: (rate[c], c))[:FEW]
        return replace(
            roles,
            steered=tuple(sorted({*roles.steered, *slow, *columns_in(tuple(place))})),
            stage=(*roles.stage, *((column, 0.0) for column in slow)),
            place=(*roles.place, *place),
            question=(),
        )

    def _are_idle(self) -> Mask:
        """Says which fields are clocks or noise.

        A room changes whatever is played once the player is at its door. But unlike hunger, it does
        not change at the same depth in other runs.
        """
        steering, off_time, rate = self._is.steering, self._is.off_time, self._is.rate
        is_slow_clock = (steering < 0.3) & (off_time < 0.5)
        is_fast_clock = (steering < 0.05) | ((off_time < 0.05) & (steering <= 0.5))
        is_noise = (rate > 0.9) & (self._is.smoothness < 1) & (self._is.values > 2 * SMALL_STATE)
        is_clock = np.where(rate < 0.1, is_slow_clock, is_fast_clock)
        is_idle: Mask = is_clock | (is_noise & ~self._is_text)
        return is_idle

    def _noise(self) -> list[int]:
        """Returns the fields that change often and alike after every action, as weather does."""
        noise = self._context.fields.columns_of(self._context.coverage.noise())
        is_kept = self._is_given | self._is_hint
        return [c for c in noise if c not in self._position and not is_kept[c]]

    def _roles_among(self, among: Mask) -> Roles:
        place = self._place_among(among)
        rest = [c for c in np.flatnonzero(among & self._is_steered).tolist() if c not in place]
        slow_rate = 1 / min(max(len(rest), SMALL_STATE), LARGE_STATE)
        slow = [c for c in rest if self._is.rate[c] < slow_rate and not self._is_hint[c]]
        details = [column for column in rest if column not in slow]
        is_detailed = len(details) <= FEW or bool(self._is_given[details].all())
        footing = next((c for c, name in enumerate(self._names) if _FOOTING.fullmatch(name)), None)
        details = [c for c in details if is_detailed or c == footing or self._is_hint[c]]
        still = np.flatnonzero(among & (self._span == 0)).tolist()
        return Roles(
            stage=tuple((c, self._stage_width(c)) for c in slow + still),
            place=tuple((c, self._place_width(c, is_detailed=is_detailed)) for c in place),
            details=tuple((c, self._width(c, DETAIL_BINS)) for c in details),
            axes=tuple(place),
            # A move must be able to leave its cell at once, and be told from one that did nothing.
            is_exact=is_detailed and all(map(self._is_tiled, place)) and self._coarseness <= 1,
            footing=footing,
        )

    def _place_among(self, among: Mask) -> list[int]:
        """Returns the fields that are named as the position, and the smoothest up to two."""
        measures = self._is
        among = among & self._is_steered & ~self._is_text & ~self._is_hint
        among &= (measures.values > 2) & (measures.rate > 1 / LARGE_STATE)
        merit = among * measures.smoothness * np.log(measures.values)
        merit *= np.minimum(measures.steering, 0.3) * np.minimum(measures.rate, 1 / SMALL_STATE)
        chosen = [column for column in self._position if merit[column]]
        merit *= measures.goes_both_ways  # unlike a count of coins
        for column in np.argsort(-merit, kind="stable")[:SMALL_STATE].tolist():
            if len(chosen) < 2 and merit[column] and not self._has_a_twin(column, chosen):
                chosen.append(column)
        return sorted(chosen)

    def _question(self, roles: Roles, read: list[int]) -> Bins:
        """Returns a grid that is worth searching through before the whole, if there is one."""
        columns = {*read, *np.flatnonzero(self._is.go_with(read) & self._is_steered).tolist()}
        columns.update(self._is.explain_offers(self._is_steered))
        others = {*columns_in(roles.cell)} - columns
        # It must leave out a good part of the state.
        is_smaller = 1 < len(columns) <= min(FEW, self._is_steered[[*others]].sum())
        if not is_smaller or not self._is.is_whole[[*columns]].all():
            return ()
        columns.update(c for c in others if not self._span[c])  # of which nothing is known yet
        return tuple((column, 0.0) for column in sorted(columns))

    def _has_a_twin(self, column: int, others: list[int]) -> bool:
        rows = self._is.rows
        return any(abs(np.corrcoef(rows[:, column], rows[:, c])[0, 1]) > 0.97 for c in others)

    def _is_tiled(self, column: int) -> bool:
        """Whether a field of the position goes by whole tiles."""
        is_stepwise = round(self._is.stride[column]) == 1 or self._is.values[column] <= FEW
        return bool(self._is.is_whole[column] and is_stepwise)

    def _place_width(self, column: int, *, is_detailed: bool) -> float:
        if self._is_given[column] or (self._is_tiled(column) and is_detailed):
            return self._scaled(column, 1) if self._coarseness > 1 else 0.0
        return self._scaled(column, STRIDES_A_BIN * self._is.stride[column])

    def _stage_width(self, column: int) -> float:
        is_continuous = not self._is.is_whole[column] and self._is.values[column] > SMALL_STATE
        return self._width(column, FEW) if is_continuous else 0.0

    def _width(self, column: int, bins: int) -> float:
        is_few = self._is.is_whole[column] and self._is.values[column] <= FEW
        if self._is_given[column] or self._is_text[column] or is_few:
            return 0.0
        values = np.unique(self._is.rows[:, column])
        cut = len(values) // FEW  # so that one far-off marker value does not count
        span = values[-1 - cut] - values[cut] or self._span[column]
        return self._scaled(column, span / (SMALL_STATE if self._is_hint[column] else bins))

    def _scaled(self, column: int, width: float) -> float:
        """Returns a width from a fixed ladder, so that most refits come to the same grid."""
        width = float(2 ** (np.rint(2 * np.log2(width * self._coarseness)) / 2))
        if self._is.is_whole[column]:
            return round(width) if round(width) > 1 else 0.0
        return width
