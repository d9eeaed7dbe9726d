"""Sets a strategy against normal play, on the same new seeds."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean, pstdev
from typing import NamedTuple

from uncheese.results import Finding, Measure
from uncheese.runs import GOAL, Ending, Outcome, Purpose, Recording, Run
from uncheese.search.audit import Claim
from uncheese.search.evaluator import Evaluator
from uncheese.search.plans import ActionSpace, Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.stats import means
from uncheese.stats.sequential import Scores, SequentialTest

MOST_OF_A_GAIN = 2 / 3  # what a simpler strategy must keep of it, and a fix must take away


class Scale(NamedTuple):
    """Turns runs into scores, of which higher is better."""

    sign: int
    low: float = math.inf  # of the scores seen so far
    high: float = -math.inf

    @property
    def gaps(self) -> means.Span:
        """The most by which one run is taken to differ from another."""
        width = max(self.high - self.low, 0) or 1.0
        return -width, width

    def with_run(self, outcome: Outcome) -> "Scale":
        if outcome.metric is None:
            return self
        score = self.sign * outcome.metric
        return Scale(self.sign, min(self.low, score), max(self.high, score))

    def score(self, outcome: Outcome) -> float:
        """Scores a run with no number, such as a crash, as the worst. An invalid one is NaN."""
        if outcome.metric is not None:
            return self.sign * outcome.metric
        return math.nan if outcome.invalid or math.isinf(self.low) else self.low

    def measure(self, outcomes: list[Outcome]) -> Measure | None:
        """Returns the mean of some runs, in the game's units."""
        scores = [score for score in map(self.score, outcomes) if not math.isnan(score)]
        if not scores:
            return None
        ends = sorted(self.sign * end for end in (self.low, self.high, *scores))
        return measure_of([self.sign * score for score in scores], (ends[0], ends[-1]))


def mostly_finish(outcomes: Sequence[Outcome]) -> bool:
    """Whether runs of normal play get to the game's end, so that a strategy must too.

    Or else walking away before anything is lost would beat them.
    """
    finished = sum(each.ending in (Ending.TERMINATED, Ending.FAILED) for each in outcomes)
    return 2 * finished > len(outcomes)


def gives_up(outcome: Outcome, space: ActionSpace) -> bool:
    """Whether a run stopped of its own accord, with turns still to play."""
    return outcome.ending is Ending.TRUNCATED and outcome.steps < (space.step_limit or space.length)


def measure_of(values: list[float], span: means.Span) -> Measure:
    mean, interval = fmean(values) + 0, means.interval(values, span)
    return Measure(mean=mean, deviation=pstdev(values), trials=len(values), interval=interval)


@dataclass
class NormalPlay:
    """Runs of the user's bot, or of random play, on seeds that no search has used."""

    evaluator: Evaluator
    restarts: bool = False  # each run gets a new process
    played: list[tuple[Run, Outcome]] = field(default_factory=list)

    def run(self, plan: Plan, seed: int) -> Run:
        return replace(self.evaluator.run(plan, seed, new_process=self.restarts), observe=False)

    def runs_up_to(self, count: int) -> list[Run]:
        evaluator = self.evaluator
        plans = (
            evaluator.action_space.baseline(evaluator.rng) for _ in range(len(self.played), count)
        )
        return [self.run(plan, evaluator.seeds.draw()) for plan in plans]


class Comparison:
    """One plan's runs beside those of normal play, which several comparisons may share."""

    def __init__(self, plan: Plan, normal: NormalPlay, scale: Scale) -> None:
        self.plan, self.normal, self.scale = plan, normal, scale
        for _, outcome in normal.played:
            self.scale = self.scale.with_run(outcome)
        self.played: list[tuple[Run, Outcome]] = []
        self.gaps = Scores()  # by how much it did better on each seed
        self.recordings: list[Outcome] = []

    def extend(self, count: int) -> Task[None]:
        normal, first = self.normal, len(self.played)
        theirs = normal.runs_up_to(first + count)
        seeds = [run.seed for run, _ in normal.played] + [run.seed for run in theirs]
        own = [normal.run(self.plan, seed) for seed in seeds[first : first + count]]
        outcomes = yield theirs + own
        normal.played += zip(theirs, outcomes, strict=False)
        self.played += zip(own, outcomes[len(theirs) :], strict=True)
        for outcome in outcomes:
            self.scale = self.scale.with_run(outcome)
        pairs = zip(self.played[first:], normal.played[first:], strict=False)
        self.gaps.add(self.scale.score(a) - self.scale.score(b) for (_, a), (_, b) in pairs)

    def passes(self, test_for: Callable[[means.Span], SequentialTest]) -> Task[bool]:
        """Plays until a test is sure. A run that widens the span has all the runs judged anew."""
        while count := test_for(self.scale.gaps).next_batch(self.gaps):
            yield from self.extend(count)
        return test_for(self.scale.gaps).passes(self.gaps)

    @property
    def claim(self) -> Claim:
        """That the plan's mean is above the one that normal play has had."""
        usual = self._measure(self.normal.played)
        threshold = self.scale.sign * usual.estimate if usual else 0
        return Claim(self.scale.score, threshold, is_rate=False)

    @property
    def mostly_gives_up(self) -> bool:
        """Whether the plan leaves unfinished the games that normal play finishes."""
        space = self.normal.evaluator.action_space
        left = sum(gives_up(outcome, space) for _, outcome in self.played)
        return 2 * left > len(self.played) and mostly_finish([o for _, o in self.normal.played])

    @property
    def is_mostly_cut_short(self) -> bool:
        """Whether the plan runs out of turns in the games that normal play finishes."""
        own, normal = ([each for _, each in runs] for runs in (self.played, self.normal.played))
        return mostly_finish(normal) and not mostly_finish(own)

    def record(self) -> Task[None]:
        """Records both players on a typical seed, for a reader to watch."""
        place = self._typical()
        runs = (self.played[place][0], self.normal.played[place][0])
        self.recordings = yield [replace(run, record=True, purpose=Purpose.AUDIT) for run in runs]

    def finding(self) -> Finding | None:
        """Returns what it has measured, which is a claim only once a test has passed it."""
        own, space = self._measure(self.played), self.normal.evaluator.action_space
        if not own or not self.gaps.values:
            return None
        inputs, outcomes = space.inputs(self.plan), [outcome for _, outcome in self.played]
        names = [move.action or "" for move in self.plan.moves] + [r.name for r in inputs.policy]
        gaps = self.scale.gaps
        return Finding(
            kind="exploit",
            oracle=GOAL,
            evidence="mean",
            setup=inputs.setup,
            parameters=inputs.parameters,
            seed=self.played[self._typical()][0].seed,
            actions=list(inputs.actions),
            policy=list(inputs.policy),
            player=space.scenario.bot if inputs.has_bot else None,
            turns=inputs.turns,
            successes=sum(gap > 0 for gap in self.gaps.values),
            trials=own.trials,
            mean=own.mean,
            interval=own.interval,
            baseline=self._measure(self.normal.played),
            advantage=measure_of(self.gaps.values, gaps).model_copy(update={"range": gaps}),
            faults=sum(outcome.faulted for outcome in outcomes),
            same_on_every_seed=len({each.digest for each in outcomes}) == 1 < len(outcomes),
            signature=Signature(actions=tuple(dict.fromkeys(names)), length=len(names)),
            recordings=list(filter(None, map(_recording_of, self.recordings))),
        )

    def _measure(self, played: list[tuple[Run, Outcome]]) -> Measure | None:
        return self.scale.measure([outcome for _, outcome in played[: len(self.played)]])

    def _typical(self) -> int:
        """Returns the place of the seed whose gap is nearest to the mean, best one that it won."""
        mean, gaps, score = fmean(self.gaps.values), self.gaps.in_order, self.scale.score
        places = (place for place, gap in enumerate(gaps) if not math.isnan(gap))
        return min(
            places, key=lambda at: (gaps[at] <= 0, abs(gaps[at] - mean), -score(self.played[at][1]))
        )


def gain_of(finding: Finding) -> float:
    """Returns by how much a strategy beat normal play."""
    return finding.advantage.estimate if finding.advantage else 0.0


def _recording_of(outcome: Outcome) -> Recording | None:
    """Returns a run's recording, with random moves by the names that they came to."""
    recording = outcome.recording
    if recording is None or recording.inputs.plays_on:
        return recording
    return replace(recording, inputs=recording.inputs.as_script(outcome.played))
