"""Montezuma's Revenge with no sticky actions, and with a count of the rooms that a run has seen."""

from uncheese.games.atari import power_on

FRAMES = 4
ROOM = 3  # its byte in the RAM


class Montezuma:
    step_seconds = FRAMES / 60

    def __init__(self):
        self.emulator = power_on("montezuma_revenge")
        self.buttons = {each.name: each for each in self.emulator.getMinimalActionSet()}
        self.actions = list(self.buttons)
        self.score, self.rooms = 0, frozenset()
        self.start = self.save()

    def reset(self, seed, setup):
        self.load(self.start)
        return self.step("NOOP", {})  # the RAM is stale until a frame has been played

    def step(self, action, args):
        emulator = self.emulator
        self.score += sum(emulator.act(self.buttons[action]) for _ in range(FRAMES))
        ram = emulator.getRAM().tolist()
        self.rooms |= {ram[ROOM]}
        counts = {"score": self.score, "lives": emulator.lives(), "rooms": len(self.rooms)}
        return {"ram": ram, **counts}

    def save(self):
        return self.emulator.cloneState(), self.score, self.rooms

    def load(self, snapshot):
        self.emulator.restoreState(snapshot[0])
        self.score, self.rooms = snapshot[1:]
