"""What a loop must do to be worth a try. A scan and a hunt differ only in this."""

from typing import NamedTuple

from uncheese.explore.fields import Indexes, Mask, Rows


class Aim(NamedTuple):
    """A round must gain, lower no stock and take no time. It is measured on some rows."""

    stocks: Rows
    worths: Rows  # of a unit of each stock, as a gain
    times: Rows
    columns: list[int]  # of the fields that those stand for, which so need not come back

    def is_met(self, before: Indexes | slice, after: Indexes | slice) -> Mask:
        """Says of pairs of rows whether it is met between them."""
        changes = self.stocks[after] - self.stocks[before]
        is_free = (changes >= 0).all(axis=1) & self.is_timeless(before, after)
        is_met: Mask = is_free & (changes @ self.worths > 0)
        return is_met

    def is_timeless(self, before: Indexes | slice, after: Indexes | slice) -> Mask:
        is_timeless: Mask = (self.times[after] == self.times[before]).all(axis=1)
        return is_timeless
