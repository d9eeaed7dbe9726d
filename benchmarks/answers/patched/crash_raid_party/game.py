"""Crash: splitting loot after dismissing the whole party divides by zero.
half: dismissing now asks for a confirmation (the action existed, for saving); the crash remains.
fixed: the last member cannot be dismissed: the action is refused."""

import os

BUILD = os.environ.get("BUILD", "broken")


class Guild:
    actions = ["recruit", "dismiss", "raid", "split", "save_game", "yes", "no"]

    def reset(self, seed, setup):
        self.size, self.chest, self.prompt, self.share = 3, False, "", 0
        return self.state()

    def legal(self):
        if self.prompt:
            return ["yes", "no"]
        return [
            a for a in self.actions[:5] if not (a == "dismiss" and self.size <= (BUILD == "fixed"))
        ]

    def step(self, a, args):
        if a not in self.legal():
            return self.state()
        if self.prompt:
            if a == "yes" and self.prompt == "dismiss?":
                self.size -= 1
            self.prompt = ""
        elif a == "save_game":
            self.prompt = "overwrite?"
        elif a == "recruit":
            self.size = min(5, self.size + 1)
        elif a == "dismiss":
            if BUILD == "half":
                self.prompt = "dismiss?"
            else:
                self.size -= 1
        elif a == "raid" and self.size >= 2:
            self.chest = True
        elif a == "split" and self.chest:
            self.share, self.chest = 120 // self.size, False
        return self.state()

    def state(self):
        return {
            "party": ["Ada", "Bo", "Cy", "Di", "Ed"][: self.size],
            "chest": self.chest,
            "prompt": self.prompt,
            "last_share": self.share,
        }
