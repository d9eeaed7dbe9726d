"""Checks a finding on today's build: its own inputs first, and then a search near them."""

import math
import random
from collections.abc import Sequence
from functools import partial

from uncheese.check.build import Build, remeasured, require_judged
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.hunt.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.map import with_map_triage
from uncheese.results import Finding, Results
from uncheese.runs import Inputs, Outcome, Run
from uncheese.scenario import Scenario
from uncheese.scenario.model import Verb
from uncheese.search.budget import Budget
from uncheese.search.plans import ScriptSpace, action_space_for
from uncheese.search.seeds import Seeds
from uncheese.search.task import Search, Task
from uncheese.signatures import could_be, is_same
from uncheese.stats.sequential import AnySuccess, RateBelow, Scores
from uncheese.study.preflight import require_actions
from uncheese.triage.pipeline import TriageConfig

FIRST_BATCH, MOST_RATE_RUNS = 8, 400
LEAD_RUNS = 20  # for a nearby lead's rate to count
OWN_SEED_RUNS = 5
FEWEST_SEEDS = 200
EXPECTED_RECURRENCES = 6  # were it unchanged, so that missing them all is a 1 in 400 chance
LARGEST_BATCH = 50


class Retest:
    """A finding's own inputs, played on one build and scored by its oracle."""

    def __init__(self, build: Build, finding: Finding, inputs: Inputs) -> None:
        self._build, self._finding, self._inputs = build, finding, inputs
        self.scores = Scores()
        self.outcomes: list[Outcome] = []

    def play(self, count: int, seed: int | None = None) -> Task[None]:
        for outcome in (yield from self._build.play([self._inputs] * count, seed)):
            self.outcomes.append(outcome)
            happens = self._happens(outcome, on_own_seed=seed is not None)
            self.scores.add([math.nan if outcome.invalid else happens])
            self.scores.faults += outcome.faulted and not happens

    def _happens(self, outcome: Outcome, *, on_own_seed: bool) -> bool:
        """Whether its oracle hit, and not for a cause that is plainly another."""
        finding, hit = self._finding, outcome.hit_by(self._finding.oracle)
        if hit is None or not finding.signature.causes or could_be(finding, hit):
            return hit is not None
        return on_own_seed and len(outcome.played) == len(finding.actions)  # in other words


class FindingCheck:
    """The check of one finding, by its oracle's standard of evidence.

    The `others` have checks of their own, so none of them is taken for this one, moved. With
    `anywhere`, any way to a hit counts, however unlike the finding's it is.
    """

    def __init__(
        self,
        build: Build,
        finding: Finding,
        inputs: Inputs,
        verb: Verb,
        others: Sequence[Finding],
        runs: int,
        *,
        anywhere: bool = False,
    ) -> None:
        self._build, self._finding, self._inputs, self._verb = build, finding, inputs, verb
        # A copy of the finding must not excuse what it has moved to.
        self._others = [other for other in others if not is_same(other, finding)]
        self._runs, self._anywhere = runs, anywhere

    def verdict(self, place: object) -> Task[Verdict]:
        build, finding = self._build, self._finding
        threshold = build.oracle_of(finding).threshold
        if finding.fault:
            require_actions(self._inputs, build.info, place)
        else:
            yield from build.require_playable(self._inputs, place)
        if threshold is None or finding.evidence == "once":
            return (yield from self._by_one_run())
        return (yield from self._by_rate(threshold))

    def _by_rate(self, threshold: float) -> Task[Verdict]:
        retest = Retest(self._build, self._finding, self._inputs)

        def play(count: int) -> Task[None]:
            yield from retest.play(count)
            require_judged(retest.outcomes)

        test = RateBelow(threshold, FIRST_BATCH, MOST_RATE_RUNS)
        has_fallen = yield from test.run(retest.scores, play)
        now = remeasured(self._finding, retest.scores)
        if not has_fallen and now.successes >= threshold * now.trials:
            return Verdict(CheckStatus.PRESENT, "The same inputs still work.", now)

        confirmed, leads = yield from self._search_nearby()
        leads = [each for each in leads if each.trials >= LEAD_RUNS and each.inputs != self._inputs]
        best = next(iter(confirmed + leads), None)
        if confirmed or (best and best.successes >= threshold * best.trials):
            status, reason = CheckStatus.MOVED, "These inputs no longer work, but others do."
        elif not has_fallen:
            status, reason = CheckStatus.INCONCLUSIVE, "Its rate is too near the threshold to tell."
        elif (
            best
            and best.successes >= (threshold - 0.1) * best.trials
            and best.interval[1] > threshold
        ):
            status = CheckStatus.INCONCLUSIVE
            reason = "These inputs no longer work, but others may. Give the search more --runs."
        else:
            status = CheckStatus.FIXED
            reason = (
                f"Its rate is below the threshold, and {self._runs:,} runs near it found no "
                f"{now.kind}."
            )
        return Verdict(status, reason, now, best)

    def _by_one_run(self) -> Task[Verdict]:
        build, finding = self._build, self._finding
        own = Retest(build, finding, self._inputs)
        if (
            yield from AnySuccess(OWN_SEED_RUNS).run(
                own.scores, partial(own.play, seed=finding.seed)
            )
        ):
            return Verdict(
                CheckStatus.PRESENT, f"It happened again on its own seed, {finding.seed}."
            )
        if finding.fault:  # its own inputs may never get through
            yield from build.preflight(
                action_space_for(self._verb, build.scenario, build.info).random_inputs
            )

        old_rate = (finding.successes + 0.5) / (finding.trials + 1)
        seeds = min(max(FEWEST_SEEDS, round(EXPECTED_RECURRENCES / old_rate)), self._runs)
        others = Retest(build, finding, self._inputs)
        has_recurred = yield from AnySuccess(seeds, LARGEST_BATCH).run(others.scores, others.play)
        now = remeasured(finding, others.scores)
        if has_recurred:
            return Verdict(CheckStatus.PRESENT, "It happened again on another seed.", now)
        require_judged(others.outcomes)

        found, _ = yield from self._search_nearby()
        if found:
            reason = "These inputs are safe now, but others are not."
            return Verdict(CheckStatus.MOVED, reason, now, found[0])
        if not finding.recurs:
            reason = (
                "It did not happen again, but it never did come back. Accept or remove the file."
            )
            return Verdict(CheckStatus.INCONCLUSIVE, reason, now)
        reason = "It happened on no seed, and with no inputs near these."
        return Verdict(CheckStatus.FIXED, reason, now)

    def _search_nearby(self) -> Task[tuple[list[Finding], list[Finding]]]:
        """Returns the findings and the leads that could be this one, moved."""
        results = yield from self._build.search(self._new_search, self._runs)

        def counts(other: Finding) -> bool:
            is_ours = other.oracle == self._finding.oracle
            return is_ours and (self._anywhere or could_be(self._finding, other))

        return list(filter(counts, results.findings)), list(filter(counts, results.leads))

    def _new_search(self, budget: Budget) -> Search:
        build, inputs, finding = self._build, self._inputs, self._finding
        if self._verb == "map":
            scenario = build.around(build.scenario.space, [inputs.parameters])
            search = _RandomScripts(ScriptSpace(scenario, build.info), build.seed)
            config = TriageConfig(self._others, max_findings=1, sought=finding)
            return with_map_triage(search, scenario, build.info, budget, build.seed, config)
        if self._anywhere:
            hunt = HuntConfig(_long_enough(build.scenario, inputs), build.info, 1, [inputs])
        else:
            scenario = _long_enough(
                build.around(build.scenario.hunt_space, [inputs.parameters]), inputs
            )
            hunt = HuntConfig(scenario, build.info, 1, [inputs], None, self._others, sought=finding)
        return new_hunt("auto", hunt, budget, build.seed)


class _RandomScripts:
    """A search that plays a map's script at even points."""

    def __init__(self, space: ScriptSpace, seed: int) -> None:
        self._space, self._rng, self._seeds = space, random.Random(seed), Seeds(seed)

    def next_task(self) -> Task[None]:
        yield [Run(self._space.random_inputs(self._rng), self._seeds.draw())]

    def results(self) -> Results:
        return Results()


def _long_enough(scenario: Scenario, inputs: Inputs) -> Scenario:
    """Returns a scenario with room for these inputs, which may have begun where others ended."""
    length = len(inputs.actions) - len(scenario.opening_lines)
    if length <= scenario.hunt.length:
        return scenario
    hunt = scenario.hunt.model_copy(update={"length": length + scenario.hunt.length})
    return scenario.model_copy(update={"hunt": hunt})
