"""A plan that has hit, and what is known of how often it does."""

from dataclasses import dataclass, field
from typing import NamedTuple

from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.triage.measurement import Measurement


class Proof(NamedTuple):
    """The runs of a test, with its share of the error budget. It may pause and go on at will."""

    runs: Measurement
    level: float


@dataclass(eq=False)
class Candidate:
    """A plan that may hit more often than the threshold."""

    plan: Plan
    win: Trial
    # On seeds drawn after it was chosen, so that its first luck is not among them.
    successes: int = 0
    trials: int = 0
    longest_win: int = 0  # in moves: what follows has never been needed
    wins: list[Trial] = field(default_factory=list)  # the last few
    losses: list[Trial] = field(default_factory=list)
    proofs: int = 0  # that have ended
    paused: Proof | None = None
    is_retired: bool = False  # reported, a copy of what is, or not to be trusted

    def note(self, trial: Trial) -> None:
        """Counts a further run of its plan."""
        if trial.outcome.invalid:
            return
        self.trials += 1
        self.successes += trial.success
        if trial.success:
            self.wins = [*self.wins[-2:], trial]
            self.longest_win = max(self.longest_win, trial.moves_used)
        else:
            self.losses = [*self.losses[-7:], trial]

    @property
    def mean(self) -> float:
        return (self.successes + 1) / (self.trials + 2)

    @property
    def cautious_mean(self) -> float:
        """Its mean less one standard deviation, since the best of many is always flattered."""
        mean = self.mean
        return float(mean - (mean * (1 - mean) / (self.trials + 3)) ** 0.5)

    @property
    def trimmed(self) -> Plan:
        """Its plan without the moves that no success has needed."""
        return self.plan.with_moves(self.plan.moves[: max(self.longest_win, self.win.reached)])
