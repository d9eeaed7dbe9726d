"""What every exploring player is told, and how it keeps track of the cells that it reaches."""

import random
import time
import zlib
from collections import Counter
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from uncheese.cells import MOST_COLUMNS, TEXT, Grid, depth_of, text_number
from uncheese.offers import RELAUNCH, Lore, is_a_shortcut
from uncheese.runs import ALIVE, IN_BOUNDS, ROOM, SCENE, Move, Playthrough

ROOMS = (ROOM, ROOM + TEXT, SCENE + TEXT)
SELDOM = 2  # times, since much goes wrong only the second time


class Timing(NamedTuple):
    """What a player must know of the clock, since some screens are far slower than others."""

    seconds_a_step: float  # in the study so far
    most_seconds: float


@dataclass(frozen=True)
class Brief:
    """What a search tells a player that explores for it."""

    seed: int  # of its own choices
    most_moves: int  # that it keeps
    most_steps: int  # with those that it takes back
    patience: int  # moves in a row that reach nothing new, after which it gives up
    least_steps: int = 0  # that it plays whatever comes, since each run has a cost of its own
    depth: int = 0  # the moves from the reset to where it begins
    actions: tuple[str, ...] = ()  # to choose among, or none for whatever is legal
    avoided: frozenset[str] = frozenset()  # since they have crashed or hung the game
    # Ways to play the actions that have arguments or holds
    styles: dict[str, tuple[Move, ...]] = field(default_factory=dict)
    fields: tuple[str, ...] = ()  # that the search has seen
    place: tuple[str, ...] = ()  # the fields that show whether a move within a cell did anything
    grid: Grid = field(default_factory=Grid)
    known: bytes = b""  # see `KnownCells`
    lore: Lore | None = None  # if it may take the game's offers
    timing: Timing | None = None  # only under a time limit, or the clock would change a study
    code: bytes | None = None  # the blocks that have run, as `known`; None to pay code no heed


class Outing:
    """One player's part of a run. It knows after each move whether that led anywhere new."""

    def __init__(self, brief: Brief, game: Playthrough) -> None:
        self.brief, self.game = brief, game
        self.rng = random.Random(brief.seed)
        self._fields = frozenset(brief.fields)
        self._first_move, self._first_step = len(game.played), game.steps
        self._began_at = time.monotonic()
        self._depths: dict[int, int] = {}
        self.idle = 0  # moves since it reached a new cell
        self.is_new = self.is_shorter = self.is_blocked = False  # of the last move
        self.is_an_event = False  # it has set off something that is seldom in this run
        self._begun = Counter[str]()
        self.entered_at = 0  # the moves by which it came into this room, or back to life
        self.cell = self._look()
        self._reach()
        game.save()

    @property
    def choices(self) -> list[str]:
        """The listed actions that it may play now."""
        return _allowed(tuple(self.game.legal), self.brief.actions, self.brief.avoided)

    @property
    def may_stop(self) -> bool:
        return self.game.steps >= self._first_step + self.brief.least_steps

    @property
    def has_had_enough(self) -> bool:
        timing = self.brief.timing
        is_late = timing is not None and time.monotonic() > self._began_at + timing.most_seconds
        return self.may_stop and (self.idle >= self.brief.patience or is_late)

    @property
    def is_dead(self) -> bool:
        return self.game.row.get(ALIVE) == 0

    @property
    def is_outside(self) -> bool:
        return self.game.row.get(IN_BOUNDS) == 0

    def styled(self, name: str) -> Move:
        styles = self.brief.styles
        return self.rng.choice(styles[name]) if name in styles else _plain(name)

    def may_choose(self, name: str) -> bool:
        """Whether a habit may play an action. None that costs a start of the game is for it."""
        lore = self.brief.lore
        is_offered = lore and self._is_open(name) and name not in {RELAUNCH, *lore.closers}
        return name not in self.brief.avoided and bool(is_offered or name in self.choices)

    def may_play(self, move: Move) -> bool:
        brief, game = self.brief, self.game
        has_moves = len(game.played) - self._first_move < brief.most_moves
        has_steps = game.steps + move.hold <= self._first_step + brief.most_steps
        return has_moves and has_steps and not game.is_over and self._is_open(move.action or "")

    def play(self, move: Move) -> None:
        """Plays a move, and takes a snapshot if the search may want to come back."""
        game, cell, before = self.game, self.cell, self.game.row
        game.play(move)
        self.cell = self._look()
        has_moved = any(before.get(axis) != game.row.get(axis) for axis in self.brief.place)
        self.is_blocked = self.cell == cell and not has_moved
        self._reach()
        self._note_code()
        if not self.is_dead and any(before.get(n) != game.row.get(n) for n in (*ROOMS, ALIVE)):
            self.entered_at = len(game.played)
        self.idle = 0 if self.is_new else self.idle + 1
        if self.is_new or self.is_shorter:
            game.save()

    def undo(self) -> None:
        self.game.undo()
        self.cell = self._look()

    def _is_open(self, name: str) -> bool:
        legal = self.game.legal
        return name in legal or (is_a_shortcut(name) and RELAUNCH not in legal)

    def _reach(self) -> None:
        self.is_new = self.is_shorter = False
        if self.game.is_over or self.is_dead:
            return
        depth = self.brief.depth + len(self.game.played) - self._first_move
        known = self._depths.get(self.cell, None)
        known = depth_of(self.brief.known, self.cell) if known is None else known
        self._depths[self.cell] = depth if known is None else min(known, depth)
        self.is_new, self.is_shorter = known is None, known is not None and depth < known

    def _note_code(self) -> None:
        """Takes a block that no run has begun for a new cell, whatever the state shows."""
        begun, known, counts = self.game.begun, self.brief.code, self._begun
        self.is_an_event = self.is_new and not known
        if begun and known is not None:
            firsts = begun.difference(counts)
            counts.update(begun)
            self.is_an_event = min(map(counts.__getitem__, begun)) <= SELDOM
            if not self.game.is_over and not self.is_dead:
                self.is_new |= any(depth_of(known, text_number(each)) is None for each in firsts)

    def _look(self) -> int:
        row = self.game.row
        key = self.brief.grid.key(row)
        if 0 < len(self._fields) < MOST_COLUMNS and not row.keys() <= self._fields:
            unknown = ascii(sorted(row.keys() - self._fields))  # which makes it another cell
            return zlib.crc32(unknown.encode(), key)
        return key


@lru_cache(maxsize=1024)
def _allowed(legal: tuple[str, ...], listed: tuple[str, ...], avoided: frozenset[str]) -> list[str]:
    allowed = frozenset(listed or legal) - avoided
    return [name for name in legal if name in allowed]


@lru_cache(maxsize=1024)
def _plain(name: str) -> Move:
    return Move(name)
