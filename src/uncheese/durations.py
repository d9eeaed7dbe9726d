"""Reads a span of time as people write it."""

import re

_UNITS = {"s": 1, "sec": 1, "m": 60, "min": 60, "h": 3600, "d": 86_400}
_SPAN = r"(\d+(?:\.\d+)?)\s*(sec|min|[smhd])\s*"


def seconds_in(text: str) -> float:
    """Returns the seconds in a text such as `1m30s`. It raises ValueError."""
    spans = text.strip().lower()
    if not re.fullmatch(f"({_SPAN})+", spans):
        raise ValueError(f"cannot read {text!r}. Write it as 90s, 10m, 8h or 1h30m.")
    return sum(float(number) * _UNITS[unit] for number, unit in re.findall(_SPAN, spans))
