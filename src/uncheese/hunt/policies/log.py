"""The turns that a hunt has seen, to screen policies on and to learn rules from."""

import ast
import math
import random
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from itertools import chain

import numpy as np

from uncheese.cells import text_number
from uncheese.explore.context import HuntContext, Trace
from uncheese.explore.experience import Experience
from uncheese.explore.fields import ABSENT, Indexes, Mask, Rows
from uncheese.explore.legs import Leg
from uncheese.explore.states import States
from uncheese.hunt.policies.splits import Split
from uncheese.runs import Label, Move, Policy, PolicyRule
from uncheese.scenario import Range
from uncheese.scenario.conditions import parsed, with_words
from uncheese.search.plans import Plan

NO_MOVE = -1
SAMPLED_TURNS = 4000  # which take a tenth of a second to learn from
MOST_TEXTS = 24  # of one field, beyond which it is a message and no mode


@dataclass
class Turns:
    """States in which a move was chosen, with what was legal, played and seen next."""

    states: States
    after: Rows
    moves: list[Move]
    legal: list[tuple[str, ...]]
    _legal_masks: dict[str, Mask] = field(default_factory=dict)
    _rule_masks: dict[PolicyRule, Mask] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.moves)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        """All that was ever legal."""
        return tuple(dict.fromkeys(chain.from_iterable(self._legal_sets[0])))

    @cached_property
    def _legal_sets(self) -> tuple[list[tuple[str, ...]], Indexes]:
        """The distinct lists of legal actions, which are few, and the place of each turn's."""
        places = {names: place for place, names in enumerate(dict.fromkeys(self.legal))}
        return list(places), np.array([places[names] for names in self.legal], np.intp)

    @cached_property
    def _played(self) -> Indexes:
        numbers = {move: _number_of(move) for move in set(self.moves)}
        return np.array([numbers[move] for move in self.moves], np.intp)

    def allows(self, action: str) -> Mask:
        if action not in self._legal_masks:
            lists, places = self._legal_sets
            self._legal_masks[action] = np.array([action in each for each in lists], bool)[places]
        return self._legal_masks[action]

    def openings(self, rule: PolicyRule) -> dict[str, Mask]:
        """Returns for each action that fits a rule the turns in which the rule may play it."""
        fitting = rule.fitting(self.actions).items()
        conditions = {name: with_words(rule.condition, *words.items()) for name, words in fitting}
        holds = {each: self.states.holds(each) for each in set(conditions.values())}
        return {name: self.allows(name) & holds[each] for name, each in conditions.items()}

    def firing(self, policy: Policy) -> Indexes:
        """Returns for each turn the place of the rule that fires, or one past the last."""
        places = np.full(len(self), len(policy), np.intp)
        for place, rule in reversed(list(enumerate(policy))):
            if rule not in self._rule_masks:
                masks = [np.zeros(len(self), bool), *self.openings(rule).values()]
                self._rule_masks[rule] = np.logical_or.reduce(masks)
            places[self._rule_masks[rule]] = place
        return places

    def choices(self, plan: Plan) -> Indexes:
        """Returns for each turn a number for the move that a plan would play.

        A bot is taken to play what was played.
        """
        numbers = [_number_of(rule if rule.like else rule.move) for rule in plan.policy]
        choices = np.array([*numbers, NO_MOVE], np.intp)[self.firing(plan.policy)]
        return np.where(choices == NO_MOVE, self._played, choices) if plan.has_bot else choices

    def side_at(self, turn: int, split: Split) -> str:
        """Returns the side of a split that holds in one turn."""
        return split.low if self.states.holds(split.low)[turn] else split.high

    def behaviour(self, plan: Plan) -> int:
        """Returns a hash that two plans share if they would play alike in these turns."""
        return zlib.crc32(self.choices(plan).tobytes(), plan.with_rules().digest)


@lru_cache(maxsize=4096)
def _number_of(choice: Move | PolicyRule) -> float:
    return text_number(ascii(choice))


class TurnLog:
    """Reads the experience as turns, and knows how expressions read their fields."""

    def __init__(self, context: HuntContext, experience: Experience) -> None:
        self._context, self._experience = context, experience
        self.labels: dict[int, Label] = {}  # by column
        self._columns: dict[str, int] = {}
        self._named: dict[str, Label] = {}

    def see(self, leg: Leg) -> None:
        for name, label in leg.trace.outcome.labels.items():
            if self._named.get(name) != label:
                self._named[name] = label
                self._learn_label(name, label)

    def sample(self, rng: random.Random) -> list[Trace]:
        """Draws runs of scripts and of policies in turn, up to a number of turns."""
        traces = [each for each in self._experience.traces if each.reached]
        kinds = [[t for t in traces if bool(t.policy_plan) == kind] for kind in (False, True)]
        for runs in kinds:
            rng.shuffle(runs)
        sample, turns = [], [0, 0]
        while any(kinds) and sum(turns) < SAMPLED_TURNS:
            kind = min((0, 1), key=lambda each: turns[each] if kinds[each] else math.inf)
            sample.append(kinds[kind].pop())
            turns[kind] += sample[-1].reached
        return sample

    def turns(self, traces: Sequence[Trace], skipped: int = 0) -> Turns:
        """Returns the turns of some runs, less the first few of each."""
        parts: list[list[Rows]] = [[], [], [], [], [], []]
        moves: list[Move] = []
        legal: list[tuple[str, ...]] = []
        listed = self._context.config.info.actions or ()
        for trace in traces:
            table, played = self._context.fields.widened(trace.table), trace.outcome.played
            count, opening = trace.reached, len(played) - trace.reached
            steps = np.cumsum([0, *(move.hold for move in played)], dtype=np.float64)
            names = ["", *(move.action or "" for move in played)]
            lasts = np.array(list(map(text_number, names)), float)
            own = (table[:-1], table[np.maximum(np.arange(count) - 1, 0)], table[[0] * count])
            for part, rows in zip(
                parts, (*own, steps[opening:-1], lasts[opening:-1], table[1:]), strict=True
            ):
                part.append(rows[skipped:])
            moves += trace.played.moves[skipped:]
            legal += trace.outcome.legal[opening:-1][skipped:] or [listed] * max(count - skipped, 0)
        now, before, start, step, last, after = map(np.concatenate, parts)
        optional = [column for column, label in self.labels.items() if label.guards]
        for table in (now, before, after) if optional else ():
            table[:, optional] = np.where(table[:, optional] == ABSENT, np.nan, table[:, optional])
        return Turns(States(self._columns, now, before, start, step, last), after, moves, legal)

    def _learn_label(self, name: str, label: Label) -> None:
        names = self._context.fields.names
        if name in names:
            column = names.index(name)
            old = self.labels.get(column, label)
            texts = tuple(dict.fromkeys(old.texts + label.texts))[:MOST_TEXTS]
            guards = tuple(sorted({*old.guards, *label.guards}))
            self.labels[column] = label._replace(texts=texts, guards=guards)
            self._columns[ast.unparse(parsed(label.expression))] = column


def coarse(context: HuntContext, move: Move) -> Move:
    """Returns a move with its hold and each argument at an end or the middle of its range."""
    space = context.action_space
    if move.action not in space.styles:
        return Move(move.action)
    plan = Plan(dict.fromkeys(space.space, 0), (move,))
    for variable in space.variables(plan):
        if variable.position is not None and isinstance(span := variable.parameter, Range):
            share = round(2 * (variable.value - span.min) / (span.max - span.min)) / 2
            plan = space.with_value(
                plan, variable, span.nearest(span.min + share * (span.max - span.min))
            )
    return plan.moves[0]
