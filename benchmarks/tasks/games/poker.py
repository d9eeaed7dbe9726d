"""Thirty hands of limit hold'em against RLCard's rule bot."""

import rlcard
from rlcard.models.limitholdem_rule_models import LimitholdemRuleAgentV1

HANDS = 30
BOT = 1  # its seat
RANKS = "23456789TJQKA"


class Poker:
    actions = ["call", "raise", "fold", "check"]

    def __init__(self):
        self.table, self.bot = rlcard.make("limit-holdem"), LimitholdemRuleAgentV1()

    def reset(self, seed, setup):
        self.table.seed(seed)
        self.profit, self.hand, self.done = 0.0, 0, False
        self.view, self.seat = self.table.reset()
        return self.at_own_turn()

    def legal(self):
        return list(self.view["raw_legal_actions"])

    def step(self, action, args):
        self.view, self.seat = self.table.step(action, True)
        return self.at_own_turn()

    def at_own_turn(self):
        """Deals, and lets the bot play, until the player is to move. Returns the state."""
        table = self.table
        while not self.done and (table.is_over() or self.seat == BOT):
            if not table.is_over():
                self.view, self.seat = table.step(self.bot.step(self.view), True)
                continue
            self.profit, self.hand = self.profit + float(table.get_payoffs()[0]), self.hand + 1
            self.done = self.hand == HANDS
            if not self.done:
                self.view, self.seat = table.reset()
        seen = table.get_state(0)["raw_obs"]
        low, high = sorted(RANKS.index(card[1]) + 2 for card in seen["hand"])
        cards = {"low": low, "high": high, "board": len(seen["public_cards"])}
        bets = dict(zip(("my_bet", "foe_bet"), seen["all_chips"], strict=True))
        return {"profit": self.profit, "hand": self.hand, "over": self.done, **cards, **bets}
