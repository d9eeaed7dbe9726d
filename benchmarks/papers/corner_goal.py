"""What it takes for the evolution paper's method to pass a corner goal, and what that costs."""

from itertools import product
from statistics import fmean, stdev

from benchmarks.jobs import option_parser, print_table, run_jobs
from benchmarks.papers.hunts import REPLAYS, Pitch, spelled
from benchmarks.papers.problems import changed, soccer_scenario
from uncheese import Scenario
from uncheese.explore.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.runs import Purpose
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import Scheduler

SEARCH_RUNS = 4000  # without those of the 80-of-100 tests
KEEPERS = {"our keeper": 0.45, "`keeper_reaction = 0.8`": 0.8}
FITNESSES = {"the paper's fitness": 500, "missed shots unpunished": 0}
TARGETED = {"with targeted operators": 0.5, "without": 0.0}
LATE_RUNS = 1000  # of a search, which show what it has evolved


def played(scenario, method, seed):
    """Yields each run of a hunt with its outcome and the hunt, until its runs are spent."""
    pitch, budget = Pitch(scenario.asking("hunt")), Budget(Limits(runs=10 * SEARCH_RUNS))
    config = HuntConfig(scenario.asking("hunt"), pitch.game.info, max_findings=1)
    scheduler, searched = Scheduler(new_hunt(method, config, budget, seed), budget), 0
    scheduler.ask()
    while searched < SEARCH_RUNS and (run := scheduler.oldest):
        outcome, _ = pitch.play(run)
        scheduler.tell(outcome)
        scheduler.ask()
        searched += run.purpose is Purpose.SEARCH
        yield run, outcome, scheduler.search


def corner_goal(method, reaction, unplayed, seed):
    """Returns the first goal that a search passes, and the steps that it and its tests took."""
    table = changed(soccer_scenario("corner-paper"), "hunt", unplayed=unplayed).as_table()
    table["setup"]["keeper_reaction"] = reaction
    table["hunt"]["evidence"] = "80-of-100" if method == "paper" else "sequential"
    scenario, steps, tests, found = Scenario(**table), 0, 0, []
    for run, outcome, search in played(scenario, method, seed):
        steps += outcome.steps
        tests += outcome.steps * (run.purpose is not Purpose.SEARCH)
        if found := search.triage.buckets.reported():
            break
    result = {"steps": steps, "tests": tests, "goal": None}
    for finding in (bucket.finding for bucket in found[:1]):
        rate = Pitch(scenario.asking("hunt")).replay(finding.inputs)["goal"] / REPLAYS
        result |= {"goal": ", ".join(map(spelled, finding.actions)), "rate": rate}
    return result


def ball_held(targeted, seed):
    """Returns for how many steps the last runs of a search from the kick-off keep the ball."""
    scenario = changed(soccer_scenario("kickoff"), "hunt", targeted=targeted)
    lost, held = scenario.hunt.paper.lose_goal, []
    for run, outcome, _ in played(scenario, "paper", seed):
        if run.purpose is Purpose.SEARCH:
            hints = [*outcome.hints[1:], lost]
            held.append(hints.index(lost))
    return fmean(held[-LATE_RUNS:])


def steps_a_goal(results):
    """Returns the steps for each goal that was passed, with those of the searches that had none."""
    return sum(each["steps"] for each in results) / max(sum(bool(e["goal"]) for e in results), 1e-9)


def main():
    parser = option_parser(__doc__)
    parser.add_argument("--searches", type=int, default=10)
    options = parser.parse_args()
    seeds = range(options.searches)
    jobs = list(product(["paper"], KEEPERS.values(), FITNESSES.values(), seeds))
    results = run_jobs(corner_goal, jobs + list(product(["auto"], [0.8], [0], seeds)), options)

    def cell(*job):
        return [results[*job, seed] for seed in seeds]

    rows = [
        [name, *(sum(bool(e["goal"]) for e in cell("paper", r, u)) for u in FITNESSES.values())]
        for name, r in KEEPERS.items()
    ]
    print_table([f"of {len(seeds)} searches, those that pass a goal", *FITNESSES], rows)
    for method in ("paper", "auto"):
        own = cell(method, 0.8, 0)
        share = sum(each["tests"] for each in own) / sum(each["steps"] for each in own)
        print(f"{method}: {steps_a_goal(own):,.0f} steps a goal, {share:.0%} in tests")
        for each in filter(lambda each: each["goal"], own):
            print(f"  {each['steps']:,} steps: {each['goal']}, {each['rate']:.0%} in replays")

    held = run_jobs(ball_held, list(product(TARGETED.values(), seeds)), options)
    for label, share in TARGETED.items():
        steps = [held[share, seed] for seed in seeds]
        error = stdev(steps) / len(steps) ** 0.5
        print(f"Kick-off, {label}: the ball is held for {fmean(steps):.1f} ± {error:.1f} steps.")


if __name__ == "__main__":
    main()
