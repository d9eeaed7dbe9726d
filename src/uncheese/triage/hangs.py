"""Keeps a hunt's runs out of a hang that it already knows, and learns where that was too wary."""

from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import replace

from uncheese.results import Finding
from uncheese.runs import Ending, Inputs, Outcome, Run
from uncheese.triage.settings import SETTINGS


class KnownHang:
    """Cuts runs short of one hang. It starts from the widest guess at what hangs, and narrows it.

    Each guess says how many of a run's moves it takes to hang, or 0 if the run is safe.
    """

    def __init__(self, hang: Inputs, passed: Iterable[Inputs]) -> None:
        self._hang = hang
        self._names = [move.action for move in hang.actions]
        self._guesses: list[Callable[[Inputs], int]] = [self._in_order, self._in_a_row, self._same]
        self._met = 0
        for inputs in passed:
            self.see_pass(inputs)

    def is_always_after(self, action: str) -> bool:
        """Whether this action has hung the game wherever it was played."""
        return self._names == [action] and self._guesses[:1] == [self._in_order]

    def see_pass(self, played: Inputs) -> None:
        """Drops each guess by which this run would have hung."""
        while self._guesses and self._guesses[0](played):
            del self._guesses[0]
            self._met = 0

    def avoid(self, run: Run) -> Run:
        """Returns a run that stops short. The 1st, 4th, 16th and so on go on, to test the guess."""
        end = self._guesses[0](run.inputs) if self._guesses else 0
        if not end and run.inputs.plays_on and self._guesses[:1] == [self._in_order]:
            may_hang = set(self._names) <= set(run.inputs.action_names)
            end = (len(run.inputs.actions) + 1) * may_hang
        if not end:
            return run
        self._met += 1
        if self._met.bit_count() == 1 and self._met.bit_length() % 2:
            return run
        return replace(run, inputs=run.inputs.first(end - 1))

    def _in_order(self, inputs: Inputs) -> int:
        matched = 0
        for end, move in enumerate(inputs.actions, 1):
            matched += move.action == self._names[matched]
            if matched == len(self._names):
                return end
        return 0

    def _in_a_row(self, inputs: Inputs) -> int:
        names, size = [move.action for move in inputs.actions], len(self._names)
        ends = range(size, len(names) + 1)
        return next((end for end in ends if names[end - size : end] == self._names), 0)

    def _same(self, inputs: Inputs) -> int:
        size = len(self._names)
        return size if inputs.as_script(inputs.actions[:size]) == self._hang else 0


class HangAvoidance:
    """Keeps a hunt's runs out of all the hangs that need no luck."""

    def __init__(self) -> None:
        self.runs_cut_short = 0
        self._hangs: list[KnownHang] = []
        self._passed: deque[Inputs] = deque(maxlen=SETTINGS.kept_passes)

    def add(self, finding: Finding) -> None:
        if finding.actions and finding.successes == finding.trials > 0:
            self._hangs.append(KnownHang(finding.inputs, self._passed))

    def always_hangs(self, action: str) -> bool:
        return any(hang.is_always_after(action) for hang in self._hangs)

    def avoid(self, run: Run) -> Run:
        """Returns the run to play instead. A map observes none, and its script is left alone."""
        for hang in self._hangs if run.observe else ():
            run = hang.avoid(run)
        return run

    def see(self, asked: Run, played: Run, outcome: Outcome) -> Outcome:
        """Learns from a run, and returns the outcome to tell the search that asked for it."""
        if played.observe and not outcome.faulted:
            inputs = played.inputs.as_script(outcome.played)
            self._passed.append(inputs)
            for hang in self._hangs:
                hang.see_pass(inputs)
        if played is asked or outcome.ending is not Ending.TRUNCATED:
            return outcome
        self.runs_cut_short += 1
        return replace(outcome, ending=Ending.HANG)
