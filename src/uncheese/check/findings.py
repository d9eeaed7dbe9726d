"""Checks a finding on today's build: its own inputs first, and then a search near them."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import islice

from uncheese.check.harness import Harness, remeasured, require_judged
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.hunt.context import HuntConfig
from uncheese.hunt.plans import ActionSpace, Plan
from uncheese.hunt.search import new_hunt
from uncheese.results import Finding, Results
from uncheese.runs import Inputs, Outcome, Run, Values
from uncheese.scenario import Parameter, Range, Scenario
from uncheese.search.budget import Budget, Limits
from uncheese.stats.rates import is_above, is_below
from uncheese.study.preflight import random_script
from uncheese.study.records import Verb
from uncheese.triage.pipeline import FaultWatch

BATCHES = (8, 8, 16, 32, 64, 128, 144)
ABOVE_LEVEL = 0.05
BELOW_LEVEL = 0.002  # far stricter, since a wrong "fixed" lets an exploit ship
LEAD_RUNS = 20  # for a nearby lead's rate to count

OWN_SEED_RUNS = 5
FEWEST_SEEDS = 200
EXPECTED_RECURRENCES = 6  # were it unchanged, so that missing them all is a 1 in 400 chance
BATCH = 50

REACH = 0.15  # of a parameter's range, to either side


def check_exploit(
    harness: Harness,
    finding: Finding,
    inputs: Inputs,
    others: Sequence[Finding],
    runs: int,
    *,
    anywhere: bool,
) -> Verdict:
    threshold = harness.scenario.hunt.reliability
    outcomes: list[Outcome] = []
    for count in BATCHES:
        outcomes = require_judged(outcomes + harness.play([inputs] * count))
        successes, faults = sum(o.success for o in outcomes), sum(o.faulted for o in outcomes)
        now = remeasured(finding, successes, len(outcomes), faults)
        # A run that faulted might have succeeded, so it is no evidence of a fix.
        has_fallen = is_below(successes + faults, now.trials, threshold, BELOW_LEVEL)
        if has_fallen or is_above(successes, now.trials, threshold, ABOVE_LEVEL):
            break
    if not has_fallen and now.successes >= threshold * now.trials:
        return Verdict(CheckStatus.PRESENT, "The same inputs still work.", now)

    results = hunt_near(harness, inputs, others, runs, anywhere=anywhere)
    leads = [lead for lead in results.leads if lead.trials >= LEAD_RUNS]
    leads = [lead for lead in leads if lead.inputs != inputs]
    confirmed = [each for each in results.findings if each.kind == "exploit"]
    best = next(iter(confirmed + leads), None)
    if confirmed or (best and best.successes >= threshold * best.trials):
        return Verdict(CheckStatus.MOVED, "These inputs no longer work, but others do.", now, best)
    if not has_fallen:
        return Verdict(
            CheckStatus.INCONCLUSIVE, "Its rate is too near the threshold to tell.", now, best
        )
    if best and best.successes >= (threshold - 0.1) * best.trials and best.interval[1] > threshold:
        reason = "These inputs no longer work, but others may. Give the search more --runs."
        return Verdict(CheckStatus.INCONCLUSIVE, reason, now, best)
    reason = f"Its rate is below the threshold, and {runs:,} runs near it found no exploit."
    return Verdict(CheckStatus.FIXED, reason, now, best)


def check_once(
    harness: Harness,
    finding: Finding,
    inputs: Inputs,
    others: Sequence[Finding],
    runs: int,
    verb: Verb,
) -> Verdict:
    def happens(outcome: Outcome) -> bool:
        return outcome.success if finding.kind == "bug" else outcome.ending == finding.kind

    for _ in range(OWN_SEED_RUNS):
        if happens(harness.play_runs([Run(inputs, finding.seed, aside=True)])[0]):
            return Verdict(
                CheckStatus.PRESENT, f"It happened again on its own seed, {finding.seed}."
            )

    old_rate = (finding.successes + 0.5) / (finding.trials + 1)
    seeds = min(max(FEWEST_SEEDS, round(EXPECTED_RECURRENCES / old_rate)), runs)
    tried = _until(harness, iter([inputs] * seeds), happens)
    now = remeasured(finding, sum(happens(outcome) for _, outcome in tried), len(tried))
    if now.successes:
        return Verdict(CheckStatus.PRESENT, "It happened again on another seed.", now)
    require_judged([outcome for _, outcome in tried])

    if finding.kind == "bug":
        found = hunt_near(harness, inputs, others, runs, anywhere=False).findings
        nearby = next((each for each in found if each.kind == "bug"), None)
    else:
        tried = _until(harness, islice(_variations(harness, inputs, verb), runs // 3), happens)
        nearby = next((_moved(finding, *each) for each in tried if happens(each[1])), None)
    if nearby:
        return Verdict(
            CheckStatus.MOVED, "These inputs are safe now, but others are not.", now, nearby
        )
    if not finding.recurs:
        reason = "It did not happen again, but it never did come back. Accept or remove the file."
        return Verdict(CheckStatus.INCONCLUSIVE, reason, now)
    return Verdict(CheckStatus.FIXED, "It happened on no seed, and with no inputs near these.", now)


def _until(
    harness: Harness, inputs: Iterator[Inputs], happens: Callable[[Outcome], bool]
) -> list[tuple[Run, Outcome]]:
    """In batches that start small, since each hang costs a whole timeout."""
    tried: list[tuple[Run, Outcome]] = []
    while runs := harness.on_new_seeds(islice(inputs, min(1 + len(tried), BATCH))):
        outcomes = harness.play_runs(runs)
        tried += zip(runs, outcomes, strict=True)
        if any(map(happens, outcomes)):
            break
    return tried


def _variations(harness: Harness, inputs: Inputs, verb: Verb) -> Iterator[Inputs]:
    scenario, rng = harness.scenario, random.Random(harness.seed)
    scenario = scenario.narrowed(around(scenario.space, [inputs.parameters]))
    action_space = ActionSpace(scenario, harness.info)
    while verb == "map":
        yield random_script(scenario, rng)
    plan = action_space.plan_of(inputs, rng)
    while True:
        moves = list(plan.moves)
        for _ in range(rng.randint(1, 3)):
            place = rng.randint(0, len(moves))
            names = rng.sample(action_space.names, min(rng.randrange(2), len(action_space.names)))
            moves[place : place + rng.randrange(2)] = [
                action_space.move(name, rng) for name in names
            ]
        values = action_space.random_values(rng) if rng.random() < 0.5 else plan.values
        yield action_space.inputs(Plan(values, tuple(moves)))


def _moved(finding: Finding, run: Run, outcome: Outcome) -> Finding:
    where = {"setup": run.inputs.setup, "parameters": run.inputs.parameters, "seed": run.seed}
    what = {"actions": list(outcome.played), "fault": outcome.fault}
    return remeasured(finding, 0, 0).model_copy(update=where | what)


def around(space: Mapping[str, Parameter], points: Sequence[Values]) -> dict[str, Parameter]:
    """The ranges that hold the points, and a little more. Choices stay open."""
    near = dict(space)
    for name, span in space.items():
        values = [point[name] for point in points if name in point]
        if isinstance(span, Range) and values:
            reach = max(REACH * (span.max - span.min), span.step or 0)
            low, high = span.nearest(min(values) - reach), span.nearest(max(values) + reach)
            if low < high:
                near[name] = Range(min=low, max=high, step=span.step)
    return near


def hunt_near(
    harness: Harness, inputs: Inputs, others: Sequence[Finding], runs: int, *, anywhere: bool
) -> Results:
    """`others` have checks of their own, so their kinds are not taken for this one, moved."""
    scenario = _long_enough(harness.scenario, inputs)
    if anywhere:
        config = HuntConfig(scenario, harness.info, max_findings=1, starts=[inputs])
    else:
        scenario = scenario.narrowed(around(scenario.hunt_space, [inputs.parameters]))
        config = HuntConfig(
            scenario, harness.info, 1, starts=[inputs], accepted=others, near=inputs
        )
    budget = Budget(Limits(runs=runs))
    search = FaultWatch(new_hunt("auto", config, budget, harness.seed), harness.info, harness.seed)
    return harness.search(search, budget)


def _long_enough(scenario: Scenario, inputs: Inputs) -> Scenario:
    """A finding that began where another ended is longer than its scenario allows."""
    length = len(inputs.actions) - len(scenario.opening_lines)
    if length <= scenario.hunt.length:
        return scenario
    hunt = scenario.hunt.model_copy(update={"length": length + scenario.hunt.length})
    return scenario.model_copy(update={"hunt": hunt})
