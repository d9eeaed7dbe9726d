"""Correct: the commentary and telemetry talk of errors, crashes and panic, as baseball does,
but every line is at info, debug or warning level, or is plain commentary. Nothing goes wrong."""

import logging
import random
import sys

logging.basicConfig(level=logging.DEBUG, stream=sys.stderr)
log = logging.getLogger("radio")
CALLS = [
    "Error on the shortstop, and the runner is safe!",
    "He crashes into the wall, and holds on!",
    "A fatal mistake by the bullpen.",
    "The manager takes exception: he is out of the dugout.",
    "Runs: 2  Hits: 5  Errors: 1",
    "The steal failed; panic in the stands.",
]


class Innings:
    actions = ["swing", "bunt", "take", "box_score"]

    def reset(self, seed, setup):
        self.rng, self.outs, self.hits, self.done = random.Random(seed), 0, 0, False
        log.info("loaded error_jingle.ogg and crash_cymbal.wav, 0 errors")
        return {"outs": 0, "hits": 0}

    def step(self, action, args):
        if action == "box_score":
            print(
                '{"level": "info", "event": "box", "error": null, "fielding_errors": 2}', flush=True
            )
            log.warning("scoreboard font missing a glyph, using fallback")
        elif action == "take":
            log.debug("pitch tracker: mean error=%.3f cm", self.rng.random())
        else:
            print(self.rng.choice(CALLS), flush=True)
            if self.rng.random() < 0.3:
                self.hits += 1
            else:
                self.outs += 1
        self.done = self.outs == 27
        return {"outs": self.outs, "hits": self.hits}
