"""The cut points that a rule may have along one column, with a charge for long numbers."""

import math

import numpy as np

from uncheese.map.boxes import Box
from uncheese.map.settings import SETTINGS
from uncheese.map.space import Column
from uncheese.stats.arrays import Floats, Indexes, Mask


class CutPoints:
    """Cuts a column into bins. A condition is a mask of the bins that it keeps."""

    def __init__(self, column: Column) -> None:
        self._is_categorical = column.choices is not None
        if column.count and (column.choices or column.count <= 10 * SETTINGS.fewest_cuts):
            values = column.low + np.arange(column.count) * (column.step or 0)
            self._lows, self._highs = values, values
            self._cuts = (values[:-1] + values[1:]) / 2
            charges = np.zeros(len(self._cuts))
        else:
            digits = -math.floor(math.log10(column.width / SETTINGS.fewest_cuts))
            first, last = column.low * 10.0**digits, column.high * 10.0**digits
            counts = math.floor(first) + 1.0 + np.arange(math.ceil(last) - math.floor(first) - 1)
            self._cuts = np.array([round(each * 10.0**-digits, digits) for each in counts.tolist()])
            self._lows = np.append(column.low, self._cuts)
            self._highs = np.append(self._cuts, column.high)
            charges = (counts[:, None] % (5, 10, 50, 100) > 0).sum(1) / 2 * SETTINGS.digit_charge
        self._charges = np.pad(SETTINGS.condition_charge + charges, 1)
        self.size = len(self._lows)

    def bins(self, numbers: Floats) -> Indexes:
        return np.searchsorted(self._cuts, numbers)

    def best(self, gains: Floats, at_stake: float) -> tuple[Mask, float]:
        """Returns the condition that gains most from the bins, and its gain less its charges.

        Those are shares of its gain, or of `at_stake` if that is more.
        """
        if self._is_categorical:
            kept = gains >= min(0, gains.max())
            some = float(gains[kept].sum()) * (1 - SETTINGS.condition_charge)
            return (kept, some) if some > gains.sum() else (kept | True, float(gains.sum()))
        running = np.append(0, np.cumsum(gains))
        charges = self._charges * max((running - np.minimum.accumulate(running)).max(), at_stake)
        starts = (running + charges)[:-1]
        net = (running - charges)[1:] - np.minimum.accumulate(starts)
        last = int(net.argmax())
        kept = np.zeros(self.size, np.bool_)
        kept[starts[: last + 1].argmin() : last + 1] = True
        return kept, float(net[last])

    def worst_gap(self, gains: Floats) -> tuple[float, int, int]:
        """Returns what the worst stretch of bins loses, and its ends, as in a slice."""
        running = np.append(0, np.cumsum(gains))
        losses = np.maximum.accumulate(running) - running
        end = int(losses.argmax())
        loss = 0.0 if self._is_categorical else float(losses[end])
        return loss, int(running[: end + 1].argmax()), end

    def condition_of(self, box: Box, index: int) -> Mask:
        if self._is_categorical:
            return np.isin(self._lows, dict(box.choices).get(index, self._lows))
        return (self._highs >= box.low[index]) & (self._lows <= box.high[index])

    def applied(self, box: Box, index: int, kept: Mask) -> Box:
        bins = np.flatnonzero(kept)
        if self._is_categorical:
            return box if kept.all() else box.choosing(index, bins)
        low = -math.inf if kept[0] else self._lows[bins[0]]
        return box.between(index, low, math.inf if kept[-1] else self._highs[bins[-1]])
