"""The passes that shrink a policy: to the fewest rules, the fewest tests, the roundest numbers."""

from dataclasses import replace

from uncheese.patterns import without_words
from uncheese.scenario.conditions import (
    is_guard,
    joined,
    numbers_in,
    rounder,
    tests_in,
    with_number,
)
from uncheese.search.evaluator import Trial
from uncheese.search.plans import Plan
from uncheese.triage.settings import SETTINGS


def as_script(win: Trial, plan: Plan) -> list[Plan]:
    """Plays the moves of one of its wins, if those are few or no harder to learn."""
    has_idle_moves = win.outcome.skipped and win.reached < len(plan.moves)
    is_other = plan.plays_on or has_idle_moves
    is_easy = win.played.terms <= plan.terms or win.reached <= SETTINGS.longest_plain_loop
    return [win.played] if is_other and is_easy else []


def without_lead_in(plan: Plan) -> list[Plan]:
    return [plan.with_moves()] if plan.moves and plan.plays_on else []


def without_rule(plan: Plan) -> list[Plan]:
    """Drops one rule. If that was the last, the one before it may now hold always."""
    rules = plan.policy
    options = [plan.with_rules(rules[:at], rules[at + 1 :]) for at in range(len(rules))]
    if plan.has_bot:
        return options
    if len(rules) < 2:
        return []
    is_tied = bool(rules[-2].words)
    last = options[-1] if is_tied else _with_condition(options[-1], len(rules) - 2, None)
    return [*options[:-1], last]


def without_test(plan: Plan) -> list[Plan]:
    """Drops one test of a condition that has several, or the whole condition of the last rule."""
    options = [_with_condition(plan, len(plan.policy) - 1, None)] if plan.policy else []
    for place, rule in enumerate(plan.policy):
        tests = tests_in(rule.condition)
        needed = [test for test in tests if not is_guard(test)]
        for test in needed if len(needed) > 1 else ():
            options.append(_with_condition(plan, place, joined(t for t in tests if t != test)))
    return [option for option in options if option != plan]


def rounder_numbers(plan: Plan) -> list[Plan]:
    return [
        _with_condition(plan, place, with_number(match, number))
        for place, rule in enumerate(plan.policy)
        for match in numbers_in(rule.condition or "True")
        for number in rounder(float(match[1]))
    ]


def _with_condition(plan: Plan, place: int, condition: str | None) -> Plan:
    rules = plan.policy
    rule = replace(rules[place], condition=condition)
    if rule.words and condition is None:  # which nothing reads now
        rule = replace(rule, like=without_words(rule.name))
    return plan.with_rules(rules[:place], (rule,), rules[place + 1 :])
