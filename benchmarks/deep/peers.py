"""Three simple searches to compare with. Each plays until its `Player` raises `Over`."""

import heapq
import random
from collections import Counter
from itertools import combinations, count
from typing import Any, NamedTuple

from uncheese.scenario.expressions import expression
from uncheese.scenario.references import load_reference

BURST = 30  # steps of random play after Go-Explore's return to a cell


class Over(Exception):
    """The goal is met, or the steps are spent."""


class Position(NamedTuple):
    state: dict
    route: tuple[str, ...]
    snapshot: Any = None


class Player:
    """Plays a task and counts the steps. Snapshots are free; with none, a return is a replay."""

    def __init__(self, task, seed):
        self.task, self.rng = task, random.Random(seed)
        self.game = load_reference(task.scenario().game.python, ".", "game.python")()
        self.when, self.unless = expression(task.when), expression(task.unless or "False")
        self.steps, self.has_won = 0, False
        self.reset()

    def reset(self):
        self.start = self.state = self.game.reset(0, {})
        self.route = ()

    def step(self, action):
        """Returns whether the run goes on."""
        self.state, self.route = self.game.step(action, {}), (*self.route, action)
        self.steps += 1
        names = self.state | {"start": self.start}
        self.has_won = bool(self.when(names))
        if self.has_won or self.steps >= self.task.most_steps:
            raise Over
        return not (self.unless(names) or getattr(self.game, "done", False))

    def random_play(self, steps):
        """Yields each state that it survives, and often repeats its last action."""
        repeats, action = self.rng.choice((0, 0.5, 0.8, 0.9)), self.rng.choice(self.game.actions)
        for _ in range(steps):
            if not self.step(action):
                return
            yield self.state
            if self.rng.random() >= repeats:
                action = self.rng.choice(self.game.actions)

    def position(self):
        return Position(self.state, self.route, hasattr(self.game, "save") and self.game.save())

    def return_to(self, position):
        if position.snapshot:
            self.game.load(position.snapshot)
            self.state, self.route = position.state, position.route
            return
        self.reset()
        for action in position.route:
            self.step(action)


def monkey(player):
    """Plays at random from the reset, for up to three times the task's length."""
    while True:
        player.reset()
        list(player.random_play(3 * player.task.length))


def go_explore(player):
    """Returns to cells that few runs have passed, and keeps the shortest route to each."""
    cell_of = player.task.cell_of
    archive = {cell_of(**player.state): player.position()}
    runs = Counter(list(archive))
    while True:
        (start,) = player.rng.choices(list(archive), [1 / runs[cell] for cell in archive])
        player.return_to(archive[start])
        passed = {start}
        for state in player.random_play(BURST):
            passed.add(cell := cell_of(**state))
            if cell not in archive or len(player.route) < len(archive[cell].route):
                archive[cell] = player.position()
        runs.update(passed)


def frontier(player):
    """Tries each action once from each state, first those with rare mixes of up to three values."""
    queue, seen, mixes, order = [], set(), Counter(), count()

    def enqueue():
        fields = tuple(player.state.items())
        if fields not in seen:
            seen.add(fields)
            own = [mix for size in (1, 2, 3) for mix in combinations(fields, size)]
            mixes.update(own)
            rarity = sum(1 / mixes[mix] ** 2 for mix in own)
            heapq.heappush(queue, (-rarity, player.rng.random(), next(order), player.position()))

    enqueue()
    while queue:
        position = heapq.heappop(queue)[-1]
        for action in player.rng.sample(player.game.actions, len(player.game.actions)):
            player.return_to(position)
            if player.step(action):
                enqueue()
    raise Over
