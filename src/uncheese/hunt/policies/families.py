"""Learns over the words of actions' names, so that one turn teaches about a whole family."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, lru_cache
from itertools import combinations, product

import numpy as np

from uncheese.explore.context import HuntContext
from uncheese.explore.fields import Mask
from uncheese.hunt.policies.log import Turns, coarse
from uncheese.offers import closes
from uncheese.patterns import ANY, fitting, has_wildcards
from uncheese.runs import Label, PolicyRule
from uncheese.scenario.conditions import as_text, joined
from uncheese.scenario.fields import lookup
from uncheese.stats.arrays import Singles

ANY_RULE = PolicyRule(like=ANY)
MOST_NAMES, MOST_PATTERNS, MOST_WORDS = 300, 200, 8  # that are studied, to keep a study quick
MANY_ACTIONS = 24  # which a search cannot afford to try one by one
LEAST_EDGE, MOST_EDGE = 2, 6  # in standard errors: what chance gives, and more that adds nothing
CUTS = np.linspace(0, 1, 11)  # the quantiles of a number at which it is tested

_WORD = re.compile(r'("[^"]*"|[^\W_]+)')
_NEIGHBOURS = re.compile(r"\*(?:[ _]\*)+")


class Families:
    """Rules that play an action or a family whenever they can, with how each has paid."""

    def __init__(
        self, context: HuntContext, turns: Turns, labels: Mapping[int, Label], payoffs: Singles
    ) -> None:
        self._context, self._turns = context, turns
        self._payoffs = (payoffs - payoffs.mean(axis=0)) / (payoffs.std(axis=0) + 1e-9)
        self._labels = {label.expression: (column, label) for column, label in labels.items()}
        self._names = tuple(filter(self._may_play, turns.actions))[:MOST_NAMES]
        places = {name: place for place, name in enumerate(turns.actions)}
        self._played = np.array([places.get(move.action or "", -1) for move in turns.moves])
        self._places = places

    @property
    def fallback(self) -> PolicyRule | None:
        """The rule that is most like random play, or else the action that is most often legal."""
        if self._is_playable(ANY):
            return ANY_RULE
        usual = max(self._names, key=lambda name: self._turns.allows(name).sum(), default=None)
        return None if usual is None else self._rule_for(usual)

    @property
    def are_needed(self) -> bool:
        """Whether rules over single actions are likely to be too many."""
        has_many = len(self._names) > MANY_ACTIONS and bool(self._patterns)
        return has_many or any(rule.words for rule in self._tied)

    @cached_property
    def rules(self) -> list[PolicyRule]:
        """The rules in the order in which to try them.

        One comes early if it has paid, and if it takes in much of its verb. Verbs take turns.
        """
        some = (r for r in self._patterns if len(r.fitting(self._names)) < len(self._names))
        plain = [*map(self._rule_for, self._names), *(_like(rule, rule.name) for rule in some)]
        edges = {rule: self._edge(rule, ANY_RULE) for rule in plain} | self._tied
        sizes, weights = Counter(map(_verb_of, self._names)), dict[PolicyRule, float]()
        verbs = {rule: frozenset(map(_verb_of, rule.fitting(self._names))) for rule in edges}
        for rule, edge in edges.items():
            share = len(rule.fitting(self._names)) / sum(sizes[verb] for verb in verbs[rule])
            weights[rule] = share / len(verbs[rule]) * (1 + min(max(edge, 0), MOST_EDGE))
        earlier = Counter[frozenset[str]]()
        for rule in sorted(weights, key=weights.__getitem__, reverse=True):
            earlier[verbs[rule]] += 1
            weights[rule] /= earlier[verbs[rule]]
        return sorted(weights, key=weights.__getitem__, reverse=True)

    @cached_property
    def _patterns(self) -> list[PolicyRule]:
        likes = filter(self._is_playable, patterns_among(self._names))
        firsts = {like: self._rule_for(next(iter(fitting(like, self._names)))) for like in likes}
        return [replace(rule, action=None, like=like) for like, rule in firsts.items()]

    @cached_property
    def _tied(self) -> dict[PolicyRule, float]:
        """For each family, the test on a word that best says which of its actions pay.

        A family within another has one only if that says more, though it rests on fewer turns.
        """
        edges: dict[PolicyRule, float] = {}
        for family in self._patterns:
            own = {rule: self._edge(rule, family) for rule in self._ties_of(family)}
            names = family.fitting(self._names).keys()
            wider = (
                edge for rule, edge in edges.items() if names <= rule.fitting(self._names).keys()
            )
            # The best of many tests is flattered, so it must show more than one test would.
            if own and own[best := max(own, key=own.__getitem__)] > max([LEAST_EDGE + 1, *wider]):
                edges[best] = own[best]
        return edges

    def _ties_of(self, family: PolicyRule) -> Iterator[PolicyRule]:
        parts, size = family.name.split(ANY), len(family.fitting(self._names))
        for at, word in product(range(1, len(parts)), ("{x}", '"{x}"*')):
            rule = _like(family, f"{ANY.join(parts[:at])}{word}{ANY.join(parts[at:])}")
            fits = rule.fitting(self._names).values()
            words = tuple(dict.fromkeys(each["x"] for each in fits))
            for condition in self._conditions_on(words) if words[1:] and len(fits) == size else ():
                yield replace(rule, condition=condition)

    def _conditions_on(self, words: tuple[str, ...]) -> Iterator[str | None]:
        """Yields tests on the texts that may be one of some words, and tables with such keys."""
        tables: dict[tuple[str, str], list[tuple[int, Label]]] = {}
        for path, (column, label) in self._labels.items():
            guards = [text for _, text in label.guards]
            if len({text for _, text in label.texts}.intersection(words)) > 1:
                yield from (joined([*guards, f"{path} {sign} x"]) for sign in ("==", "!="))
            for word in words if not label.texts else ():
                table, key, rest = f"state.{path}".rpartition(lookup(word))
                if key and rest[:1] in ("", ".", "["):
                    tables.setdefault((table.removeprefix("state."), rest), []).append(
                        (column, label)
                    )
        for (table, rest), items in tables.items():
            is_whole = len(items) == len(words) and not any(label.guards for _, label in items)
            is_sure = is_whole and not self._context.action_space.takes_offers
            outer = [text for _, text in items[0][1].guards if table not in text]
            guards = [] if is_sure else [*outer, f"x in {table}"]
            for test in self._tests_on(f"{table}[x]{rest}", items) if items[1:] else ():
                yield joined([*guards, test])

    def _tests_on(self, field: str, items: list[tuple[int, Label]]) -> Iterator[str]:
        if items[0][1].is_flag:
            yield from (field, f"not {field}")
            return
        values = self._turns.states.now[:, [column for column, _ in items]]
        values = values[values > np.fmin.reduce(values, axis=None)]
        cuts = np.quantile(values, CUTS, method="lower").tolist() if values.size else []
        for cut in dict.fromkeys(float(f"{cut:.2g}") for cut in cuts):
            yield from (f"{field} {sign} {as_text(cut)}" for sign in (">=", "<"))

    def _edge(self, rule: PolicyRule, rivals: PolicyRule) -> float:
        """Says how much better a rule's moves did than its rivals', in standard errors."""
        turns, is_own = self._turns, np.zeros(len(self._turns), bool)
        could: Mask = is_own.copy()
        for name, is_open in turns.openings(rule).items():
            could |= is_open
            is_own |= is_open & (self._played == self._places[name])
        is_other = np.isin(self._played, [self._places[n] for n in rivals.fitting(turns.actions)])
        own, others = self._payoffs[is_own], self._payoffs[could & is_other & ~is_own]
        if not len(own) or not len(others):
            return 0.0
        gaps = own.mean(axis=0) - others.mean(axis=0)
        return float(gaps.max() / np.sqrt(1 / len(own) + 1 / len(others)))

    def _rule_for(self, name: str) -> PolicyRule:
        context = self._context
        return PolicyRule.of(None, coarse(context, context.action_space.move(name, context.rng)))

    def _may_play(self, name: str) -> bool:
        space = self._context.action_space
        if space.takes_offers:
            return name not in space.closers and not closes(name)
        return name in space.names or not space.names

    def _is_playable(self, like: str) -> bool:
        """Whether all that fits a pattern may be played, and with the same arguments."""
        space = self._context.action_space
        names, styles = list(fitting(like, self._turns.actions)), space.styles
        names = list(filter(self._may_play, names)) if space.takes_offers else names
        arguments = {repr(styles[name].args) if name in styles else "{}" for name in names}
        is_plain = like != ANY or not styles
        return is_plain and len(arguments) == 1 and all(map(self._may_play, names))


def _like(rule: PolicyRule, pattern: str) -> PolicyRule:
    """Returns a rule with another pattern, in which open words side by side are one."""
    return replace(rule, like=_NEIGHBOURS.sub(ANY, pattern))


@lru_cache(maxsize=16)
def patterns_among(names: tuple[str, ...]) -> list[str]:
    """Returns a pattern for each family of two names or more, the largest families first.

    Of the patterns that fit the same names, it takes the one that spells out the most.
    """
    counts = Counter(
        like for name in names if not has_wildcards(name) for like in _patterns_of(name)
    )
    shared = [like for like, count in counts.most_common(10 * MOST_PATTERNS) if count > 1]
    families: dict[tuple[str, ...], str] = {}
    for like in sorted(shared, key=lambda like: -len(like)):
        families.setdefault(tuple(fitting(like, names)), like)
    return [families[each] for each in sorted(families, key=len, reverse=True)[:MOST_PATTERNS]]


def _patterns_of(name: str) -> dict[str, None]:
    """Returns the patterns in which up to three stretches of a name's words are left open."""
    parts = _WORD.split(name, MOST_WORDS)
    words = range(1, len(parts), 2)
    spans = [(first, last + 1) for first in words for last in words if first <= last]
    chosen = [each for count in (1, 2) for each in combinations(spans, count)]
    chosen += combinations([(word, word + 1) for word in words], 3)
    patterns: dict[str, None] = {}
    for each in chosen:
        ends = [0, *(end for span in each for end in span), len(parts)]
        if ends == sorted(ends):
            kept = ["".join(parts[a:b]) for a, b in zip(ends[::2], ends[1::2], strict=True)]
            patterns[ANY.join(kept)] = None
    return {like: None for like in patterns if any(map(str.isalpha, like))}


def _verb_of(name: str) -> str:
    return "".join(_WORD.findall(name)[:1])
