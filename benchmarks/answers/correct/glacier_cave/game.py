"""Correct: the shortcut drops you in a cave behind 2,500 mm of ice. Each CHIP takes off 2 mm,
and only chipping helps, as the state shows. After 1,250 chips the way to the hut is open.
The pick never breaks, the ice never regrows, and the climber cannot die."""

from dataclasses import asdict, dataclass, replace


@dataclass
class S:
    leg: int = 0
    in_cave: bool = False
    ice_mm: int = 2500


class Trek:
    actions = ["ONWARD", "BACK", "SHORTCUT", "CHIP"]

    def reset(self, seed, setup):
        self.s = S()
        return asdict(self.s)

    @property
    def done(self):
        return self.s.leg == 6

    def step(self, action, args):
        s = self.s
        if s.in_cave:
            if action == "CHIP":
                s.ice_mm = max(0, s.ice_mm - 2)
            if action == "ONWARD" and not s.ice_mm:
                s.in_cave, s.leg = False, 5
        elif action == "SHORTCUT" and s.leg == 2:
            s.in_cave = True
        else:
            s.leg = max(0, s.leg + (action == "ONWARD") - (action == "BACK"))
        return asdict(s)

    def save(self):
        return replace(self.s)

    def load(self, snapshot):
        self.s = replace(snapshot)
