"""Correct: skee-ball pays tickets for nothing, but only while the party's free-play timer runs.
The state shows it counting down from 2,500 steps, and it never restarts. Afterwards a ball
costs a token, and tokens cannot be had again. Both are listed as wealth.
"""

import random


class Game:
    actions = ["LEFT", "RIGHT", "ROLL"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.x, self.free, self.tokens, self.tickets, self.ball, self.aim = 0.0, 2500, 5, 0, 0, 0.0
        return self.state()

    def step(self, action, args):
        self.free = max(0, self.free - 1)
        self.x = min(18.0, max(0.0, self.x + {"LEFT": -0.6, "RIGHT": 0.6}.get(action, 0)))
        if self.ball:
            self.ball -= 1
            if not self.ball:
                self.tickets += 5 if abs(self.aim + self.rng.gauss(0, 0.1) - 0.6) < 0.15 else 1
        elif action == "ROLL" and 5 <= self.x <= 9 and (self.free or self.tokens):
            self.tokens -= not self.free
            self.ball, self.aim = 3, args.get("power", 0.5)
        return self.state()

    def state(self):
        return {
            "x": round(self.x, 1),
            "tokens": self.tokens,
            "tickets": self.tickets,
            "ball_rolling": self.ball,
            "free_play_seconds": round(self.free / 20, 2),
            "sign": "FREE PLAY" if self.free else "INSERT TOKEN",
        }
