"""How like the state at a finding's site another state is."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from uncheese.cells import TEXT, text_number
from uncheese.explore.fields import Rows
from uncheese.results import Site
from uncheese.stats.arrays import Mask

_NAME = re.compile(r"[^\W\d][\w./-]*")  # of a screen or a mode, unlike a message or a clock


class _Mark(NamedTuple):
    """One thing that held in the state at a site."""

    field: str
    holds: Callable[[Rows], Mask]
    words: str = ""  # only for what a check must see again


class Likeness:
    """Says how like a site's state other states are."""

    def __init__(self, site: Site, start: dict[str, float], room: str | None) -> None:
        """`start` is today's state at the reset, against which counts have risen or fallen."""
        self._site, self._start, self._room = site, start, room
        # With no position, it is the names of screens and modes that say where the player is.
        self.marks = [_mark_of(*each, is_needed=not site.position) for each in site.values.items()]
        # A fix may change how far a count goes, but not which way.
        for name, count in site.counts.items():
            first = start.get(name, 0)
            self.marks.append(_Mark(name, partial(np.less if count > first else np.greater, first)))

    def of(self, names: Sequence[str], table: Rows) -> tuple[Rows, Mask, Mask]:
        """Returns each row's likeness, whether it is at the site's place, and the marks it has.

        Being at the place counts most, then each mark, then being nearer, and then the counts.
        """
        columns = dict(zip(names, table.T, strict=True))
        missing, site = np.full(len(table), np.nan), self._site
        gaps = [abs(columns.get(axis, missing) - at) for axis, at in site.position.items()]
        distance = np.nan_to_num(np.max([np.zeros(len(table)), *gaps], axis=0), nan=np.inf)
        has = np.array([mark.holds(columns.get(mark.field, missing)) for mark in self.marks], bool)
        has = has.reshape(len(self.marks), len(table))
        is_in_room = has[[mark.field == self._room for mark in self.marks]].all(axis=0)
        is_there = is_in_room & (distance <= site.reach)
        counts = [abs(columns.get(name, missing) - count) for name, count in site.counts.items()]
        # Any distance outweighs all the counts, since the thing may work only on the very spot.
        off = sum(np.nan_to_num(gap / (1 + gap), nan=1) for gap in counts) / (1 + len(counts))
        nearness = 1 / (2 + np.where(distance, 1 + distance / (site.reach or 1), off))
        return is_there * (len(has) + 1) + has.sum(axis=0) + nearness, is_there, has

    def onwards(self, names: Sequence[str], table: Rows) -> Rows:
        """Returns how far on each row is, in the direction from the start to the site."""
        heading = {a: at - self._start.get(a, at) for a, at in self._site.position.items()}
        return np.asarray(table @ [heading.get(name, 0.0) for name in names])


def _mark_of(name: str, value: bool | int | str, *, is_needed: bool) -> _Mark:
    if not isinstance(value, str):
        return _Mark(name, partial(np.equal, value))
    words = f"{name} = {value!r}" * bool(is_needed and _NAME.fullmatch(value))
    return _Mark(name + TEXT, partial(np.equal, text_number(value)), words)
