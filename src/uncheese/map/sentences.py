"""Rules in words, in the game's own units."""

import json
from typing import Any

from uncheese.results import Rule


def sentence(rule: Rule) -> str:
    """For instance: `x is 2.5 to 9, dist is at most 14 and weapon is bow or sling`."""
    conditions = [f"{name} is {_range(rule, name)}" for name in rule.bounds]
    for name, choices in rule.choices.items():
        conditions.append(f"{name} is {_listed([_choice(each) for each in choices], 'or')}")
    return _listed(conditions, "and") if conditions else "anywhere"


def _range(rule: Rule, name: str) -> str:
    low, high = (f"{end + 0:.12g}" for end in rule.bounds[name])
    if low == high:
        return low
    one_sided = {"below": f"at most {high}", "above": f"at least {low}"}
    return one_sided.get(rule.unbounded.get(name, ""), f"{low} to {high}")


def _choice(choice: Any) -> str:
    return choice if isinstance(choice, str) and choice else json.dumps(choice)


def _listed(parts: list[str], word: str) -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)
