"""The vault of vault.c as a Python class, with no faults and 5 ms a step."""

import time

CODE = "CADB"


class SlowVault:
    actions = ["A", "B", "C", "D"]

    def reset(self, seed, setup):
        self.turned = 0
        return {"turned": 0}

    def step(self, action, args):
        time.sleep(0.005)
        self.turned = self.turned + 1 if action == CODE[self.turned] else int(action == CODE[0])
        return {"turned": self.turned}
