"""Error: pausing on the very beat where a held note ends logs a traceback.
half: the song gets a longer intro, so the note ends 7 beats later. Nothing is mended.
fixed: the lookup is guarded; the song ALSO has the longer intro."""

import os
import traceback

BUILD = os.getenv("BUILD", "broken")
START = 5 if BUILD == "broken" else 12


class Song:
    actions = ["REST", "HOLD", "PAUSE"]

    def reset(self, seed, setup):
        self.beat, self.held, self.paused, self.done = 0, False, False, False
        return self.frame()

    def tail(self):
        sprites = ["head", "body", "body"]
        i = self.beat - START
        return sprites[min(i, 2) if BUILD == "fixed" else i]

    def step(self, action, args):
        if action == "PAUSE":
            self.paused = not self.paused
            if self.paused and self.held:
                try:
                    self.tail()
                except IndexError:
                    traceback.print_exc()
        elif not self.paused:
            self.beat += 1
            self.held = action == "HOLD" and (
                self.beat == START or (self.held and self.beat <= START + 3)
            )
            self.done = self.beat >= 32
        return self.frame()

    def frame(self):
        return {"beat": self.beat, "sustain": self.held, "paused": self.paused}
