"""Follows the formulas that read a field which a game shows only on some of its screens."""

from collections.abc import Mapping

# The parts of a Godot game's state whose fields come and go with its scenes.
COMING_AND_GOING = ("player", "level", "labels", "nested")

Absences = Mapping[str, str]
"""By formula, why it could never be read, or nothing once it could."""


def joined(known: Absences, more: Absences) -> dict[str, str]:
    """Returns what holds of two sets of runs together. A reason that suggests a name is kept."""
    both = dict(known)
    for place, why in more.items():
        if place not in both or not why or (both[place] and why.endswith("?")):
            both[place] = why
    return both


def never_read(absences: Absences) -> str:
    """Returns a sentence on the first formula that no state could answer, or nothing."""
    return next(
        (
            f"No run showed all that {place} reads, so either a name is wrong or no run got to "
            f"its screen: {why}"
            for place, why in absences.items()
            if why
        ),
        "",
    )
