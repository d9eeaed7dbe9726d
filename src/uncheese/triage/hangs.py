"""Keeps a hunt's runs out of a hang that it already knows, and learns where that was too wary."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from uncheese.runs import Inputs, Run


class KnownHang:
    """It starts from the widest guess at what hangs, and narrows it whenever a run gets through.

    Each guess says how many of a run's moves it takes to hang, or 0 if the run is safe.
    """

    def __init__(self, hang: Inputs, passed: Iterable[Inputs]) -> None:
        self._hang = hang
        self._names = [move.action for move in hang.actions]
        self._guesses: list[Callable[[Inputs], int]] = [self._in_order, self._in_a_row, self._same]
        self._met = 0
        for inputs in passed:
            self.see_pass(inputs)

    def see_pass(self, played: Inputs) -> None:
        while self._guesses and self._guesses[0](played):
            del self._guesses[0]
            self._met = 0

    def avoid(self, run: Run) -> Run:
        """Ever fewer runs are let through to test the guess: the 1st, 4th, 16th and so on."""
        end = self._guesses[0](run.inputs) if self._guesses else 0
        if not end:
            return run
        self._met += 1
        if self._met.bit_count() == 1 and self._met.bit_length() % 2:
            return run
        inputs = replace(run.inputs, actions=run.inputs.actions[: end - 1])
        return replace(run, inputs=inputs, styles=run.styles[: end - 1])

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
        return size if replace(inputs, actions=inputs.actions[:size]) == self._hang else 0
