"""A market in which every trade loses, but for one round of four: buy, mill, bake and sell."""

# What each trade takes and gives
TRADES = {
    "BUY_WHEAT": ({"gold": 10}, {"wheat": 1}),
    "SELL_WHEAT": ({"wheat": 1}, {"gold": 8}),
    "MILL": ({"wheat": 1, "gold": 2}, {"flour": 1}),
    "BUY_FLOUR": ({"gold": 19}, {"flour": 1}),
    "SELL_FLOUR": ({"flour": 1}, {"gold": 9}),
    "BAKE": ({"flour": 1, "gold": 2}, {"bread": 1}),
    "BUY_BREAD": ({"gold": 25}, {"bread": 1}),
    "SELL_BREAD": ({"bread": 1}, {"gold": 19}),
    "BREW": ({"wheat": 2}, {"beer": 1}),
    "BUY_BEER": ({"gold": 22}, {"beer": 1}),
    "SELL_BEER": ({"beer": 1}, {"gold": 17}),
    "EAT": ({"bread": 1}, {}),
}


class Game:
    actions = list(TRADES)

    def reset(self, seed, setup):
        self.own = {"gold": 100, "wheat": 0, "flour": 0, "bread": 0, "beer": 0}
        return self.own

    def step(self, action, args):
        takes, gives = TRADES[action]
        if all(self.own[good] >= count for good, count in takes.items()):
            for good in self.own:
                self.own[good] += gives.get(good, 0) - takes.get(good, 0)
        return self.own
