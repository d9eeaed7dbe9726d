"""Correct: VENT empties the airlock and seals both hatches, but the pump always refills it.
Pressure creeps up as a nested float to 101.3 kPa in 1,689 steps (42 s), whatever is pressed.
Then the hatches work again, so the bridge can be reached from every state."""


class Station:
    actions = ["fore", "aft", "vent", "idle"]
    step_seconds = 0.025

    def reset(self, seed, setup):
        self.module, self.kpa, self.done = 0, 101.3, False
        return self.view()

    def step(self, action, args):
        if self.kpa < 101.3:
            self.kpa = min(101.3, self.kpa + 0.06)
        elif action == "vent" and self.module == 3:
            self.kpa = 0.0
        else:
            self.module = max(0, self.module + {"fore": 1, "aft": -1}.get(action, 0))
        self.done = self.module == 7
        return self.view()

    def view(self):
        return {
            "crew": {"module": self.module},
            "onBridge": self.done,
            "systems": {"lock": {"kPa": self.kpa, "lamp": "green" if self.kpa >= 101.3 else "red"}},
        }
