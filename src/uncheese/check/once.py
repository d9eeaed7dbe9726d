"""Checks a bug, a crash or a hang. One recurrence, on any seed, shows that it is still there."""

import random
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

from uncheese.check.bench import Bench, remeasured, require_judged
from uncheese.check.nearby import around, hunt_near
from uncheese.check.verdict import State, Verdict
from uncheese.hunt.repertoire import Plan, Repertoire
from uncheese.results import Finding
from uncheese.runs import Inputs, Outcome, Run
from uncheese.study.opening import random_script
from uncheese.study.records import Verb

OWN_SEED_RUNS = 5
FEWEST_SEEDS = 200
EXPECTED_RECURRENCES = 6  # were it unchanged, so that missing them all is a 1 in 400 chance
BATCH = 50


def check_once(
    bench: Bench, finding: Finding, inputs: Inputs, others: Sequence[Finding], runs: int, verb: Verb
) -> Verdict:
    def happens(outcome: Outcome) -> bool:
        return outcome.success if finding.kind == "bug" else outcome.ending == finding.kind

    for _ in range(OWN_SEED_RUNS):
        if happens(bench.play_runs([Run(inputs, finding.seed, aside=True)])[0]):
            return Verdict(State.PRESENT, f"It happened again on its own seed, {finding.seed}.")

    old_rate = (finding.successes + 0.5) / (finding.trials + 1)
    seeds = min(max(FEWEST_SEEDS, round(EXPECTED_RECURRENCES / old_rate)), runs)
    tried = _until(bench, iter([inputs] * seeds), happens)
    now = remeasured(finding, sum(happens(outcome) for _, outcome in tried), len(tried))
    if now.successes:
        return Verdict(State.PRESENT, "It happened again on another seed.", now)
    require_judged([outcome for _, outcome in tried])

    if finding.kind == "bug":
        found = hunt_near(bench, inputs, others, runs, anywhere=False).findings
        nearby = next((each for each in found if each.kind == "bug"), None)
    else:
        tried = _until(bench, islice(_variations(bench, inputs, verb), runs // 3), happens)
        nearby = next((_moved(finding, *each) for each in tried if happens(each[1])), None)
    if nearby:
        return Verdict(State.MOVED, "These inputs are safe now, but others are not.", now, nearby)
    if not finding.recurs:
        reason = "It did not happen again, but it never did come back. Accept or remove the file."
        return Verdict(State.INCONCLUSIVE, reason, now)
    return Verdict(State.FIXED, "It happened on no seed, and with no inputs near these.", now)


def _until(
    bench: Bench, inputs: Iterator[Inputs], happens: Callable[[Outcome], bool]
) -> list[tuple[Run, Outcome]]:
    """In batches that start small, since each hang costs a whole timeout."""
    tried: list[tuple[Run, Outcome]] = []
    while runs := bench.on_new_seeds(islice(inputs, min(1 + len(tried), BATCH))):
        outcomes = bench.play_runs(runs)
        tried += zip(runs, outcomes, strict=True)
        if any(map(happens, outcomes)):
            break
    return tried


def _variations(bench: Bench, inputs: Inputs, verb: Verb) -> Iterator[Inputs]:
    scenario, rng = bench.scenario, random.Random(bench.seed)
    scenario = scenario.narrowed(around(scenario.space, [inputs.parameters]))
    repertoire = Repertoire(scenario, bench.info)
    while verb == "map":
        yield random_script(scenario, rng)
    plan = repertoire.plan_of(inputs, rng)
    while True:
        moves = list(plan.moves)
        for _ in range(rng.randint(1, 3)):
            place = rng.randint(0, len(moves))
            names = rng.sample(repertoire.names, min(rng.randrange(2), len(repertoire.names)))
            moves[place : place + rng.randrange(2)] = [repertoire.move(name, rng) for name in names]
        values = repertoire.random_values(rng) if rng.random() < 0.5 else plan.values
        yield repertoire.inputs(Plan(values, tuple(moves)))


def _moved(finding: Finding, run: Run, outcome: Outcome) -> Finding:
    where = {"setup": run.inputs.setup, "parameters": run.inputs.parameters, "seed": run.seed}
    what = {"actions": list(outcome.played), "fault": outcome.fault}
    return remeasured(finding, 0, 0).model_copy(update=where | what)
