"""A plan that has met the goal, and what is known of how often it does."""

from dataclasses import dataclass, field

from uncheese.hunt.fields import Rows
from uncheese.hunt.plans import Plan
from uncheese.runs import Outcome


@dataclass(frozen=True)
class Trial:
    """One run of a plan. The plan is as played: by name, and without what was skipped."""

    plan: Plan
    reached: int  # how many of its moves were played
    seed: int
    outcome: Outcome
    table: Rows  # the readings from the end of the opening on: one row more than `reached`
    hints: tuple[float, ...]  # in line with the table, if there is a hint

    @property
    def success(self) -> bool:
        return self.outcome.success

    @property
    def played(self) -> Plan:
        return self.plan.with_moves(self.plan.moves[: self.reached])


@dataclass(eq=False)
class Candidate:
    plan: Plan
    win: Trial
    # On seeds drawn after it was chosen, so that its first luck is not among them.
    successes: int = 0
    trials: int = 0
    longest_win: int = 0  # in moves: what follows has never been needed
    losses: list[Trial] = field(default_factory=list)  # the last few
    proofs: int = 0
    is_retired: bool = False  # reported, a copy of what is, or not to be trusted

    def note(self, trial: Trial) -> None:
        if trial.outcome.invalid:
            return
        self.trials += 1
        self.successes += trial.success
        if trial.success:
            self.longest_win = max(self.longest_win, trial.reached + len(trial.outcome.skipped))
        else:
            self.losses = [*self.losses[-7:], trial]

    @property
    def mean(self) -> float:
        return (self.successes + 1) / (self.trials + 2)

    @property
    def cautious_mean(self) -> float:
        """One standard deviation under the mean: the best of many is always flattered."""
        mean = self.mean
        return float(mean - (mean * (1 - mean) / (self.trials + 3)) ** 0.5)

    @property
    def trimmed(self) -> Plan:
        return self.plan.with_moves(self.plan.moves[: max(self.longest_win, self.win.reached)])
