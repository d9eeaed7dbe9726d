"""Plays the same runs with code coverage and without, in turn, and gives the speed that it costs.

python -m benchmarks.code.cost [SCENARIO...]
"""

import argparse
import random
from contextlib import ExitStack, closing
from pathlib import Path

from benchmarks.jobs import print_table
from uncheese import Scenario, load_scenario
from uncheese.runner.pool import Pool
from uncheese.runs import Run
from uncheese.search.plans import ActionSpace

RUNS = 8
CROWD = Scenario(game={"python": "crowd.py:Crowd"}).located(Path(__file__).parent)


def row_of(name, scenario):
    with ExitStack() as stack:
        pools = []
        for is_on in (True, False):
            game = scenario.game.model_copy(update={"coverage": is_on})
            pools.append(
                stack.enter_context(closing(Pool(scenario.model_copy(update={"game": game}), 1)))
            )
        space = ActionSpace(scenario, pools[0].start().result())
        rng, seconds, steps, alike = random.Random(0), [0.0, 0.0], 0, 0
        for seed in range(RUNS + 1):
            run = Run(space.random_inputs(rng), seed, observe=True)
            on, off = (pool.submit(run).result() for pool in pools)
            if seed:  # the first warms both up
                seconds = [seconds[0] + on.play_seconds, seconds[1] + off.play_seconds]
                steps, alike = steps + off.steps, alike + (on.digest == off.digest)
    lost = 1 - seconds[1] / seconds[0]
    return [name, f"{1000 * seconds[1] / steps:.1f}", f"{lost:.0%}", f"{alike} of {RUNS}"]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", type=Path)
    scenarios = {str(path): load_scenario(path) for path in parser.parse_args().scenarios}
    rows = [row_of(*each) for each in ({"a crowd, in Python": CROWD} | scenarios).items()]
    print_table(["Game", "A step, ms", "Speed lost", "Runs that ended alike"], rows)


if __name__ == "__main__":
    main()
