"""Ways to make a policy, and to change one a little.

Nothing says beforehand which choice suits a game, so each is as likely as not, or one of a few.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from uncheese.explore.context import AT_END_ODDS, HuntContext, Trace
from uncheese.explore.variation import few, nudged
from uncheese.hunt.policies.lessons import Lessons
from uncheese.hunt.policies.log import Turns
from uncheese.hunt.policies.splits import Split, SplitWriter
from uncheese.hunt.race import FEW
from uncheese.runs import Move, PolicyRule
from uncheese.scenario.conditions import (
    is_guard,
    joined,
    numbers_in,
    roundest,
    tests_in,
    with_number,
)
from uncheese.search.plans import Plan


@dataclass(frozen=True)
class Material:
    """What policies are made from."""

    context: HuntContext
    lessons: Lessons
    turns: Turns  # in which the policy is meant to play otherwise
    writer: SplitWriter  # for those turns
    rules: list[PolicyRule]  # of other policies that do well
    scripts: Sequence[Trace]  # that came nearest
    setback: int | None = None  # the turn after the last run lost most ground

    @property
    def rng(self) -> Random:
        return self.context.rng

    def often(self) -> bool:
        return bool(self.rng.getrandbits(1))

    def at_times(self) -> bool:
        return not self.rng.randrange(FEW)

    def some_move(self, condition: str | None = None) -> Move:
        """Draws a move: one that has paid, one that a good script played, or any."""
        rng, space = self.rng, self.context.action_space
        if condition and self.often():
            return self.lessons.some_move_where(condition)
        if space.names and self.at_times():
            return space.move(rng.choice(space.names), rng, AT_END_ODDS)
        if self.scripts and self.often():
            move = self.lessons.telling_move(rng.choice(self.scripts))
            return move if move.action in space.styles else Move(move.action)
        return self.lessons.some_move()

    def some_split(self, column: int | None = None) -> Split:
        """Draws a test of any kind, on this field or on one that seems to matter."""
        rng, writer = self.rng, self.writer
        if column not in writer.columns:
            if not writer.columns or self.at_times():
                return writer.on_last(rng.choice(self.turns.moves).action or "")
            column = self.lessons.some_column(writer.columns)
        assert column is not None
        if column in writer.numeric and self.often():
            if self.at_times():
                return writer.on_change(column)
            other = self.lessons.partner_of(column, writer.numeric)
            return writer.on_level(column) if other is None else writer.on_pair(column, other)
        return writer.on_level(column)

    def suspect(self, among: list[int]) -> int:
        """Draws a field, and mostly one that was at an unusual value when the last run ended."""
        drawn = [self.lessons.some_column(among) for _ in range(FEW)]
        values = np.nan_to_num(self.turns.states.now[:, drawn])
        gaps = np.abs(values[-1] - values.mean(axis=0)) / (values.std(axis=0) + 1e-30)
        return drawn[int(gaps.argmax())]

    def some_condition(self) -> str:
        test = self.some_split()
        return self.rng.choice((test.low, test.high))

    def some_rules(self) -> tuple[PolicyRule, Move]:
        """Draws a rule, and a move for where it does not hold."""
        kind = self.rng.choice(("advice", "control", "any"))
        if kind == "advice" and (advice := self.lessons.some_advice()):
            return PolicyRule.of(advice.condition, advice.move), advice.otherwise
        if kind != "any" and (control := self.lessons.some_control()):
            test = self.some_split(control.column)
            low, high = self.rng.sample((control.up, control.down), 2)  # to hold it, or to swing it
            if self.often():
                return PolicyRule.of(test.low, low), high
            return PolicyRule.of(test.high, high), low
        split = self.some_split()
        condition, rest = self.rng.sample((split.low, split.high), 2)
        return PolicyRule.of(condition, self.some_move(condition)), self.some_move(rest)

    def some_start(self, lead_in_odds: float) -> Plan:
        """Draws the values and the lead-in: none, or the beginning of a script that came near."""
        rng, space = self.rng, self.context.action_space
        if not self.scripts or self.at_times():
            return Plan(space.random_values(rng), ())
        script = rng.choice(self.scripts).played
        is_led = rng.random() < lead_in_odds
        return script.with_moves(
            script.moves[: int(len(script.moves) * rng.random() ** 2) * is_led]
        )


Mutator = Callable[[Material, Plan], Plan]


def new_policy(material: Material, lateness: float) -> Plan:
    """Returns a rule, and a move for all other turns.

    The later in a search it is, from 0 to 1, the likelier are more rules and a lead-in.
    """
    rule, otherwise = material.some_rules()
    if material.at_times():
        otherwise = material.some_move()
    plan = material.some_start(lateness / FEW).with_rules((rule, PolicyRule.of(None, otherwise)))
    plan = _enabled(material, plan, 0)
    for _ in range(min(few(material.context) - 1, 2) * (material.rng.random() < lateness)):
        plan = add_rule(material, plan)
    return plan


def add_rule(material: Material, plan: Plan) -> Plan:
    return _inserted(material, plan, material.some_rules()[0])


def add_two_rules(material: Material, plan: Plan) -> Plan:
    """Adds two at once, since each may be of no use without the other."""
    return add_rule(material, material.rng.choice((add_rule, rescue))(material, plan))


def rescue(material: Material, plan: Plan) -> Plan:
    """Adds a rule for the last turns of a run, where it died or got stuck."""
    turns, writer = material.turns, material.writer
    turn = max(len(turns) - few(material.context) * few(material.context), 0)
    for _ in range(FEW**2):
        rule = material.some_rules()[0]
        if writer.columns and material.often():
            column = material.suspect(writer.columns)
            test = writer.on_level(column, float(turns.states.now[turn, column]))
            condition = turns.side_at(turn, test)
            move = material.some_move(condition) if material.often() else rule.move
            rule = PolicyRule.of(condition, move)
        holds = turns.states.holds(rule.condition)
        if holds[turn] and not holds.all() and rule.move != turns.moves[turn]:
            return _enabled(material, plan.with_rules((rule,), plan.policy), 0)
    return plan


def recover(material: Material, plan: Plan) -> Plan:
    """Adds a rule for when a run has just lost ground, on a field that showed it."""
    rng, states, turn = material.rng, material.turns.states, material.setback
    if turn is None:
        return rescue(material, plan)
    changed = [c for c in material.writer.columns if states.now[turn, c] != states.before[turn, c]]
    if not changed:
        return plan
    split = rng.choice(list(material.writer.all_on(material.lessons.some_column(changed))))
    condition = material.turns.side_at(turn, split)
    rule = PolicyRule.of(condition, material.lessons.some_move_where(condition))
    return _enabled(material, plan.with_rules((rule,), plan.policy), 0)


def borrow_rule(material: Material, plan: Plan) -> Plan:
    return _inserted(material, plan, material.rng.choice(material.rules or plan.policy))


def add_fallback(material: Material, plan: Plan) -> Plan:
    """Adds a move to play whenever it is legal, or one for when the last is not."""
    rule = PolicyRule.of(None, material.some_move())
    return (
        _inserted(material, plan, rule)
        if material.often()
        else plan.with_rules(plan.policy, (rule,))
    )


def drop_rule(material: Material, plan: Plan) -> Plan:
    place = _place(material, plan)
    return plan.with_rules(plan.policy[:place], plan.policy[place + 1 :])


def move_rule(material: Material, plan: Plan) -> Plan:
    place = _place(material, plan)
    rest = plan.with_rules(plan.policy[:place], plan.policy[place + 1 :])
    return _inserted(material, rest, plan.policy[place])


def change_move(material: Material, plan: Plan) -> Plan:
    place = material.rng.randrange(len(plan.policy))
    condition = None if plan.policy[place].words else plan.policy[place].condition
    return _with_rule(plan, place, PolicyRule.of(condition, material.some_move(condition)))


def change_test(material: Material, plan: Plan) -> Plan:
    """Gives a rule another test on the same field, the way round that agrees most with the old."""
    place, states = _place(material, plan), material.turns.states
    if plan.policy[place].words:
        return plan
    old = plan.policy[place].condition or ""
    read = [c for c in material.writer.columns if material.writer.name_of(c) in old]
    test = material.some_split(material.rng.choice(read) if read else None)
    new = max(
        (test.low, test.high),
        key=lambda each: np.sum(states.holds(each) == states.holds(old or None)),
    )
    return _with_rule(plan, place, replace(plan.policy[place], condition=new))


def add_term(material: Material, plan: Plan) -> Plan:
    """Adds a second field to the one that a rule compares with zero, as a speed to a position."""
    place, writer = _place(material, plan), material.writer
    condition = plan.policy[place].condition or ""
    field, _, rest = condition.partition(" ")
    others = [c for c in writer.numeric if writer.is_signed(c) and writer.name_of(c) != field]
    if rest not in ("< 0", "> 0") or not others:
        return plan
    other = writer.name_of(material.suspect(others))
    condition = f"{field} {material.rng.choice('++-')} {other} {rest}"
    return _with_rule(plan, place, replace(plan.policy[place], condition=condition))


def add_test(material: Material, plan: Plan) -> Plan:
    place = _place(material, plan)
    tests = tests_in(plan.policy[place].condition)
    if sum(not is_guard(test) for test in tests) >= 2:  # more are too hard to learn
        return plan
    condition = joined([*tests, *tests_in(material.some_condition())])
    return _with_rule(plan, place, replace(plan.policy[place], condition=condition))


def nudge_number(material: Material, plan: Plan) -> Plan:
    """Moves a number in a condition, by ever more until that makes a difference."""
    rng, states = material.rng, material.turns.states
    numbers = [
        (place, match)
        for place, rule in enumerate(plan.policy)
        for match in numbers_in(rule.condition or "True")
    ]
    if not numbers:
        return plan
    place, match = rng.choice(numbers)
    rule, old = plan.policy[place], float(match[1])
    change = rng.choice((-1, 1)) * (abs(old) or 1) / 2 ** (FEW * rng.random())
    if is_whole := match[1].lstrip("-").isdecimal() and abs(change) < 2 and not material.at_times():
        change = math.copysign(1, change)
    for size in (1, 2, FEW):
        ends = sorted((old + size * change / 2, old + 3 * size * change / 2))
        condition = with_number(match, old + size * change if is_whole else roundest(*ends))
        if rule.words or (states.holds(condition) != states.holds(rule.condition)).any():
            break
    return _with_rule(plan, place, replace(rule, condition=condition))


def change_lead_in(material: Material, plan: Plan) -> Plan:
    if material.at_times():
        return material.some_start(1 / 2).with_rules(plan.policy)
    place = material.rng.randint(0, len(plan.moves))
    if plan.moves and material.often():
        return plan.with_moves(plan.moves[:place], plan.moves[place + few(material.context) ** 2 :])
    return plan.with_moves(plan.moves[:place], (material.some_move(),), plan.moves[place:])


def nudge_values(material: Material, plan: Plan) -> Plan:
    return nudged(material.context, plan, len(plan.moves))


# Those that add or tune a rule come twice, since only they can make a policy much better.
MUTATORS: tuple[Mutator, ...] = (
    *(add_rule, add_rule, rescue, recover, change_test, nudge_number, nudge_values) * 2,
    add_two_rules, borrow_rule, add_fallback, drop_rule, move_rule, change_move, add_term, add_test,
    change_lead_in,
)  # fmt: skip


def _place(material: Material, plan: Plan) -> int:
    """Picks a rule, but not the last if there are others."""
    return material.rng.randrange(max(len(plan.policy) - 1, 1))


def _inserted(material: Material, plan: Plan, rule: PolicyRule) -> Plan:
    place = material.rng.randrange(len(plan.policy) or 1)
    plan = plan.with_rules(plan.policy[:place], (rule,), plan.policy[place:])
    return _enabled(material, plan, place)


def _enabled(material: Material, plan: Plan, place: int) -> Plan:
    """Mostly adds the move that a rule's move needs, on every other turn or once at the start."""
    move = material.lessons.some_enabler(plan.policy[place].move)
    if move is None or any(rule.action == move.action for rule in plan.policy):
        return plan
    if material.often():
        rule = PolicyRule.of(material.writer.on_last(move.action or "").low, move)
        return plan.with_rules(plan.policy[: place + 1], (rule,), plan.policy[place + 1 :])
    return plan.with_moves(plan.moves, (move,)) if material.often() else plan


def _with_rule(plan: Plan, place: int, rule: PolicyRule) -> Plan:
    return plan.with_rules(plan.policy[:place], (rule,), plan.policy[place + 1 :])
