"""The runs behind a rate that is shown: new seeds, a new game process, the final inputs."""

from dataclasses import dataclass, field, replace

from uncheese.evidence.rates import chance_above, interval, is_above
from uncheese.hunt.candidate import Trial
from uncheese.hunt.lab import Lab
from uncheese.hunt.repertoire import Plan
from uncheese.results import Finding
from uncheese.runs import Inputs, Recording
from uncheese.search.protocol import Task

RECORDED = 2
HOPELESS = 0.2
FEW = 30
FRESH_TRIES = 3
PAPER_RUNS = 100


@dataclass
class Measurement:
    lab: Lab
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
        lab = self.lab
        runs = [
            lab.run(
                self.plan,
                lab.seeds.draw(),
                fresh=anew and (number == 0 or lab.quest.info.leaks),
                record=anew and number < RECORDED,
            )
            for number in range(self.asked, self.asked + count)
        ]
        self.asked += count
        for trial in (yield from lab.play_runs([self.plan] * count, runs)):
            if not trial.outcome.invalid:
                self.trials.append(trial)
                self._keep_recording(trial)

    def record_both_ends(self) -> Task[None]:
        """A reader wants to watch a success and, if there was one, a failure."""
        for success in (True, False):
            trials = [trial for trial in self.trials if trial.success == success]
            clean = [trial for trial in trials if not trial.outcome.faulted]
            if clean and not any(trial.outcome.recording for trial in clean):
                run = self.lab.run(self.plan, clean[0].seed, record=True)
                self._keep_recording((yield from self.lab.play_runs([self.plan], [run]))[0])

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
        return self.lab.repertoire.inputs(plan)

    def _keep_recording(self, trial: Trial) -> None:
        recording = trial.outcome.recording
        kept = [each.ending == "goal" for each in self.recordings]
        if recording and trial.success not in kept:
            self.recordings.insert(0 if trial.success else 1, recording)


def prove(measurement: Measurement, level: float, most: float, least: int) -> Task[bool]:
    """Tests that the rate is above the threshold, and gives up once that looks hopeless."""
    lab = measurement.lab
    while measurement.asked < max(most, least):
        successes, trials = measurement.counts
        needed = 0  # were all of them to succeed
        while not is_above(successes + needed, trials + needed, lab.threshold, level):
            needed += 1 + needed // 32
        if not needed and trials >= least:
            break
        # The screening that led here is worth a few successes when deciding to go on.
        if needed and chance_above(successes + 4, trials + 4, lab.threshold) < HOPELESS:
            break
        if trials + 2 * needed > most + FEW and trials > FEW:  # it would take too long a streak
            break
        yield from measurement.extend(min(max(needed, least - trials), max(trials, 8)))
    return is_above(*measurement.counts, lab.threshold, level)


def pass_papers_rule(measurement: Measurement) -> Task[bool]:
    """80 of 100, or as the reliability says. It stops once too many have failed to pass."""
    most_failures = PAPER_RUNS - round(measurement.lab.threshold * PAPER_RUNS)
    while measurement.asked < PAPER_RUNS:
        failures = measurement.asked - len(measurement.wins)
        if failures > most_failures:
            return False
        count = min(PAPER_RUNS - measurement.asked, most_failures + 1 - failures)
        yield from measurement.extend(count, anew=False)
    return measurement.asked - len(measurement.wins) <= most_failures


def works_in_new_process(measurement: Measurement) -> Task[bool]:
    """Only a proof's first run had a process to itself, and the rest may have lived off a leak."""
    if measurement.trials[0].success or measurement.lab.quest.info.leaks:
        return True
    return (yield from wins_again_anew(measurement.lab, measurement.plan, measurement.wins))


def wins_again_anew(lab: Lab, plan: Plan, wins: list[Trial]) -> Task[bool]:
    tries = FRESH_TRIES if lab.quest.info.repeatable else 3 * FRESH_TRIES
    for win in (wins * tries)[:tries]:
        (trial,) = yield from lab.play_runs([plan], [lab.run(plan, win.seed, fresh=True)])
        if trial.success:
            return True
    return False
