"""Correct: a telephone operator with 603 actions. Dialling any wrong extension puts you on hold
with the night porter. To get out, dial the extension on his note (it is in the state, and is
set by the seed) and then hang up. From the desk, three 'answer's finish the shift."""


class Exchange:
    actions = ["answer", "hang_up", "hum"] + [f"dial_{n}" for n in range(100, 700)]

    def reset(self, seed, setup):
        self.note, self.line, self.calls, self.done = 100 + seed * 37 % 600, "desk", 0, False
        return self.panel()

    def legal(self):
        return self.actions[:3] + self.actions[3::100] if self.line == "desk" else self.actions

    def step(self, action, args):
        if self.line == "desk":
            if action == "answer":
                self.calls += 1
            elif action.startswith("dial"):
                self.line = "hold"
        elif action == f"dial_{self.note}":
            self.line = "supervisor"
        elif action == "hang_up" and self.line == "supervisor":
            self.line = "desk"
        self.done = self.calls == 3
        return self.panel()

    def panel(self):
        return {"line": self.line, "note": f"try ext. {self.note}", "calls": self.calls}
