"""Experiment 1: the evolution paper's hunts, from a corner and from the kick-off."""

import math
from collections import Counter, deque
from itertools import product
from statistics import fmean, median, stdev

from benchmarks.jobs import print_table, read_options, run_jobs
from benchmarks.papers.figures import new_figure, save
from benchmarks.papers.problems import changed, soccer_scenario
from uncheese.explore.context import HuntConfig
from uncheese.games import open_game
from uncheese.hunt.search import new_hunt
from uncheese.runner.episode import Host
from uncheese.runs import Purpose, Run
from uncheese.search.budget import Budget, Limits
from uncheese.search.scheduler import run_search

CORNER_SEEDS, CORNER_RUNS = range(8), 20_000
GOALS_ONLY_SEEDS = range(2)
KICKOFF_SEEDS, KICKOFF_RUNS = range(8), 4000
TARGETED = {"with targeted operators": 0.5, "without": 0.0}
LOOK_EVERY = 50  # runs
REPLAYS = 300
LATE_RUNS = 300  # of the search, which show what it has evolved
ENDINGS = ("goal", "penalty")


class Pitch:
    """Plays runs, and tells a goal from a penalty."""

    def __init__(self, scenario):
        self.game = open_game(scenario)
        self._host = Host(scenario, self.game)

    def play(self, run):
        outcome = self._host.play(run)
        ending = "goal" if self._host.reader.names["scored"] else "penalty"
        return outcome, ending if outcome.success else None

    def replay(self, inputs):
        return Counter(self.play(Run(inputs, seed))[1] for seed in range(REPLAYS))


def hunt(name, targeted, runs, seed, when=None):
    """Returns the run of the first success, and each sequence that passed 80 of 100."""
    scenario = changed(soccer_scenario(name), "hunt", targeted=targeted)
    settings = scenario.hunt.model_copy(update={"evidence": "80-of-100"})
    goal = scenario.goal.model_copy(update={"when": when or scenario.goal.when})
    scenario = scenario.model_copy(update={"hunt": settings, "goal": goal}).asking("hunt")
    pitch, budget = Pitch(scenario), Budget(Limits(runs=runs))
    search = new_hunt("paper", HuntConfig(scenario, pitch.game.info), budget, seed)
    successes, passed, late = [], {}, deque(maxlen=LATE_RUNS)

    def note_findings():
        for finding in search.results().findings:
            passed.setdefault(repr(finding.inputs), (budget.runs, finding))

    def watched(run):
        if budget.runs % LOOK_EVERY == 0:
            note_findings()
        outcome, ending = pitch.play(run)
        if run.purpose is Purpose.SEARCH:
            late.append(outcome.success)
        if ending:
            successes.append(budget.runs + 1)
        return outcome

    run_search(search, budget, watched)
    note_findings()
    return {
        "first_success": min(successes, default=math.inf),
        "late_rate": fmean(late),
        "passed": [describe(pitch, *each) for each in passed.values()],
    }


def describe(pitch, runs, finding):
    replays = pitch.replay(finding.inputs)
    return {
        "runs": runs,
        "ending": max(ENDINGS, key=replays.__getitem__),
        "actions": [spelled(move) for move in finding.actions],
        "in_test": finding.successes,
        "rate": 1 - replays[None] / REPLAYS,
    }


def spelled(move):
    name = move.action or f"#{move.index}"
    return f"{name}({', '.join(f'{v:g}' for v in move.args.values())})" if move.args else name


def passed_with(result, ending):
    return [each for each in result["passed"] if ending in (None, each["ending"])]


def first_pass(result, ending=None):
    return min((each["runs"] for each in passed_with(result, ending)), default=math.inf)


def report_arrivals(panel, title, arrivals, budget):
    """`arrivals` has, for each event, the run at which each search first saw it."""
    rows = []
    # The dashes keep lines apart where they lie on each other.
    for (event, runs), dashes in zip(arrivals.items(), ("-", "-", "--", ":"), strict=True):
        seen = sorted(each for each in runs if each <= budget)
        shares = [count / len(runs) for count in (*range(len(seen) + 1), len(seen))]
        panel.step([1, *seen, budget], shares, where="post", label=event, linestyle=dashes)
        middle = f"{median(runs):,.0f}" if median(runs) <= budget else f"over {budget:,}"
        rows.append([event, f"{len(seen)} of {len(runs)}", middle])
    panel.set(title=title, xscale="log", xlabel="runs", ylabel="share of searches that got there")
    panel.legend(loc="upper center", bbox_to_anchor=(0.5, -0.2), ncols=2, frameon=False)
    print_table([title, "searches", "median runs"], rows)


def report_sequences(title, results):
    for ending in ENDINGS:
        found = [each for result in results for each in passed_with(result, ending)]
        if not found:
            continue
        found.sort(key=lambda each: (len(each["actions"]), -each["rate"]))
        lengths = [len(each["actions"]) for each in found]
        print(
            f"{title}: {len(found)} {ending} sequences of median length {median(lengths)}.", end=" "
        )
        print(f"{sum(each['rate'] < 0.8 for each in found)} fell below 80% in {REPLAYS} replays.")
        rows = [[", ".join(s["actions"]), s["in_test"], f"{s['rate']:.0%}"] for s in found[:3]]
        print_table(["shortest", "of 100", "replayed"], rows)


def main():
    corner_jobs = [("corner-hunt", 0.5, CORNER_RUNS, seed) for seed in CORNER_SEEDS]
    goal_jobs = [("corner-hunt", 0.5, CORNER_RUNS, seed, "scored") for seed in GOALS_ONLY_SEEDS]
    kickoff_jobs = list(product(["kickoff"], TARGETED.values(), [KICKOFF_RUNS], KICKOFF_SEEDS))
    results = run_jobs(hunt, corner_jobs + kickoff_jobs + goal_jobs, read_options(__doc__))
    figure, (left, right) = new_figure(1, 2, (9.6, 3.8), sharey=True)

    corners = [results[job] for job in corner_jobs]
    arrivals = {"first success": [result["first_success"] for result in corners]}
    for ending in ENDINGS:
        arrivals[f"{ending} passed"] = [first_pass(result, ending) for result in corners]
    goals_only = [results[job] for job in goal_jobs]
    arrivals["goal passed, penalties not counted"] = [first_pass(each) for each in goals_only]
    report_arrivals(left, "corner", arrivals, CORNER_RUNS)
    report_sequences("Corner", corners)
    report_sequences("Corner, penalties not counted", goals_only)

    arrivals = {}
    for label, share in TARGETED.items():
        kickoffs = [results[job] for job in kickoff_jobs if job[1] == share]
        arrivals[f"first goal, {label}"] = [result["first_success"] for result in kickoffs]
        arrivals[f"goal passed, {label}"] = [first_pass(result) for result in kickoffs]
        rates = [100 * result["late_rate"] for result in kickoffs]
        error = stdev(rates) / len(rates) ** 0.5
        print(f"Kick-off, {label}: {fmean(rates):.1f} ± {error:.1f}% of the last runs score.")
    report_arrivals(right, "kick-off", arrivals, KICKOFF_RUNS)
    report_sequences("Kick-off", [results[job] for job in kickoff_jobs])
    save(figure, "paper-hunts")


if __name__ == "__main__":
    main()
