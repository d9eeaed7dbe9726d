"""A quest whose progress the state does not show. Only the code tells its stages apart."""

import logging


class Game:
    actions = ["TALK", "TAKE", "GIVE", "OPEN", "READ", "SLEEP"]

    def reset(self, seed, setup):
        self.fixed, self.stage, self.turn = setup.get("fixed", False), "new", 0
        return {"turn": 0}

    def step(self, action, args):
        now, self.turn = (self.stage, action), self.turn + 1
        if now == ("new", "TALK"):
            self.stage = "asked"
        elif now == ("asked", "READ"):
            self.stage = "warned"
        elif now == ("warned", "TAKE"):
            self.stage = "armed"
        elif now == ("armed", "OPEN"):
            self.stage = "inside"
        elif now == ("inside", "TAKE"):
            self.stage = "rich"
        elif now == ("rich", "SLEEP"):
            self.stage = "robbed"
        elif now == ("robbed", "TALK"):
            self.stage = "blamed"
        elif now == ("blamed", "GIVE") and not self.fixed:
            logging.error("the quest's item is gone")
        else:
            self.stage = "new"
        return {"turn": self.turn}
