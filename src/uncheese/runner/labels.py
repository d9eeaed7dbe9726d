"""Says how expressions read a run's fields, so that a search can write conditions on them."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from uncheese.cells import TEXT
from uncheese.runs import Label, Readings, State
from uncheese.scenario.fields import path_of

MOST_TEXTS = 12  # of one field in one run
LONGEST_TEXT = 60  # that a readable rule can name

Keys = tuple[str | int, ...]


def labels_of(readings: Readings, states: Sequence[State]) -> dict[str, Label]:
    """Labels the readings' fields, but for those that no expression can read."""
    labels, width = {}, len(readings.names)
    for column, name in enumerate(readings.names):
        numbers = readings.numbers[column::width]
        # The first state with each value: a missing field is a NaN, which equals nothing.
        shown = dict(zip(reversed(numbers), reversed(states), strict=True))
        if label := _label(name, shown):
            labels[name] = label
    return labels


def _label(name: str, shown: dict[float, State]) -> Label | None:
    present = [number for number in shown if number == number]
    plain = name.removesuffix(TEXT)
    keys = _keys_to(shown[present[0]], plain) if present else None
    if keys is None:
        return None
    value = _value_at(shown[present[0]], keys)
    missing = (state for number, state in shown.items() if number != number)
    guards = tuple({guard: None for state in missing for guard in _guard(state, keys)})
    if isinstance(value, list | tuple):
        return None if guards else Label(f"len({path_of(keys)})")
    texts = [(n, _value_at(shown[n], keys)) for n in present[:MOST_TEXTS]] if plain != name else []
    texts = [(number, text) for number, text in texts if len(text) <= LONGEST_TEXT]
    return Label(path_of(keys), isinstance(value, bool), tuple(texts), guards)


def _keys_to(value: Any, name: str, dot: str = "") -> Keys | None:
    """Finds the keys behind a field's name, in which a key may itself hold dots or brackets."""
    if isinstance(value, list | tuple):
        index, _, rest = name[1:].partition("]")
        if name == ".length":
            return ()
        if name.startswith("[") and index.isdecimal() and int(index) < len(value):
            keys = _keys_to(value[int(index)], rest, ".")
            return None if keys is None else (int(index), *keys)
    elif isinstance(value, dict):
        own = name[len(dot) :]
        ends = [end for end, mark in enumerate(f"{own}.") if mark in ".[" and own[:end] in value]
        for end in ends:
            if (keys := _keys_to(value[own[:end]], own[end:], ".")) is not None:
                return own[:end], *keys
    elif not name:
        return ()
    return None


def _value_at(value: Any, keys: Keys) -> Any:
    for key in keys:
        value = value[key]
    return value


def _guard(value: Any, keys: Keys) -> Iterator[tuple[int, str]]:
    """Yields the test that would have shown that a state lacks a field, with its depth."""
    for depth, key in enumerate(keys):
        owner = path_of(keys[:depth])
        if isinstance(value, list | tuple) and isinstance(key, int) and key >= len(value):
            yield 2 * depth + 1, f"len({owner}) > {key}"
            return
        if isinstance(value, dict) and key not in value:
            yield 2 * depth + 1, f"{key!r} in {owner}"
            return
        if not isinstance(value, Mapping if isinstance(key, str) else Sequence):
            yield 2 * depth, f"{owner} is not None"
            return
        value = _value_at(value, (key,))
    if value is None:
        yield 2 * len(keys), f"{path_of(keys)} is not None"
