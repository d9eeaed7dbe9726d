"""The runs behind a rate that is shown: new seeds and the final inputs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

from uncheese.oracles.base import Oracle
from uncheese.results import Finding
from uncheese.runs import Inputs, Outcome, Recording, Run
from uncheese.search.audit import Claim
from uncheese.search.evaluator import Evaluator, Trial
from uncheese.search.plans import Plan
from uncheese.search.task import Task
from uncheese.signatures import Signature
from uncheese.stats.rates import interval
from uncheese.stats.sequential import STEADY_RUNS, Scores
from uncheese.triage.settings import SETTINGS

FEW_RUNS = 10  # that are enough for a rate that claims nothing, if they all end alike


def score_of(trial: Trial) -> float:
    """Returns 1 for a hit and 0 for none. A run with an invalid start is in no rate."""
    return _score(trial.oracle, trial.outcome)


def claim_of(oracle: Oracle, threshold: float) -> Claim:
    """Returns the claim that an oracle hits more often than a threshold."""
    return Claim(partial(_score, oracle.name), threshold)


def _score(oracle: str, outcome: Outcome) -> float:
    return math.nan if outcome.invalid else outcome.hit_by(oracle) is not None


def play_the_same(trials: Sequence[Trial]) -> bool:
    """Whether runs went through the same numbers to the same end."""
    return len({(each.outcome.digest, _numbers(each)) for each in trials}) <= 1


def new_finding(
    oracle: Oracle,
    inputs: Inputs,
    seed: int,
    scores: Scores,
    signature: Signature,
    bot: str | None = None,
) -> Finding:
    successes, trials = scores.counts
    return Finding(
        kind=oracle.kind,
        oracle=oracle.name,
        name=oracle.label,
        evidence="once" if oracle.threshold is None else "rate",
        setup=inputs.setup,
        parameters=inputs.parameters,
        seed=seed,
        actions=list(inputs.actions),
        policy=list(inputs.policy),
        player=bot if inputs.has_bot else None,
        turns=inputs.turns,
        successes=successes,
        trials=trials,
        interval=interval(successes, trials),
        signature=signature,
    )


@dataclass
class Measurement:
    """One plan's runs on new seeds."""

    oracle: Oracle
    evaluator: Evaluator
    plan: Plan
    restarts: range = range(0)  # the numbers of the runs that each get a new process
    is_shown: bool = False  # then it keeps recordings
    first_seeds: Sequence[int] = ()  # before any new ones, which rules out showing its rate
    trials: list[Trial] = field(default_factory=list)  # without those whose start was invalid
    played: list[tuple[Run, Outcome]] = field(default_factory=list)
    scores: Scores = field(default_factory=Scores)
    recordings: dict[bool, Recording] = field(default_factory=dict)  # by success

    @property
    def wins(self) -> list[Trial]:
        return [trial for trial in self.trials if trial.success]

    @property
    def played_the_same(self) -> bool:
        return play_the_same(self.trials)

    @property
    def always_wins(self) -> bool:
        """Whether its runs have all won in just the same way, so that more would show nothing."""
        return len(self.wins) == self.scores.asked >= STEADY_RUNS and self.played_the_same

    def seeds_in_turn(self) -> list[int]:
        """Returns its seeds with the lost ones spread evenly, so that any first few are typical."""
        won = [trial.seed for trial in self.trials if trial.success]
        lost = [trial.seed for trial in self.trials if not trial.success]
        turns = {
            seed: (turn + 1) / len(part) for part in (won, lost) for turn, seed in enumerate(part)
        }
        return sorted(turns, key=turns.__getitem__)

    def extend(self, count: int) -> Task[None]:
        evaluator, asked, seeds = self.evaluator, self.scores.asked, self.first_seeds
        runs = [
            evaluator.run(
                self.plan,
                seeds[number] if number < len(seeds) else evaluator.seeds.draw(),
                new_process=number in self.restarts,
                record=self.is_shown and number < SETTINGS.recorded_runs,
            )
            for number in range(asked, asked + count)
        ]
        trials = yield from evaluator.play_runs([self.plan] * count, runs)
        self.scores.add(map(score_of, trials))
        self.played += zip(runs, (trial.outcome for trial in trials), strict=True)
        for trial in trials:
            if not trial.outcome.invalid:
                self.trials.append(trial)
                self._keep_recording(trial)

    def drop_idle_rules(self) -> None:
        """Drops the rules without which each of its runs would have played just the same."""
        outcomes, rules = [outcome for _, outcome in self.played], self.plan.policy
        needed = frozenset[int]().union(*(each.needed_rules for each in outcomes))
        is_known = not any(each.faulted for each in outcomes)  # which loses its notes
        if is_known and len(needed) < len(rules) and (needed or self.plan.has_bot):
            self.plan = self.plan.with_rules(tuple(rules[place] for place in sorted(needed)))
            self.trials = [replace(each, policy_plan=self.plan) for each in self.trials]
            self.recordings.clear()

    def record_both_ends(self) -> Task[None]:
        """Records a success and, if there was one, a failure, for a reader to watch."""
        for success in (True, False):
            clean = [t for t in self.trials if t.success == success and not t.outcome.faulted]
            if clean and success not in self.recordings:
                trial = yield from self.evaluator.play_once(self.plan, clean[0].seed, record=True)
                self._keep_recording(trial)

    def finding(self, fallback: Trial) -> Finding:
        """Returns the finding. The fallback is from the search, for a lead with no success here."""
        inputs, wins = self._inputs(), self.wins or [fallback]
        longest = max(wins, key=lambda win: win.signature.length)
        signature = longest.signature.widened([win.signature for win in wins])
        bot = self.evaluator.action_space.scenario.bot
        finding = new_finding(self.oracle, inputs, wins[0].seed, self.scores, signature, bot)
        outcomes = [trial.outcome for trial in self.trials]
        finding.faults = sum(outcome.faulted for outcome in outcomes)
        finding.skipped = sum(len(outcome.skipped) for outcome in outcomes)
        finding.same_on_every_seed = len(outcomes) > 1 and self.played_the_same
        finding.recordings = [
            replace(self.recordings[success], inputs=inputs)
            for success in (True, False)
            if success in self.recordings
        ]
        return finding

    def _inputs(self) -> Inputs:
        """Returns the inputs, by name if the indexes meant the same actions in every run."""
        plan = self.plan
        if self.trials and not plan.plays_on and any(move.index is not None for move in plan.moves):
            named = max((trial.played for trial in self.trials), key=lambda each: len(each.moves))
            if all(t.played.moves == named.moves[: t.reached] for t in self.trials):
                plan = named
        return self.evaluator.action_space.inputs(plan)

    def _keep_recording(self, trial: Trial) -> None:
        if trial.outcome.recording:
            self.recordings.setdefault(trial.success, trial.outcome.recording)


def _numbers(trial: Trial) -> bytes:
    readings = trial.outcome.readings
    return readings.numbers.tobytes() if readings else b""
