"""More games for `hunt`, each of a shape that games.py lacks. Usage: more_games.py:CLASS."""

import math
import random

from games import MOVES, Game, State


class Ledge(Game):
    """Holds and a stick, no chance at all, and a jump that must leave from the very edge."""

    actions = ["RUN", "JUMP", "WAIT"]
    scenario = """
[actions.RUN]
args.stick = { min = -1, max = 1 }
hold = { min = 1, max = 12 }

[goal]
when = "x > 60"

[hunt]
length = 24
"""

    def lay_out(self, rng: random.Random) -> None:
        self.pits = [(start, start + 6.2) for start in (rng.uniform(14, 20), rng.uniform(38, 46))]

    def begin(self, setup: State) -> None:
        self.x = self.y = self.speed = self.lift = 0.0

    def step(self, action: str, args: State) -> None:
        if self.y == 0:
            self.speed = 0.85 * self.speed + (0.2 * args["stick"] if action == "RUN" else 0)
            self.lift = 1.0 if action == "JUMP" else 0.0
        self.x, self.y = max(0.0, self.x + self.speed), max(0.0, self.y + self.lift)
        self.lift -= 0.3
        has_fallen = self.y == 0 and any(start < self.x < end for start, end in self.pits)
        self.done = has_fallen or self.reached()

    def state(self) -> State:
        return {"x": self.x, "y": self.y, "speed": self.speed}

    def reached(self) -> bool:
        return self.x > 60


class Keys(Game):
    """No hint, a key and a door far apart, traps, and a state full of things that do not matter."""

    actions = ["UP", "DOWN", "LEFT", "RIGHT", "USE", "WAVE"]
    scenario = """
[goal]
when = "door.open"

[hunt]
length = 45
"""

    def lay_out(self, rng: random.Random) -> None:
        self.key, self.door = (rng.randint(6, 8), rng.randint(0, 2)), (rng.randint(0, 2), 8)
        cells = [(x, y) for x in range(1, 8) for y in range(1, 8) if (x, y) != self.key]
        self.traps = set(rng.sample(cells, 8))

    def begin(self, setup: State) -> None:
        self.at, self.bag, self.turn, self.is_open = (0, 0), [], 0, False

    def step(self, action: str, args: State) -> None:
        dx, dy = MOVES.get(action, (0, 0))
        self.at = (min(max(self.at[0] + dx, 0), 8), min(max(self.at[1] + dy, 0), 8))
        self.turn += 1
        if action == "USE" and self.at == self.key:
            self.bag = ["key"]
        self.is_open = action == "USE" and self.at == self.door and bool(self.bag)
        self.done = self.is_open or (self.at in self.traps and self.rng.random() < 0.3)

    def state(self) -> State:
        birds = [[self.rng.random(), self.rng.random()] for _ in range(4)]
        player = {"at": list(self.at), "bag": self.bag}
        return {"birds": birds, "turn": self.turn, "player": player, "door": {"open": self.is_open}}

    def reached(self) -> bool:
        return self.is_open


class Cards(Game):
    """Dozens of actions of which few are legal at a time. One pair of cards gives mana for ever."""

    actions = [f"{verb}_{card}" for verb in ("PLAY", "RECALL") for card in range(20)]
    scenario = """
[goal]
when = "mana >= 14"
near = "14 - mana"

[hunt]
length = 36
"""

    def lay_out(self, rng: random.Random) -> None:
        self.dealt = rng.sample(range(20), 6)
        self.engine, self.fuel, self.lottery = self.dealt[:3]

    def begin(self, setup: State) -> None:
        self.hand, self.board, self.mana, self.draws = set(self.dealt), set(), 6, 0

    def legal(self) -> list[str]:
        plays = [f"PLAY_{card}" for card in sorted(self.hand)]
        return plays + [f"RECALL_{card}" for card in sorted(self.board)]

    def step(self, action: str, args: State) -> None:
        verb, card = action.split("_")[0], int(action.split("_")[1])
        self.hand ^= {card}
        self.board ^= {card}
        if verb == "PLAY":
            self.mana += 1 if card == self.fuel and self.engine in self.board else -1
            if card == self.lottery and self.draws < 2:
                self.draws += 1
                self.mana += 6 if self.rng.random() < 0.3 else 0
        self.done = self.mana < 0 or self.reached()

    def state(self) -> State:
        return {"mana": self.mana, "board": {f"card{card}": True for card in sorted(self.board)}}

    def reached(self) -> bool:
        return self.mana >= 14


class Putt(Game):
    """The setup is searched too, and the wind ignores the seed."""

    actions = ["AIM_LEFT", "AIM_RIGHT", "CHARGE", "HIT"]
    scenario = """
[setup]
tee = { min = -10, max = 10 }
club = { choices = ["wood", "iron", "wedge"] }

[goal]
when = "holed"
near = "miss"

[hunt]
length = 14
"""

    def lay_out(self, rng: random.Random) -> None:
        self.hole = (rng.uniform(-6, 6), rng.choice([18, 24, 30]))

    def begin(self, setup: State) -> None:
        self.tee, self.club, self.aim, self.power = setup["tee"], setup["club"], 0, 1
        self.miss = math.dist((self.tee, 0), self.hole)

    def step(self, action: str, args: State) -> None:
        self.aim += {"AIM_LEFT": -1, "AIM_RIGHT": 1}.get(action, 0)
        self.power += action == "CHARGE"
        if action == "HIT":
            reach, spread = {"wood": (6, 0.9), "iron": (3, 0.25), "wedge": (2, 0.5)}[self.club]
            wind = random.SystemRandom().gauss(0, spread)
            self.miss = math.dist((self.tee + 2 * self.aim + wind, reach * self.power), self.hole)
            self.done = True

    def state(self) -> State:
        return {"aim": self.aim, "power": self.power, "miss": self.miss, "holed": self.reached()}

    def reached(self) -> bool:
        return self.miss < 0.6
