"""Turns `--runs` into the steps that each part of a check may take."""

from dataclasses import dataclass

STEPS_A_RUN = 12  # since a scan's own runs are only a few steps long
FEWEST_STEPS = 9000  # under which a search has hardly learned which fields matter
STEPS_A_STEP = 90  # of a long finding, which each of its neighbours plays again
LONGEST = 5  # times the steps, since finding the way back is a whole search and no look around


@dataclass(frozen=True)
class Effort:
    """What the check of a finding with this many steps may spend."""

    runs: int
    finding_steps: int

    @property
    def steps(self) -> int:
        return max(STEPS_A_RUN * self.runs, FEWEST_STEPS, STEPS_A_STEP * self.finding_steps)

    @property
    def neighbour_steps(self) -> int:
        return self.steps // 4

    @property
    def scan_steps(self) -> int:
        """For the scan near a soft-lock or a loop, whose claims are dear."""
        return 2 * self.steps

    def search_steps(self, spent: int) -> int:
        """Returns the steps for the search near a scan's finding: all that is left, or a third."""
        return max(self.steps - spent, self.steps // 3)

    def more_steps(self, searched: int) -> int:
        """Returns the further steps for a search that is still getting somewhere."""
        return max(min(searched, LONGEST * self.steps - searched), 0)
