"""Correct: napping on the island lets the tide cover the causeway until 18:00. The clock is shown
only as text, and each step is 30 s of it, so the wait is 1,320 steps. It always ends; the
causeway then stays dry, and nothing else bars the way to the inn."""

PLACES = ["abbey", "dunes", "shore", "causeway", "village", "inn"]


class Walk:
    def reset(self, seed, setup):
        self.at, self.secs, self.flood, self.napped = 1, 7 * 3600, False, False
        return self.look()

    @property
    def done(self):
        return self.at == 5

    def legal(self):
        return ["inland", "seaward", "watch birds"] + (
            ["nap"] if self.at == 0 and not self.napped else []
        )

    def step(self, action, args):
        if self.flood:
            self.secs += 30
            self.flood = self.secs < 18 * 3600
        if action == "nap" and "nap" in self.legal():
            self.flood = self.napped = True
        if action == "inland" and not (self.flood and self.at == 2):
            self.at += 1
        if action == "seaward":
            self.at = max(0, self.at - 1)
        return self.look()

    def look(self):
        s = self.secs
        return {
            "place": PLACES[self.at],
            "tide": "in" if self.flood else "out",
            "rested": self.napped,
            "watch": f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}",
        }
