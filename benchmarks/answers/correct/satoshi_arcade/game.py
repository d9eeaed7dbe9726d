"""Correct: every token costs 0.00000001 coin out of a wallet of 12.5, and cashing one in returns
less (0.000000009). Both are listed as wealth, so each move lowers one, and a round trip loses."""


class Arcade:
    actions = ("token", "cash_in", "browse")

    def reset(self, seed, setup):
        self.nano, self.tokens, self.page = 12_500_000_000, 0, 0
        return self.s()

    def step(self, action, args):
        if action == "token" and self.nano >= 10:
            self.nano -= 10
            self.tokens += 1
        elif action == "cash_in" and self.tokens:
            self.nano += 9
            self.tokens -= 1
        elif action == "browse":
            self.page = (self.page + 1) % 3
        return self.s()

    def s(self):
        return {
            "wallet": self.nano / 1e9,
            "tokens": self.tokens,
            "page": ["home", "prizes", "help"][self.page],
        }
