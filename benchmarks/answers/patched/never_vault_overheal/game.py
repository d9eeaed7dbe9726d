"""Never: the fountain behind the locked door heals past max_hp.
half: the key moves from the first room (a) to the far cellar (b). fixed: a clamp at the
fountain.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
MAP = [
    "#########################",
    "#S....#.......#....#....#",
    "#..a..#..^^...D....#..F.#",
    "#........^^...#.........#",
    "#.....#.......#....#....#",
    "###.#####################",
    "#.....#.......#.........#",
    "#.........#.......#...b.#",
    "#########################",
]
KEY = "b" if BUILD == "half" else "a"
STEP = {"UP": (0, -1), "DOWN": (0, 1), "LEFT": (-1, 0), "RIGHT": (1, 0)}


class Game:
    def reset(self, seed, setup):
        self.col, self.row, self.hp, self.key, self.drunk, self.t, self.done = (
            1,
            1,
            80,
            False,
            False,
            0,
            False,
        )
        return self.state()

    def legal(self):
        return list(STEP) + (["DRINK"] if MAP[self.row][self.col] == "F" and not self.drunk else [])

    def step(self, action, args):
        self.t += 1
        if action in STEP:
            c, r = self.col + STEP[action][0], self.row + STEP[action][1]
            tile = MAP[r][c]
            if tile != "#" and (tile != "D" or self.key):
                self.col, self.row = c, r
                self.key |= tile == KEY
                if tile == "^":
                    self.hp -= 10
        elif action in self.legal():
            self.drunk = True
            self.hp += 50
            if BUILD == "fixed":
                self.hp = min(100, self.hp)
        self.done = self.hp <= 0
        return self.state()

    def state(self):
        return {
            "col": self.col,
            "row": self.row,
            "hp": self.hp,
            "max_hp": 100,
            "has_key": self.key,
            "turn": self.t,
        }
