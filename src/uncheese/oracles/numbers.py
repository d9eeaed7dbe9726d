"""The oracle for numbers that turn NaN or infinite."""

import re
import sys
from collections.abc import Sequence
from typing import Self

from pydantic_core import to_json

from uncheese.oracles.base import Oracle
from uncheese.runs import Ending, Move, State
from uncheese.scenario import Scenario
from uncheese.scenario.fields import fields_of
from uncheese.scenario.formulas import FormulaReader
from uncheese.signatures import Signature

MOST_NAMED = 8

_SUSPECT = (b"NaN", b"Infinity", b"e308", b"e+308")


class NotFiniteOracle(Oracle):
    """Hits when a number turns NaN or infinite. One that begins so stands for "none"."""

    name = "not_finite"
    kind = "bug"
    ending = Ending.BROKEN

    @classmethod
    def for_scenario(cls, scenario: Scenario) -> Sequence[Self]:
        return [cls()] if scenario.is_scan else []

    def after_step(self, reader: FormulaReader, played: Sequence[Move]) -> Signature | None:
        # Writing the state out is several times quicker than walking through it in Python.
        text = to_json(reader.state)
        if not any(word in text for word in _SUSPECT):
            return None
        names = tuple(self._turned(reader))[:MOST_NAMED]
        return Signature(names, length=len(played)) if names else None

    def detail(self, reader: FormulaReader) -> str:
        turned = list(self._turned(reader).values())[:MOST_NAMED]
        return ", ".join(f"`{name}` turns {'infinite' if n == n else 'NaN'}" for name, n in turned)

    def _turned(self, reader: FormulaReader) -> dict[str, tuple[str, float]]:
        if self.name not in reader.memory:
            reader.memory[self.name] = set(_not_finite(reader.start))
        found = _not_finite(reader.state)
        return {kind: found[kind] for kind in found if kind not in reader.memory[self.name]}


def _not_finite(state: State) -> dict[str, tuple[str, float]]:
    """Returns such fields, one for all the items of a list.

    The largest float counts, since that is how a writer of strict JSON sends an infinity.
    """
    return {
        re.sub(r"\[\d+\]", "[]", name): (name, value)
        for name, value in fields_of(state).items()
        if isinstance(value, float) and not abs(value) < sys.float_info.max
    }
