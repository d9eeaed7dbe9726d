"""The player that explores: it plays on while it reaches new cells, and stops when it does not."""

import random
import time
import zlib
from array import array
from functools import lru_cache

from uncheese.buttons import pad_of
from uncheese.cells import ALL_TRIED, MOST_COLUMNS, NEVER_SURVIVED, CellKeys, look_up
from uncheese.runner.picker import Picker
from uncheese.runner.players import Playthrough
from uncheese.runner.readings import floats
from uncheese.runs import ALIVE, IN_BOUNDS, Exploration, Explorer, Move

REPEATS_ON_NEWS = 0.9  # the least odds of repeating a move that has just done something new
NEW_STAGE_WEIGHT = 1.0  # added for an action that has not been tried in this stage
USUAL_WEIGHT = (0.5, 0.5)  # of an action that the search has not heard of
LONGEST_CROSSING = 4  # moves, of one cell
SITS_OUT_A_DEATH = 0.05  # as odds
OFTEN_WORKS = 0.3  # as a weight


class ExplorerPlayer:
    """Prefers actions that were never tried from a cell, and those that have often paid."""

    def __init__(self, explorer: Explorer, game: Playthrough) -> None:
        self._explorer, self._game, self._habit = explorer, game, explorer.habit
        self._rng = random.Random(explorer.seed)
        self._fields = frozenset(explorer.fields)
        self._bits = _Bits(explorer.numbered)
        self._tried: dict[int, int] = {}
        self._payoffs: dict[tuple[str, bool], list[int]] = {}
        self._depths: dict[int, int] = {}
        self._moves_before = len(game.played)
        self._first_step, self._began_at = game.steps, time.monotonic()
        self._is_blocked = False  # the last move changed nothing
        self._picker = explorer.lore and Picker(
            explorer.actions, explorer.lore, self._rng, game.row, game.legal
        )

    def explore(self) -> Exploration:
        game, habit, timing = self._game, self._habit, self._explorer.timing
        here, self._numbers = self._look()
        self._reach(here)
        game.save()
        anchor, again = here, self._explorer.first  # the anchor is where the last snapshot is
        idle = undone = 0
        fingers: Move | None = None  # the last listed action, which an offer only interrupts
        untried: tuple[int, Move] | None = None  # the last cell with a move that was new there
        while move := self._next_move(here, again):
            start = here.cell, move
            untried = untried if self._has_tried(move, here) else start
            moved_at = time.monotonic()
            here, is_new, is_shorter = self._play(move, here)
            if self._picker:
                self._picker.see(move.action, game.row, game.legal, self._cost_since(moved_at))
            if game.row.get(IN_BOUNDS) == 0 and habit.closes_at is None:
                break  # an oracle may want to see how that ends, which a tour will in any case
            is_dead = game.row.get(ALIVE) == 0 and not self._picker  # or it has menus to try
            if is_dead and self._rng.random() < SITS_OUT_A_DEATH:
                here = self._sit_out(move)
            # A climb may pass only cells that jumps have reached, and yet lead further.
            is_underway = untried == start and not (
                self._is_blocked or habit.undos or habit.changes
            )
            may_stop = game.steps >= self._first_step + habit.least_steps
            if may_stop and timing and time.monotonic() > self._began_at + timing.most_seconds:
                break
            is_careful = habit.undos > 0 and game.can_undo and self._tried[anchor.cell] != ALL_TRIED
            if is_new or is_shorter:
                game.save()
                anchor, undone = here, 0
            idle = 0 if is_new or (is_shorter and habit.undos) else idle + 1
            if habit.changes:
                fingers = move if move.action in self._explorer.actions else fingers
                again = fingers and self._with_changed_buttons(fingers)
            else:
                repeats = self._repeats(move, here, is_promising=is_new or is_underway)
                again = move if repeats else None
            if not idle:
                if may_stop and self._rng.random() < habit.stops:
                    break
            elif is_careful and not self._may_be_at_something(move, idle):
                game.undo()
                (here, self._numbers), self._is_blocked = self._look(), False
                again, idle, undone = None, 0, undone + 1
                if may_stop and undone >= habit.undos:
                    break
            elif may_stop and idle >= habit.patience and not (again and is_underway):
                break
        worths = self._picker.learned if self._picker else {}
        return Exploration(self._bits.as_the_search_knows(self._tried), self._payoffs, worths)

    def _cost_since(self, began_at: float) -> float:
        """Returns how many usual moves the last one has cost, which is at least one."""
        timing = self._explorer.timing
        return max((time.monotonic() - began_at) / timing.seconds_a_step, 1) if timing else 1

    def _sit_out(self, move: Move) -> CellKeys:
        """Plays on through a death, since what a game does then has bugs of its own."""
        while self._game.row.get(ALIVE) == 0 and self._may_play(move):
            self._game.play(move)
        here, self._numbers = self._look()
        return here

    def _next_move(self, here: CellKeys, again: Move | None) -> Move | None:
        """Returns the move to play, or None at the end."""
        move = self._offer() or (again if again and self._may_play(again) else None)
        move = move or (None if self._game.is_over else self._choose(here))
        return move if move and self._may_play(move) else None

    def _offer(self) -> Move | None:
        """Returns an offer to take in place of a listed action, if it is time for one."""
        game, habit = self._game, self._habit
        if not self._picker or habit.repeats == 1:
            return None
        name = self._picker.pick(game.legal, habit, len(game.played))
        return self._styled(name) if name else None

    def _may_play(self, move: Move) -> bool:
        explorer, game = self._explorer, self._game
        has_moves = len(game.played) - self._moves_before < explorer.most_moves
        has_steps = game.steps + move.hold <= self._first_step + explorer.most_steps
        return has_moves and has_steps and not game.is_over and move.action in game.legal

    def _choose(self, here: CellKeys) -> Move | None:
        explorer = self._explorer
        bits = {
            name: self._bits[name] for name in _among(tuple(self._game.legal), explorer.actions)
        }
        tried = self._tried[here.cell] = self._tried_at(here.cell) | ~sum(bits.values())
        allowed = [name for name in bits if name not in explorer.avoided]
        names = [name for name in allowed if not bits[name] & tried] or allowed
        in_stage, blocked = self._tried_at(here.stage), self._is_blocked
        weights = [
            explorer.weights.get(name, USUAL_WEIGHT)[blocked]
            + (0 if bits[name] & in_stage else NEW_STAGE_WEIGHT)
            for name in names
        ]
        if not names:
            return None
        return self._styled(self._rng.choices(names, weights)[0])

    def _with_changed_buttons(self, move: Move) -> Move | None:
        explorer = self._explorer
        name = pad_of(explorer.actions).changed(move.action or "", self._habit.changes, self._rng)
        return None if name is None or name in explorer.avoided else self._styled(name)

    def _styled(self, name: str) -> Move:
        styles = self._explorer.styles
        return self._rng.choice(styles[name]) if name in styles else _plain(name)

    def _play(self, move: Move, start: CellKeys) -> tuple[CellKeys, bool, bool]:
        """Plays a move. Returns its cell, whether that is new, and whether the way is shorter."""
        assert move.action
        bit, motion = self._bits[move.action], self._explorer.grid.motion
        self._tried[start.cell] = self._tried_at(start.cell) | bit
        self._tried[start.stage] = self._tried_at(start.stage) | bit
        payoff = self._payoffs.setdefault((move.action, self._is_blocked), [0, 0, 0])
        payoff[0] += 1
        # What would be taken back gets a few moves to leave its cell, which may be wide.
        for _ in range(LONGEST_CROSSING if self._habit.undos else 1):
            before = self._numbers
            self._game.play(move)
            if self._game.is_over or self._game.row.get(ALIVE) == 0:
                return start, False, False
            end, self._numbers = self._look()
            self._is_blocked = end == start and all(before[c] == self._numbers[c] for c in motion)
            if end != start or self._is_blocked or not self._may_play(move):
                break
        known, depth = self._reach(end)
        is_new = known == NEVER_SURVIVED
        payoff[1] += is_new
        payoff[2] += is_new and end.stage != start.stage
        return end, is_new, not is_new and depth < known

    def _reach(self, keys: CellKeys) -> tuple[int, int]:
        """Returns the depth at which a cell was known, and the depth now."""
        depth = self._explorer.depth + len(self._game.played) - self._moves_before
        known = self._depths.get(keys.cell)
        if known is None:
            known, self._tried[keys.cell] = look_up(self._explorer.known, keys.cell)
        self._depths[keys.cell] = min(known, depth)
        return known, depth

    def _repeats(self, move: Move, here: CellKeys, *, is_promising: bool) -> bool:
        habit = self._habit
        if habit.repeats == 1 or self._is_blocked:
            return habit.repeats == 1
        if habit.undos and self._has_tried(move, here):
            return False
        return self._rng.random() < max(habit.repeats, is_promising * REPEATS_ON_NEWS)

    def _may_be_at_something(self, move: Move, idle: int) -> bool:
        """Whether a move that mostly works was blocked, perhaps by something that can be used."""
        weight = self._explorer.weights.get(move.action or "", USUAL_WEIGHT)[False]
        is_stopped = self._is_blocked and not self._game.is_over
        return is_stopped and idle < self._habit.patience and weight >= OFTEN_WORKS

    def _has_tried(self, move: Move, here: CellKeys) -> bool:
        assert move.action
        return bool(self._tried_at(here.cell) & self._bits[move.action])

    def _tried_at(self, key: int) -> int:
        if key not in self._tried:
            self._tried[key] = look_up(self._explorer.known, key)[1]
        return self._tried[key]

    def _look(self) -> tuple[CellKeys, "array[float]"]:
        explorer, row = self._explorer, self._game.row
        numbers = floats(list(map(row.get, explorer.fields, explorer.defaults)))
        keys = explorer.grid.keys(numbers)
        if len(self._fields) < MOST_COLUMNS and not row.keys() <= self._fields:
            unknown = ascii(sorted(row.keys() - self._fields))  # which makes it another cell
            keys = keys._replace(cell=zlib.crc32(unknown.encode(), keys.cell))
        return keys, numbers


class _Bits(dict[str, int]):
    """A bit for each action. Those that the search has not numbered get one for this run."""

    def __init__(self, numbered: tuple[str, ...]) -> None:
        super().__init__(_bits_of(numbered))
        self._count = len(numbered)

    def __missing__(self, name: str) -> int:
        self[name] = 1 << len(self)
        return self[name]

    def as_the_search_knows(self, tried: dict[int, int]) -> dict[int, int]:
        """Leaves out the bits that the search may yet give to other actions."""
        if len(self) == self._count:
            return tried
        return {key: bits % 2**self._count for key, bits in tried.items()}


@lru_cache(maxsize=16)
def _bits_of(names: tuple[str, ...]) -> dict[str, int]:
    return {name: 1 << number for number, name in enumerate(names)}


@lru_cache(maxsize=1024)
def _among(legal: tuple[str, ...], actions: tuple[str, ...]) -> list[str]:
    allowed = frozenset(actions or legal)
    return [name for name in legal if name in allowed]


@lru_cache(maxsize=1024)
def _plain(name: str) -> Move:
    return Move(name)
