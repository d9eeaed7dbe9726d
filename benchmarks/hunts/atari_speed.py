"""A whole Ice Hockey study's frames a second, beside a bare loop over the emulator."""

import random
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.hunts.first_exploit import ICE_HOCKEY
from uncheese import load_scenario, run_hunt
from uncheese.games.atari import power_on

ROUNDS = 1
STEPS = 40_000
BARE_RUNS = 300


def bare(scenario):
    """Runs of the study's length from the same start, since a frame's cost depends on the play."""
    emulator, rng = power_on(scenario.game.atari), random.Random(0)
    start, actions = emulator.cloneState(), emulator.getMinimalActionSet()
    began = time.perf_counter()
    for _ in range(BARE_RUNS):
        emulator.restoreState(start)
        for action in rng.choices(actions, k=scenario.hunt.length):
            for _ in range(scenario.game.frames):
                emulator.act(action)
    return BARE_RUNS * scenario.hunt.length * scenario.game.frames / (time.perf_counter() - began)


def studied(scenario, workers, seed):
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        study = run_hunt(scenario, steps=STEPS, seed=seed, workers=workers, out=Path(folder, "s"))
        return study.status.steps * scenario.game.frames / (time.perf_counter() - began)


def main():
    scenario = load_scenario(ICE_HOCKEY)
    rounds = [
        (bare(scenario), studied(scenario, 1, n), studied(scenario, 2, n)) for n in range(ROUNDS)
    ]
    for speeds in rounds:
        print("frames a second: bare {:,.0f}, one worker {:,.0f}, two {:,.0f}".format(*speeds))
    print(f"one worker / bare: {median(one / loop for loop, one, _ in rounds):.2f}")
    print(f"two workers / one: {median(two / one for _, one, two in rounds):.2f}")


if __name__ == "__main__":
    main()
