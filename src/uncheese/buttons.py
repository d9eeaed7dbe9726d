"""Actions such as `right+jump`, taken apart into the buttons that they press."""

import random
from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

Pressed = frozenset[str]


class Pad(NamedTuple):
    """The buttons of a game. No action presses two of one group."""

    groups: tuple[tuple[str, ...], ...]
    actions: dict[Pressed, str]
    others: tuple[str, ...]  # actions that are no button, such as waiting

    def changed(self, action: str, odds: Sequence[float], rng: random.Random) -> str | None:
        """Changes what is pressed of each group at its own odds, as a player's fingers do.

        Returns None if no action presses just that.
        """
        pressed = set() if action in self.others else set(action.split("+"))
        for group, chance in zip(self.groups, odds, strict=True):
            if rng.random() < chance:
                now = next((name for name in group if name in pressed), "")
                pressed.discard(now)
                if not now or len(group) <= 2:  # among many, one would be held nearly all the time
                    pressed.add(rng.choice([name for name in ("", *group) if name != now]))
        if pressed <= {""} and self.others:
            return rng.choice(self.others)
        return self.actions.get(frozenset(pressed - {""}))

    def without(self, action: str | None, dropped: Collection[str]) -> str | None:
        """Returns the action that lets go of some buttons, or the same one if none does."""
        pressed = frozenset((action or "").split("+"))
        if pressed not in self.actions:
            return action
        left = pressed.difference(dropped)
        return self.actions.get(left, action) if left else next(iter(self.others), action)

    def opposite_of(self, action: str) -> str:
        """Returns the action that presses the other button of each pair."""
        pairs = [group for group in self.groups if len(group) == 2]
        others = {one: other for pair in pairs for one, other in (pair, pair[::-1])}
        return self.actions.get(frozenset(others.get(n, n) for n in action.split("+")), action)


@lru_cache(maxsize=16)
def pad_of(actions: tuple[str, ...]) -> Pad:
    """Works out the groups from the combinations. There are none if no action is one."""
    combinations = [action.split("+") for action in actions if "+" in action]
    buttons = dict.fromkeys(name for names in combinations for name in names)
    groups: list[list[str]] = []
    for button in buttons:
        beside = {name for names in combinations if button in names for name in names}
        if group := next((each for each in groups if beside.isdisjoint(each)), None):
            group.append(button)
        else:
            groups.append([button])
    others = tuple(name for name in actions if "+" not in name and name not in buttons)
    by_buttons = {frozenset(name.split("+")): name for name in actions if name not in others}
    return Pad(tuple(map(tuple, groups)), by_buttons, others)
