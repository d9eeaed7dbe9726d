"""Checks a scenario's [scan] table against the game's first runs."""

from contextlib import suppress

from uncheese.errors import UsageError
from uncheese.runs import Values
from uncheese.scenario.expressions import ExpressionError, expression
from uncheese.scenario.fields import fields_of, position_among
from uncheese.scenario.scan import Scan


def check_scan_table(scan: Scan, tables: list[Values]) -> None:
    """Refuses wealth that is no number, and bounds that fit no position.

    `tables` holds what an expression sees in each of some states.
    """
    for index, name in enumerate(scan.wealth):
        if any(isinstance(value_in(names, name), str) for names in tables):
            raise UsageError(f"scan.wealth[{index}]: {name!r} is text. Name a number, or a table.")
    if not tables or not (scan.bounds or scan.position):
        return
    axes = scan.position or next(filter(None, map(_axes_in, tables)), ())
    if scan.bounds and len(axes) != len(scan.bounds):
        found = f"the state's names suggest {', '.join(axes)}" if axes else "the state names none"
        raise UsageError(
            f"scan.bounds: they are for {len(scan.bounds)} coordinates, and {found}. "
            'Name them under [scan], as in position = ["player.x", "player.y"].'
        )
    for place, axis in enumerate(axes):
        numbers = [n for names in tables if isinstance(n := value_in(names, axis), int | float)]
        if not numbers:
            raise UsageError(f"scan.position: {axis!r} gives no number. List each coordinate.")
        low, high = sorted(scan.bounds[place] if scan.bounds else (min(numbers), max(numbers)))
        if scan.bounds and not any(low <= number <= high for number in numbers):
            raise UsageError(
                f"scan.bounds: {axis} begins at {numbers[0]:g}, and was never from {low:g} to "
                f"{high:g}. Give [low, high] for each coordinate, in the order of the position."
            )


def _axes_in(names: Values) -> tuple[str, ...]:
    return position_among(fields_of(names["state"])).axes


def value_in(names: Values, text: str) -> object:
    """Returns an expression's value, or None where it fails."""
    with suppress(ExpressionError):
        return expression(text)(names)
    return None
