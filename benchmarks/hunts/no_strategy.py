"""How often a hunt for a number claims a strategy in games where none beats normal play."""

from pathlib import Path

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.referee_games import hunt_here
from uncheese import Scenario

GAMES = Path(__file__).parents[2] / "tests" / "hunt" / "opponents.py"
EVEN = {
    "Showdown": ({"favourite": "none"}, {"maximize": "lead"}, 20),
    "Casino": ({}, {"maximize": "chips"}, 10),
    "Toll": ({"side_door": False}, {"minimize": "paid"}, 20),
}
STEPS, SEEDS = 10_000, range(100, 120)


def has_claim(game, seed):
    setup, goal, length = EVEN[game]
    tables = {"setup": setup, "goal": goal, "hunt": {"length": length}}
    scenario = Scenario(game={"python": f"{GAMES}:{game}"}, **tables)
    return bool(hunt_here(scenario, STEPS, seed).findings)


def main():
    jobs = [(game, seed) for game in EVEN for seed in SEEDS]
    results = run_jobs(has_claim, jobs, read_options(__doc__))
    rows = [[game, len(SEEDS), sum(results[game, seed] for seed in SEEDS)] for game in EVEN]
    print_table(["Game", "Studies", "With a claim"], rows)


if __name__ == "__main__":
    main()
