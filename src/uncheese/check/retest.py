"""Plays inputs on today's build until a sequential test has its answer, and audits that answer."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from uncheese.check.build import Build, require_judged
from uncheese.results import Finding
from uncheese.runs import Inputs, Outcome, Purpose, Run
from uncheese.search.audit import Claim
from uncheese.search.task import Task
from uncheese.signatures import could_be
from uncheese.stats.rates import interval
from uncheese.stats.sequential import Scores, SequentialTest

MOST_PACED_SECONDS = 120


class Retest:
    """The runs of one test. `claim` is that the finding or the region is still there."""

    def __init__(self, build: Build, inputs: Callable[[int], Inputs], claim: Claim) -> None:
        """`inputs` gives those of each run, by its number."""
        self._build, self._inputs, self._score = build, inputs, claim.score
        self._claim = replace(claim, score=self._noted_score)
        self.highest_score = -math.inf  # of all its runs, an audit's too
        self._pace = build.auditor.pace_if_it_matters(inputs(0).steps)
        self.scores, self.played = Scores(), list[tuple[Run, Outcome]]()

    @classmethod
    def of(cls, build: Build, finding: Finding, inputs: Inputs, threshold: float) -> "Retest":
        """Scores a finding's inputs by its oracle."""

        def score(outcome: Outcome) -> float:
            return math.nan if outcome.invalid else happens(finding, outcome)

        return cls(build, lambda number: inputs, Claim(score, threshold))

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for _, outcome in self.played]

    def play(self, count: int) -> Task[None]:
        """Plays on new seeds."""
        build, claim, asked = self._build, self._claim, self.scores.asked
        if self._pace * sum(outcome.steps for outcome in self.outcomes) > MOST_PACED_SECONDS:
            return
        runs = [
            Run(
                self._inputs(number),
                build.seeds.draw(),
                Purpose.CONFIRM,
                new_process=build.auditor.leaks,
                pace=self._pace,
            )
            for number in range(asked, asked + count)
        ]
        for run, outcome in zip(runs, (yield from build.play(runs)), strict=True):
            self.played.append((run, outcome))
            self.scores.add([claim.score(outcome)])
            self.scores.faults += outcome.faulted and not claim.is_supported_by(outcome)

    def run(
        self, test: SequentialTest, *, passes_if_there: bool, claims: Sequence[Claim] = ()
    ) -> Task[bool]:
        """Returns whether the test passes, on runs that are as a player's would be.

        It audits the `claims`, or with none, whichever the test has come to.
        """

        def play(count: int) -> Task[None]:
            yield from self.play(count)
            if not (passes_if_there and any(self.scores.values)):  # a fault may be what is sought
                require_judged(self.outcomes)

        while True:
            passes = yield from test.run(self.scores, play)
            claim = self._claim if passes == passes_if_there else self._claim.negated()
            if (yield from self._passes_audits(claims or [claim])):
                return passes
            self.scores, self.played = Scores(), []

    def measured(self, finding: Finding) -> Finding:
        """Returns the finding with these counts, and nothing that was measured on the old build."""
        kept: tuple[str, ...] = (
            "kind",
            "oracle",
            "evidence",
            "setup",
            "parameters",
            "seed",
            "signature",
        )
        kept += ("name", "loop", "rounds", "actions", "policy", "player", "turns")
        successes, trials = self.scores.counts
        return Finding(
            **{name: getattr(finding, name) for name in kept},
            successes=successes,
            trials=trials,
            interval=interval(successes, trials),
            faults=self.scores.faults,
        )

    def _passes_audits(self, claims: Sequence[Claim]) -> Task[bool]:
        auditor = self._build.auditor
        for claim in claims:
            if not (yield from auditor.is_free_of_leaks(self.played, claim)):
                return False
            if not self._pace and not (yield from auditor.holds_at_real_speed(self.played, claim)):
                self._pace = auditor.pace_for(max(outcome.steps for outcome in self.outcomes))
                return False
        return True

    def _noted_score(self, outcome: Outcome) -> float:
        score = self._score(outcome)
        self.highest_score = max(self.highest_score, score)  # which passes over NaN
        return score


def happens(finding: Finding, outcome: Outcome, *, on_own_seed: bool = False) -> bool:
    """Whether a finding's oracle hit, and not for a cause that is plainly another."""
    hit = outcome.hit_by(finding.oracle, finding.signature)
    if hit is None or not finding.signature.causes or could_be(finding, hit):
        return hit is not None
    if finding.signature.is_logged:  # the run may always have logged that other one too
        return False
    return on_own_seed and len(outcome.played) == len(finding.actions)  # in other words
