"""Checks a finding on today's build: its own inputs first, and then a search near them."""

import math
from collections.abc import Sequence
from dataclasses import replace

from uncheese.check.build import Build
from uncheese.check.effort import Effort
from uncheese.check.legality import require_listed, require_played
from uncheese.check.nearby import Nearby, NearbySearch
from uncheese.check.new_errors import with_new_errors
from uncheese.check.retest import Retest, happens
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.oracles.rules import ROUTE
from uncheese.results import Finding
from uncheese.runs import Inputs, Outcome, Run
from uncheese.scenario.model import Verb
from uncheese.search.plans import action_space_for
from uncheese.search.task import Task
from uncheese.stats.sequential import AnySuccess, RateBelow, Scores

FIRST_BATCH, MOST_RATE_RUNS = 8, 400
OWN_SEED_RUNS = 3
FEWEST_SEEDS, LARGEST_BATCH = 200, 50
EXPECTED_RECURRENCES = 6  # were it unchanged, so that missing them all is a 1 in 400 chance
MISS = 0.01  # the same chance, for a rate that is itself known from only a few sightings
SCAN_STEPS, FEWEST_LONG_RUNS = 3000, 20  # on other seeds, unless a finding is known to be rare
RARE_RUNS = 10  # times the runs of a nearby search, for ruling out something rare
EVEN = 0.5  # the threshold by which an audit parts runs with a hit from those without


class FindingCheck:
    """The check of one finding, by its oracle's standard of evidence."""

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
        """`others` and `anywhere` are for the `NearbySearch`, whose budget is `runs`."""
        self._build, self._finding, self._inputs, self._verb = build, finding, inputs, verb
        self._anywhere = anywhere
        self._search = NearbySearch(build, finding, inputs, verb, others, anywhere=anywhere)
        self._others, self._runs, self._effort = others, runs, Effort(runs, inputs.steps)
        self._own: list[tuple[Run, Outcome]] = []  # the runs of its own inputs

    def verdict(self) -> Task[Verdict]:
        build, finding = self._build, self._finding
        threshold = build.oracle_of(finding).threshold
        require_listed(build, finding.inputs, finding.offered)
        if not finding.fault:
            yield from build.preflight(lambda rng: self._inputs)
        if threshold is None or finding.evidence == "once":
            verdict = yield from self._by_one_run()
        else:
            verdict = yield from self._by_rate(threshold)
        own = [*self._own, *self._search.presence.proofs]
        verdict = yield from with_new_errors(build, verdict, finding, self._others, own)
        return build.with_notes(verdict)

    def _by_rate(self, threshold: float) -> Task[Verdict]:
        finding = self._finding
        # Under a raised threshold too, a rate that is as it was shows no fix.
        bar = min(threshold, finding.interval[0] or threshold)
        retest = Retest.of(self._build, finding, self._inputs, bar)
        test = RateBelow(bar, FIRST_BATCH, MOST_RATE_RUNS)
        has_fallen = yield from retest.run(test, passes_if_there=False)
        now = retest.measured(finding)
        if not has_fallen and now.successes >= bar * now.trials:
            return Verdict(CheckStatus.PRESENT, "The same inputs still work.", now)

        nearby = yield from self._search.run(self._effort)
        best = next(iter(nearby.moved + nearby.leads), None)
        rate = best.successes / best.trials if best else 0
        own = "These inputs no longer work"
        if now.successes:
            own = f"These inputs work {'less often' if has_fallen else 'almost as often'} now"
        if nearby.moved:
            status, reason = CheckStatus.MOVED, f"{own}, and others near them are reliable."
        elif not has_fallen:
            status, reason = CheckStatus.INCONCLUSIVE, "Its rate is too near the threshold to tell."
        elif best and rate >= threshold - 0.1 and best.interval[1] > threshold:
            status = CheckStatus.INCONCLUSIVE
            reason = f"{own}, but others may be reliable. Give the search more --runs."
        else:
            status = CheckStatus.FIXED
            reason = f"Its rate is below the threshold, and {_tried(nearby)} found none like it."
        return self._earned(Verdict(status, reason, now, best), retest, nearby)

    def _broken_start(self) -> Task[Verdict | None]:
        """Returns the verdict if the game now logs an error as it starts, to spare the search."""
        unknown, finding = Verdict(CheckStatus.INCONCLUSIVE, ""), self._finding
        verdict = yield from with_new_errors(self._build, unknown, finding, self._others, self._own)
        return verdict if verdict.status is CheckStatus.ERROR else None

    def _by_one_run(self) -> Task[Verdict]:
        build, finding = self._build, self._finding
        if (yield from self._happens_on_own_seed()):
            reason = f"It happened again on its own seed, {finding.seed}."
            return Verdict(CheckStatus.PRESENT, reason)
        if broken := (yield from self._broken_start()):
            return broken
        if finding.fault:  # its own inputs may never get through
            space = action_space_for(self._verb, build.scenario, build.info)
            yield from build.preflight(space.random_inputs)

        needed, wanted = _runs_to_rule_out(finding)
        most = self._runs * (1 if build.auditor.leaks else RARE_RUNS)
        fewest = FEWEST_SEEDS
        if self._verb == "scan":  # whose routes are long, and whose budget may end before a rate
            fewest = min(max(SCAN_STEPS // max(self._inputs.steps, 1), FEWEST_LONG_RUNS), fewest)
            needed, wanted = (needed, wanted) if finding.trials else (0, 0)
        retest = Retest.of(build, finding, self._inputs, EVEN)
        test = AnySuccess(max(math.ceil(min(wanted, most)), fewest), LARGEST_BATCH)
        yield from retest.run(test, passes_if_there=True)
        now = retest.measured(finding)
        if retest.highest_score > 0:
            return Verdict(CheckStatus.PRESENT, "It happened again on another seed.", now)

        nearby = yield from self._search.run(self._effort)
        status = CheckStatus.INCONCLUSIVE
        if nearby.moved:
            status, reason = CheckStatus.MOVED, "These inputs are safe now, but others are not."
            if finding.kind == ROUTE:
                reason = "These inputs no longer get there, but others do."
        elif nearby.leads:
            reason = "Other inputs did it once, but not yet in a new process. Give it more --runs."
        elif not finding.recurs:
            reason = (
                "It did not happen again, but it never did come back. Accept or remove the file."
            )
        elif now.trials < needed:
            reason = (
                f"It did not happen again, but it was so rare that only {needed:,} runs can rule "
                f"it out. Give it --runs {math.ceil(self._runs * needed / most)}."
            )
        else:
            status = CheckStatus.FIXED
            reason = f"It happened on none of {now.trials:,} seeds, nor in {_tried(nearby)}."
        verdict = Verdict(status, reason, now, next(iter(nearby.moved + nearby.leads), None))
        return self._earned(verdict, retest, nearby)

    def _happens_on_own_seed(self) -> Task[bool]:
        """Tries it in a new process, in a used one, and last at real speed."""
        build, finding, scores = self._build, self._finding, Scores()
        pace = build.auditor.pace_for(self._inputs.steps)

        def play(count: int) -> Task[None]:
            is_last = scores.asked == OWN_SEED_RUNS
            run = Run(self._inputs, finding.seed, new_process=not scores.asked, pace=pace * is_last)
            (outcome,) = yield from build.play([run])
            self._own.append((run, outcome))
            scores.add([happens(finding, outcome, on_own_seed=True)])

        return (yield from AnySuccess(OWN_SEED_RUNS + 1).run(scores, play))

    def _earned(self, verdict: Verdict, retest: Retest, nearby: Nearby) -> Verdict:
        """Refuses a pass with no proof of presence, and adds all else that a reader needs."""
        presence = self._search.presence
        self._own += retest.played
        if verdict.status is CheckStatus.FIXED and not self._anywhere:
            verdict = presence.judged(verdict, nearby.coverage)
        refused = require_played(self._build, retest.played, self._finding.offered)
        is_moved = verdict.status is CheckStatus.MOVED
        reason = verdict.reason if is_moved else f"{verdict.reason} {refused}".strip()
        return replace(verdict, reason=reason, other_ways=tuple(nearby.other_ways))


def _tried(nearby: Nearby) -> str:
    variations = f"{nearby.variations:,} variations of its inputs and " * bool(nearby.variations)
    return f"{variations}a search near them"


def _runs_to_rule_out(finding: Finding) -> tuple[int, float]:
    """Returns the runs that rule out its recorded rate, and those that allow for a lucky record."""
    seen, runs = finding.successes, finding.trials
    if finding.sightings and finding.sightings[0] > seen:
        seen, runs = finding.sightings[0], max(finding.sightings[1], runs)
    if not seen:  # its file has no rate but "rare"
        return 0, math.inf
    needed = math.ceil(EXPECTED_RECURRENCES * runs / seen)
    return needed, max(needed, runs * (MISS ** (-1 / seen) - 1))
