"""Correct: leaving the window loses your turn, and you draw a ticket 150 to 200 places back.
One ticket is called every 6 to 10 steps (by luck), so yours always comes within 2,000 steps.
The board counts up to the number that you hold. Then STAMP works again."""

import random


class Office:
    actions = ["FILL_FORM", "PHOTO", "STAMP", "GET_COFFEE", "SIGH"]

    def reset(self, seed, setup):
        self.rng = random.Random(seed)
        self.board = self.ticket = 40
        self.clerk, self.papers, self.done = 0, [], False
        return self.state()

    def step(self, action, args):
        if self.board < self.ticket:
            self.clerk -= 1
            if self.clerk <= 0:
                self.board += 1
                self.clerk = self.rng.randint(6, 10)
        elif action == "GET_COFFEE":
            self.ticket += self.rng.randint(150, 200)
            self.clerk = 8
        elif action in ("FILL_FORM", "PHOTO") and action not in self.papers:
            self.papers = sorted([*self.papers, action])
        elif action == "STAMP" and len(self.papers) == 2:
            self.done = True
        return self.state()

    def state(self):
        return {
            "now_serving": self.board,
            "my_ticket": self.ticket,
            "papers": list(self.papers),
            "passport": self.done,
        }
