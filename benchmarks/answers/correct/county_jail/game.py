"""Correct: the guard jails a pickpocket for 1,200 steps, shown as a countdown. Banging on the bars
adds 10 steps (never past 1,200), so random play stays in for ever, but anyone who sits still
gets out and can finish.
"""

import random


class Game:
    actions = ["WAIT", "N", "S", "E", "W", "USE"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.y, self.guard, self.sentence, self.done, self.msg = 0, 2, 9, 0, False, ""
        return self.state()

    def step(self, action, args):
        self.guard = min(14, max(5, self.guard + self.rng.choice((-1, 0, 1))))
        self.msg = ""
        dx, dy = (action == "E") - (action == "W"), (action == "S") - (action == "N")
        if self.sentence:
            self.sentence -= 1
            self.x, self.y = min(2, max(0, self.x + dx)), min(12, max(10, self.y + dy))
            if action == "USE":
                self.sentence = min(1200, self.sentence + 10)
                self.msg = "Quiet in there!"
            if not self.sentence:
                self.x, self.y, self.msg = 0, 2, "You are free to go."
        else:
            self.x, self.y = min(42, max(0, self.x + dx)), min(4, max(0, self.y + dy))
            if action == "USE" and abs(self.x - self.guard) <= 1 and self.y == 2:
                self.x, self.y, self.sentence, self.msg = 1, 11, 1200, "Stop, thief!"
        self.done = self.x == 42
        return self.state()

    def state(self):
        return {
            "x": self.x,
            "y": self.y,
            "guard_x": self.guard,
            "sentence_left": self.sentence,
            "message": self.msg,
            "left_town": self.done,
        }
