"""Escape: a hole in the outer hedge, behind the north lawn.
half: a statue blocks the near gate to that lawn, but the long path round the east still leads
there.
fixed: the hole is planted over; the statue is ALSO there.
"""

import os

BUILD = os.environ.get("BUILD", "broken")
MAZE = [
    "##h############",
    "#.............#",
    "#....########.#",
    "##s###......#.#",
    "#....#.####.#.#",
    "#......#......#",
    "###############",
]
SOLID = {"broken": "#", "half": "#s", "fixed": "#sh"}[BUILD]
MOVES = {"up": (-1, 0), "down": (1, 0), "left": (0, -1), "right": (0, 1)}


class Garden:
    actions = list(MOVES)

    def reset(self, seed, setup):
        self.row, self.col = 5, 1
        return {"row": 5, "col": 1}

    def step(self, action, args):
        r, c = self.row + MOVES[action][0], self.col + MOVES[action][1]
        if not (0 <= r < 7 and 0 <= c < 15 and MAZE[r][c] in SOLID):
            self.row, self.col = r, c
        return {"row": self.row, "col": self.col}
