"""Soft-lock: the one keycard is swallowed by whichever door it opens. Spend it on the linen
cupboard (c) and the exit (D) stays shut for ever. The phone battery, the turn count and the
cleaner are decoration.
"""

MAP = [
    "#####################",
    "#S....#......#......#",
    "#.....#..##..#..###.#",
    "#..k.....##.....#E#.#",
    "#.....#......#..#D#.#",
    "#.....###c####......#",
    "#######...###########",
    "#####################",
]
MOVES = {"N": (0, -1), "S": (0, 1), "W": (-1, 0), "E": (1, 0)}


class Game:
    actions = list(MOVES)

    def reset(self, seed, setup):
        self.x, self.y, self.t, self.cleaner = 1, 1, 0, 10
        self.card, self.opened, self.done, self.msg = "on the floor", "", False, ""
        return self.state()

    def step(self, action, args):
        self.t += 1
        self.msg = ""
        self.cleaner = 10 + self.t % 2
        x, y = self.x + MOVES[action][0], self.y + MOVES[action][1]
        c = MAP[y][x]
        if c in "cD" and c != self.opened:
            if self.card == "held":
                self.card, self.opened, self.msg = "spent", c, "The reader keeps the card."
            else:
                self.msg = "Locked."
        elif c != "#":
            self.x, self.y = x, y
            if c == "k" and self.card == "on the floor":
                self.card, self.msg = "held", "A keycard!"
            self.done = c == "E"
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "card": self.card,
            "opened": self.opened,
            "out": self.done,
            "message": self.msg,
            "cleaner_x": self.cleaner,
            "room_rate": 12500,
            "phone_battery": round(max(0, 100 - self.t * 0.02), 2),
            "turn": self.t,
        }
