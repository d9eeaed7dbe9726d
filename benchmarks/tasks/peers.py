"""Four simple searches to compare with. Each plays until its `Player` raises `Over`."""

import heapq
import math
import random
from collections import Counter, deque
from contextlib import closing, suppress
from copy import deepcopy
from itertools import combinations, count
from typing import Any, NamedTuple

from uncheese.games import open_game
from uncheese.games.interface import StepResult
from uncheese.oracles import oracles_for
from uncheese.runner.readings import numbers_in
from uncheese.runs import Move
from uncheese.scenario.expressions import expression
from uncheese.scenario.formulas import FormulaReader
from uncheese.search.plans import ActionSpace, Plan

BURST = 30  # moves of random play after Go-Explore's return to a cell
MOST_MIXED = 20  # fields, beyond which the frontier search has too many triples to count


class Over(Exception):
    """The goal is met, or the steps are spent."""


class Position(NamedTuple):
    """A state, and all that it takes to go back there."""

    result: StepResult
    route: tuple[Move, ...]
    step: int
    memory: dict[str, Any]  # the oracles'
    snapshot: Any


class Player:
    """Plays a task and counts the steps. Snapshots are free; with none, a return is a replay."""

    def __init__(self, task, game, seed):
        scenario = task.scenario.asking(task.verb)
        self.task, self.game, self.rng = task, game, random.Random(seed)
        self.space = ActionSpace(scenario, game.info)
        self.reader, self.oracles = FormulaReader(scenario, game.info), oracles_for(scenario)
        self.cells = expression(task.cells)
        self.steps, self.has_won = 0, False

    @property
    def cell(self):
        return repr(self.cells(self.reader.names))

    def begin(self):
        """Resets on a new seed, with new values of the scenario's parameters."""
        self.seed = self.rng.getrandbits(31)
        self.inputs = self.space.inputs(Plan(self.space.random_values(self.rng), ()))
        self.replay(self.inputs.actions)

    def replay(self, route):
        self.result, self.route = self.game.reset(self.seed, self.inputs.setup), ()
        self.reader.begin(self.inputs.parameters, self.result.state)
        for move in route:
            self.play(move)

    def play(self, move):
        """Returns whether the run goes on."""
        reader, self.route = self.reader, (*self.route, move)
        for _ in range(move.hold):
            self.result, self.steps = self.game.step(move.action, move.args), self.steps + 1
            reader.advance(self.result.state, reader.step + 1)
            reader.legal, reader.moves = self.result.legal, len(self.route)
            self.has_won = any(each.after_step(reader, self.route) for each in self.oracles)
            if self.has_won or self.steps >= self.task.steps:
                raise Over
            if self.result.done or ("goal.unless" in reader.places and reader.read("goal.unless")):
                return False
            if move.action not in self.result.legal:
                break
        return True

    def moves(self, legal):
        """Returns one move for each of the actions that the scenario allows, in a random order."""
        names = [name for name in legal if not self.space.names or name in self.space.names]
        return [self.space.move(name, self.rng) for name in self.rng.sample(names, len(names))]

    def random_play(self, length):
        """Yields after each move that it survives, and often repeats its last move."""
        repeats, move = self.rng.choice((0, 0.5, 0.8, 0.9)), None
        for _ in range(length):
            if not move or move.action not in self.result.legal or self.rng.random() >= repeats:
                move = self.moves(self.result.legal)[0]
            if not self.play(move):
                return
            yield

    def try_each_move(self, position):
        """Yields after each move from a position that it survives."""
        for move in self.moves(position.result.legal):
            self.return_to(position)
            if self.play(move):
                yield

    def position(self):
        snapshot = self.game.save() if self.game.info.snapshots else None
        memory = deepcopy(self.reader.memory)
        return Position(self.result, self.route, self.reader.step, memory, snapshot)

    def return_to(self, position):
        if position.snapshot is None:
            self.replay(position.route)
            return
        self.game.load(position.snapshot)
        self.result, self.route = position.result, position.route
        self.reader.advance(position.result.state, position.step)
        self.reader.memory = deepcopy(position.memory)


def monkey(player):
    """Plays at random from the reset, for up to three times the task's length."""
    list(player.random_play(3 * player.space.blind_length))


def breadth_first(player):
    """Tries each action once from each cell, the nearest cells first."""
    queue, seen = deque([player.position()]), {player.cell}
    while queue:
        for _ in player.try_each_move(queue.popleft()):
            if player.cell not in seen:
                seen.add(player.cell)
                queue.append(player.position())


def go_explore(player):
    """Returns to cells that few runs have passed, and keeps the shortest route to each."""
    archive = {player.cell: player.position()}
    runs = Counter(list(archive))
    while True:
        (start,) = player.rng.choices(list(archive), [1 / runs[cell] for cell in archive])
        player.return_to(archive[start])
        passed = {start}
        for _ in player.random_play(BURST):
            passed.add(cell := player.cell)
            if cell not in archive or len(player.route) < len(archive[cell].route):
                archive[cell] = player.position()
        runs.update(passed)


def frontier(player):
    """Tries each action once from each state, first those with rare mixes of up to three values."""
    queue, seen, mixes, order = [], set(), Counter(), count()

    def enqueue():
        fields = tuple(numbers_in(player.result.state).items())
        if len(fields) > MOST_MIXED:
            raise Over
        if fields not in seen:
            seen.add(fields)
            own = [mix for size in (1, 2, 3) for mix in combinations(fields, size)]
            mixes.update(own)
            rarity = sum(1 / mixes[mix] ** 2 for mix in own)
            heapq.heappush(queue, (-rarity, player.rng.random(), next(order), player.position()))

    enqueue()
    while queue:
        for _ in player.try_each_move(heapq.heappop(queue)[-1]):
            enqueue()


PEERS = {
    "random play": monkey,
    "breadth first": breadth_first,
    "Go-Explore": go_explore,
    "frontier": frontier,
}


def has_peers(task):
    """Whether one state shows success. A peer reads no log, and proves no soft-lock or loop."""
    scenario = task.scenario
    return bool(scenario.goal.when or scenario.scan.never or scenario.scan.bounds)


def steps_to_meet(task, peer, seed):
    """Returns a peer's steps to a first success. It begins again whenever it runs dry."""
    with closing(open_game(task.scenario)) as game, suppress(Over):
        player = Player(task, game, seed)
        while True:
            player.begin()
            PEERS[peer](player)
    return player.steps if player.has_won else math.inf
