"""Checks a strategy that beat normal play: does it still, or does another in its place?"""

import random
from collections.abc import Sequence
from dataclasses import replace

from uncheese.check.build import Build, require_judged
from uncheese.check.effort import Effort
from uncheese.check.findings import FIRST_BATCH, MOST_RATE_RUNS
from uncheese.check.legality import require_listed, require_played
from uncheese.check.new_errors import with_new_errors
from uncheese.check.verdict import CheckStatus, Verdict
from uncheese.errors import GameUnusable, UsageError
from uncheese.explore.context import HuntConfig
from uncheese.hunt.search import new_hunt
from uncheese.results import Finding
from uncheese.runs import GOAL, Inputs, Purpose
from uncheese.search.budget import Budget
from uncheese.search.evaluator import Evaluator
from uncheese.search.plans import ActionSpace
from uncheese.search.task import Search, Task
from uncheese.signatures import is_same
from uncheese.stats.means import Span
from uncheese.stats.sequential import MeanBelow
from uncheese.triage.comparison import MOST_OF_A_GAIN, Comparison, NormalPlay, Scale, gain_of


def bar_for(finding: Finding) -> float:
    """Returns the gain under which a strategy counts as gone, since it has lost most of its own.

    That it has none at all cannot be shown, and almost any sense beats random play by a little.
    """
    return (1 - MOST_OF_A_GAIN) * gain_of(finding)


def new_comparison(build: Build, finding: Finding, inputs: Inputs) -> Task[Comparison]:
    """Sets a finding's strategy beside today's normal play, on a scale that a few runs show."""
    scenario, rng = build.scenario, random.Random(build.seed)
    if not scenario.goal.number or not finding.advantage:
        raise UsageError("This is a strategy for a number, and its scenario now asks for none.")
    space = ActionSpace(scenario, build.info)
    evaluator = Evaluator(space, GOAL, Purpose.CONFIRM, build.seeds, rng)
    plan, scale = space.plan_of(inputs, rng), Scale(scenario.goal.sign)
    pilot = Comparison(plan, NormalPlay(evaluator, build.auditor.leaks), scale)
    yield from build.follow(pilot.extend(FIRST_BATCH))
    for played in (pilot.played, pilot.normal.played):
        require_judged([outcome for _, outcome in played])
        for _, outcome in played:
            scale = scale.with_run(outcome)
    if scale.low > scale.high:
        raise GameUnusable(f"No run got to a state that has `{scenario.goal.number}`.")
    width = finding.advantage.range[1] if finding.advantage.range else 0
    scale = scale._replace(high=max(scale.high, scale.low + width))
    return Comparison(plan, NormalPlay(evaluator, build.auditor.leaks), scale)


class MeanCheck:
    """The check of one such strategy."""

    def __init__(
        self, build: Build, finding: Finding, inputs: Inputs, others: Sequence[Finding], runs: int
    ) -> None:
        self._build, self._finding, self._inputs = build, finding, inputs
        self._others, self._runs, self._bar = others, runs, bar_for(finding)

    def verdict(self) -> Task[Verdict]:
        build, finding = self._build, self._finding
        require_listed(build, finding.inputs, finding.offered)
        yield from build.preflight(lambda rng: self._inputs)
        comparison, has_fallen = yield from self._retest()
        now = comparison.finding()
        has_fallen = has_fallen or comparison.mostly_gives_up  # as an action of its has gone
        if now and not has_fallen and gain_of(now) >= self._bar:
            verdict = Verdict(CheckStatus.PRESENT, "The same strategy still beats normal play.")
        else:
            verdict = yield from self._search(has_fallen=has_fallen and not (now and now.faults))
            refused = require_played(build, comparison.played, finding.offered)
            verdict = replace(verdict, reason=f"{verdict.reason} {refused}".strip())
        verdict = replace(verdict, now=now)
        own = comparison.played
        return build.with_notes(
            (yield from with_new_errors(build, verdict, finding, self._others, own))
        )

    def _retest(self) -> Task[tuple[Comparison, bool]]:
        """Compares it with normal play, and says whether it has lost most of its gain."""
        build = self._build
        while True:
            runs = yield from new_comparison(build, self._finding, self._inputs)
            yield from build.follow(runs.passes(self._test_for))
            test = self._test_for(runs.scale.gaps)
            require_judged([outcome for _, outcome in runs.played])
            # A leak could as well hide a gain as make one.
            claim = runs.claim.negated() if test.passes(runs.gaps) else runs.claim
            if (yield from build.auditor.is_free_of_leaks(runs.played, claim)):
                return runs, test.passes(runs.gaps)

    def _test_for(self, span: Span) -> MeanBelow:
        most = max(self._runs, FIRST_BATCH)
        return MeanBelow(self._bar, FIRST_BATCH, most, span=span, usual_most=MOST_RATE_RUNS)

    def _search(self, *, has_fallen: bool) -> Task[Verdict]:
        build, finding = self._build, self._finding
        others = [each for each in self._others if not is_same(each, finding)]
        config = HuntConfig(build.scenario, build.info, starts=[self._inputs], accepted=others)

        def new_search(budget: Budget) -> Search:
            return new_hunt("auto", config, budget, build.seed)

        steps = Effort(self._runs, self._inputs.steps).steps
        results, _ = yield from build.search(new_search, None, steps)
        found = [each for each in results.findings if each.advantage]
        if found and gain_of(best := found[0]) >= self._bar:
            reason = "This strategy has lost its gain, but another one beats normal play."
            return Verdict(CheckStatus.MOVED, reason, nearby=best)
        lead = next((e for e in results.leads if e.advantage and gain_of(e) >= self._bar), None)
        if not has_fallen or lead:
            reason = "Its gain has fallen, but too few runs show how far. Give it more --runs."
            if has_fallen:
                reason = (
                    "This strategy has lost its gain, but another may not. Give it more --runs."
                )
            return Verdict(CheckStatus.INCONCLUSIVE, reason, nearby=lead)
        reason = "It has lost most of its gain, and a search from it found none with as much."
        return Verdict(CheckStatus.FIXED, reason, other_ways=tuple(found))
