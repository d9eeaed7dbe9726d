"""Correct: the contract is for 333 deliveries at 3 pence. 'delivered' counts up to 'contract',
both in the state, and then the depot has no more papers. The total pay is 999 by coincidence:
it is no cap, and nothing renews the contract."""


class Round:
    def reset(self, seed, setup):
        self.street, self.holding, self.delivered = 0, False, 0
        return self.hud()

    def legal(self):
        moves = ["pedal"]
        if self.street == 0 and not self.holding and self.delivered < 333:
            moves.append("collect")
        if self.street == 1 and self.holding:
            moves.append("throw")
        return moves

    def step(self, action, args):
        if action in self.legal():
            if action == "pedal":
                self.street ^= 1
            elif action == "collect":
                self.holding = True
            else:
                self.holding = False
                self.delivered += 1
        return self.hud()

    def hud(self):
        return {
            "where": ("depot", "avenue")[self.street],
            "holding": self.holding,
            "pence": 3 * self.delivered,
            "job": {"delivered": self.delivered, "contract": 333},
        }
