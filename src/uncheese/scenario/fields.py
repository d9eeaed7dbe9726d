"""A nested state as a flat table, by the names that an expression uses."""

import json
import keyword
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from uncheese.runs import State, Values

MAX_LISTED = 24
_OUR_NAMES = frozenset({"prev", "start", "step", "last"})


def fields_of(state: State) -> Values:
    """Returns each value in a state under the name that an expression would use."""
    return {
        path: leaf for key, value in state.items() for path, leaf in _leaves(path_of([key]), value)
    }


def path_of(keys: Sequence[str | int]) -> str:
    """Returns the expression for the value that these keys lead to in a state."""
    path = "state" + "".join(f"[{key}]" if isinstance(key, int) else _lookup(key) for key in keys)
    # A field that cannot stand as a name is reached through `state`.
    return path if keys and keys[0] in _OUR_NAMES else path.removeprefix("state.")


def field_names(state: State) -> list[str]:
    """Returns the names in a state. A list is named by its first item only."""
    return list(dict.fromkeys(re.sub(r"\[\d+\]", "[0]", name) for name in fields_of(state)))


def listed(names: Iterable[str]) -> str:
    every = list(names)
    more = f" and {len(every) - MAX_LISTED} more" if len(every) > MAX_LISTED else ""
    return ", ".join(every[:MAX_LISTED]) + more


def _leaves(path: str, value: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from _leaves(path + _lookup(key), item)
    elif isinstance(value, list) and value:
        for index, item in enumerate(value):
            yield from _leaves(f"{path}[{index}]", item)
    else:
        yield path, value


def _lookup(key: str) -> str:
    return f".{key}" if _is_name(key) else f"[{json.dumps(key)}]"


def _is_name(key: str) -> bool:
    return key.isidentifier() and not keyword.iskeyword(key)
