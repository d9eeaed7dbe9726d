"""The runs behind a rate that is shown: new seeds, a new game process, the final inputs."""

import math
import zlib
from collections import deque
from dataclasses import dataclass, field, replace

from uncheese.hunt.context import HuntContext
from uncheese.hunt.plans import Plan
from uncheese.results import Finding
from uncheese.runs import Inputs, Recording
from uncheese.search.task import Task
from uncheese.stats.rates import chance_above, clearly_above, interval, is_above
from uncheese.triage.candidates import Candidate, Trial

RECORDED = 2
HOPELESS = 0.2
FEW = 30
FRESH_TRIES = 3
PAPER_RUNS = 100

SAME_ON_EVERY_SEED_RUNS = 4
MOST_COMPARED = 80
ODDS_TO_ACCEPT = 12.0
ODDS_TO_REFUSE = 4.0  # lower, since a wrong refusal only leaves an action in

NOT_WORTH_SCREENING = 0.1
MOST_RUNS = 400


@dataclass
class Measurement:
    context: HuntContext
    plan: Plan
    trials: list[Trial] = field(default_factory=list)  # without those whose start was invalid
    asked: int = 0
    recordings: list[Recording] = field(default_factory=list)

    @property
    def wins(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.success]

    @property
    def counts(self) -> tuple[int, int]:
        return len(self.wins), len(self.trials)

    def extend(self, count: int, *, anew: bool = True) -> Task[None]:
        """Where the reset is known to leak, every run gets a new process, and else the first."""
        context = self.context
        runs = [
            context.run(
                self.plan,
                context.seeds.draw(),
                new_process=anew and (number == 0 or context.config.info.leaks),
                record=anew and number < RECORDED,
            )
            for number in range(self.asked, self.asked + count)
        ]
        self.asked += count
        for trial in (yield from context.play_runs([self.plan] * count, runs)):
            if not trial.outcome.invalid:
                self.trials.append(trial)
                self._keep_recording(trial)

    def record_both_ends(self) -> Task[None]:
        """A reader wants to watch a success and, if there was one, a failure."""
        for success in (True, False):
            trials = [trial for trial in self.trials if trial.success == success]
            clean = [trial for trial in trials if not trial.outcome.faulted]
            if clean and not any(trial.outcome.recording for trial in clean):
                run = self.context.run(self.plan, clean[0].seed, record=True)
                self._keep_recording((yield from self.context.play_runs([self.plan], [run]))[0])

    def finding(self, fallback: Trial) -> Finding:
        """The fallback is a success from the search, for a lead that had none here."""
        inputs, outcomes = self._inputs(), [trial.outcome for trial in self.trials]
        return Finding(
            kind="exploit",
            setup=inputs.setup,
            parameters=inputs.parameters,
            seed=[*self.wins, fallback][0].seed,
            actions=list(inputs.actions),
            successes=len(self.wins),
            trials=len(outcomes),
            interval=interval(*self.counts),
            faults=sum(outcome.faulted for outcome in outcomes),
            skipped=sum(len(outcome.skipped) for outcome in outcomes),
            same_on_every_seed=len(outcomes) > 1 and self.played_the_same,
            recordings=[replace(recording, inputs=inputs) for recording in self.recordings],
        )

    @property
    def played_the_same(self) -> bool:
        first = self.trials[0]
        return all(
            trial.outcome.digest == first.outcome.digest
            and trial.table.tobytes() == first.table.tobytes()
            for trial in self.trials
        )

    def _inputs(self) -> Inputs:
        """By name, if the indexes meant the same actions in every run."""
        plan = self.plan
        if self.trials and any(move.index is not None for move in plan.moves):
            named = max((trial.played for trial in self.trials), key=lambda each: len(each.moves))
            if all(t.played.moves == named.moves[: t.reached] for t in self.trials):
                plan = named
        return self.context.action_space.inputs(plan)

    def _keep_recording(self, trial: Trial) -> None:
        recording = trial.outcome.recording
        kept = [each.ending == "goal" for each in self.recordings]
        if recording and trial.success not in kept:
            self.recordings.insert(0 if trial.success else 1, recording)


def prove(measurement: Measurement, level: float, most: float, least: int) -> Task[bool]:
    """Tests that the rate is above the threshold, and gives up once that looks hopeless."""
    context = measurement.context
    while measurement.asked < max(most, least):
        successes, trials = measurement.counts
        needed = 0  # were all of them to succeed
        while not is_above(successes + needed, trials + needed, context.threshold, level):
            needed += 1 + needed // 32
        if not needed and trials >= least:
            break
        # The screening that led here is worth a few successes when deciding to go on.
        if needed and chance_above(successes + 4, trials + 4, context.threshold) < HOPELESS:
            break
        if trials + 2 * needed > most + FEW and trials > FEW:  # it would take too long a streak
            break
        yield from measurement.extend(min(max(needed, least - trials), max(trials, 8)))
    return is_above(*measurement.counts, context.threshold, level)


def pass_papers_rule(measurement: Measurement) -> Task[bool]:
    """80 of 100, or as the reliability says. It stops once too many have failed to pass."""
    most_failures = PAPER_RUNS - round(measurement.context.threshold * PAPER_RUNS)
    while measurement.asked < PAPER_RUNS:
        failures = measurement.asked - len(measurement.wins)
        if failures > most_failures:
            return False
        count = min(PAPER_RUNS - measurement.asked, most_failures + 1 - failures)
        yield from measurement.extend(count, anew=False)
    return measurement.asked - len(measurement.wins) <= most_failures


def works_in_new_process(measurement: Measurement) -> Task[bool]:
    """Only a proof's first run had a process to itself, and the rest may have lived off a leak."""
    if measurement.trials[0].success or measurement.context.config.info.leaks:
        return True
    return (yield from wins_again_anew(measurement.context, measurement.plan, measurement.wins))


def wins_again_anew(context: HuntContext, plan: Plan, wins: list[Trial]) -> Task[bool]:
    tries = FRESH_TRIES if context.config.info.repeatable else 3 * FRESH_TRIES
    for win in (wins * tries)[:tries]:
        (trial,) = yield from context.play_runs(
            [plan], [context.run(plan, win.seed, new_process=True)]
        )
        if trial.success:
            return True
    return False


class NonInferiority:
    """Wald's sequential test of the proven rate against one that is measurably lower."""

    def __init__(self, context: HuntContext, proven: Measurement) -> None:
        self._context = context
        successes, trials = proven.counts
        same = (successes + 0.5) / (trials + 1)
        lower = min(max(context.threshold, same - 0.15), same - 0.07)
        lower = max(lower, same / 2)
        self._for_success = math.log(same / lower)
        self._for_failure = math.log((1 - same) / (1 - lower))
        self._is_certain = successes == trials and proven.played_the_same

    def __call__(self, plan: Plan) -> Task[Plan | None]:
        measurement, evidence = Measurement(self._context, plan), 0.0
        while measurement.asked < MOST_COMPARED and evidence > -math.log(ODDS_TO_REFUSE):
            enough = (math.log(ODDS_TO_ACCEPT) - evidence) / self._for_success
            if enough <= 0 or self._is_settled(measurement):
                longest = max(win.reached + len(win.outcome.skipped) for win in measurement.wins)
                return plan.with_moves(plan.moves[:longest])
            count = min(math.ceil(enough), max(measurement.asked, 1), 16)
            yield from measurement.extend(count, anew=False)
            successes = len(measurement.wins)
            evidence = (
                successes * self._for_success + (measurement.asked - successes) * self._for_failure
            )
        return None

    def _is_settled(self, measurement: Measurement) -> bool:
        return (
            self._is_certain
            and len(measurement.wins) == measurement.asked >= SAME_ON_EVERY_SEED_RUNS
            and measurement.played_the_same
        )


class Screening:
    def __init__(self, context: HuntContext) -> None:
        self._context = context
        self._flagged: set[int] = set()
        self._waiting: deque[Candidate] = deque()

    def flag(self, plan: Plan, win: Trial) -> None:
        context = self._context
        played = plan.with_moves(plan.moves[: win.reached])
        digest = zlib.crc32(ascii(played).encode())
        if digest in self._flagged or not context.is_new(win):
            return
        self._flagged.add(digest)
        if context.seeks_bug or context.scenario.hunt.evidence == "80-of-100":
            context.enter(Candidate(plan, win))
        else:
            self._waiting.append(Candidate(plan, win))

    def next_task(self) -> Task[None] | None:
        return self._screen(self._waiting.popleft()) if self._waiting else None

    def _screen(self, candidate: Candidate) -> Task[None]:
        context, asked = self._context, 0
        bar = clearly_above(context.threshold)
        while asked < MOST_RUNS and not candidate.proofs and not candidate.is_retired:
            # The flagged run counts here, since nothing is claimed yet.
            if (
                chance_above(candidate.successes + 1, candidate.trials + 1, bar)
                < NOT_WORTH_SCREENING
            ):
                return
            runs = min(max(asked // 2, 1), 16)
            asked += runs
            yield from context.test(candidate, runs)
