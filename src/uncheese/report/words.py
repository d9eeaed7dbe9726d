"""Findings and budgets in plain words, the same in every kind of report."""

import json
import os
import re
import shlex
import subprocess
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from uncheese.folds import folds
from uncheese.offers import SHORTCUT, is_a_shortcut
from uncheese.patterns import ANY
from uncheese.results import Finding, Leeway, Measure, Rate, Region, Rule, WaySearch
from uncheese.runs import ERROR, Ending, Inputs, Move, Values, merged
from uncheese.scenario import Scenario
from uncheese.study.condition_text import in_words
from uncheese.study.move_text import ANY_ACTION, BOTS_TURN

PLURALS = {"crash": "crashes"}
_KINDS = {"softlock": "soft-lock", "stuck": "stuck player", "twice": "double reward"}
_RECURRENCE = {
    True: "and again when replayed",
    False: "but it did not come back in a newly started game",
    None: "and the budget ended before it was tried again",
}
# Control characters, and those that reverse the direction of what follows.
_UNPRINTABLE = re.compile("[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Escapes control characters, so that a game's text cannot drive the terminal."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.expandtabs(4))


def command(*words: object) -> str:
    """Writes an uncheese command as the reader's shell needs it."""
    parts = ["uncheese", *map(str, words)]
    return subprocess.list2cmdline(parts) if os.name == "nt" else shlex.join(parts)


def ninth(row: int, column: int) -> str:
    """Names a part of a picture, by its thirds from the top and from the left."""
    sides = ("top", "", "bottom")[row], ("left", "", "right")[column]
    return " ".join(filter(None, sides)) or "middle"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def duration(seconds: float) -> str:
    if seconds < 120:
        return f"{seconds:.0f} s" if seconds >= 10 else f"{seconds:.1f} s"
    if seconds < 600:
        return f"{seconds / 60:.2g} min"
    return f"{seconds / 60:.0f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def percent(share: float) -> str:
    """Writes a share as a percentage, never 0% or 100% unless it is."""
    digits = next((d for d in range(4) if 0 < round(share * 100, d) < 100), 0)
    return f"{share:.{digits + (0 < share < 0.095)}%}"


def value(number: Any) -> str:
    if isinstance(number, float):
        return f"{number + 0:.10g}"
    return number if isinstance(number, str) else json.dumps(number, ensure_ascii=False)


def rough(number: Any) -> Any:
    """Rounds a real number to the four digits that a reader takes in, but keeps its whole part."""
    if not isinstance(number, float):
        return number
    return float(f"{number:.4g}") if abs(number) < 1000 else round(number, 0)


def figure(number: float) -> str:
    """Writes a mean with the three digits that a few dozen runs can support."""
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number + 0:.3g}"


def values(table: Values) -> str:
    return ", ".join(f"{name}={value(each)}" for name, each in table.items())


def move(played: Move) -> str:
    name = f"legal[{played.index}]" if played.action is None else played.action
    args = f"({values(played.args)})" if played.args else ""
    held = "x" if played.index is None else "for"  # an index is looked up again when it repeats
    return name + args + (f" {held} {played.hold}" if played.hold != 1 else "")


def actions(moves: Sequence[Move]) -> str:
    """Writes moves with holds and repeats in one notation: `RIGHT x 9, (BUY, CRAFT, SELL) x 4`."""
    return ", ".join(text for text, _ in terms(moves)) or "no action at all"


def terms(moves: Sequence[Move]) -> list[tuple[str, int]]:
    """Returns each part of that notation, with the steps that it takes."""
    parts = []
    for chunk, rounds in folds(merged(moves)):
        text = actions(chunk) if chunk[1:] else move(chunk[0])
        text = text if rounds == 1 else f"{f'({text})' if chunk[1:] else text} x {rounds}"
        parts.append((text, rounds * sum(each.hold for each in chunk)))
    return parts


def policy(inputs: Inputs) -> list[str]:
    """Writes each rule as a player would say it: `LOAD when gold is 0`, `else BET_ALL`."""
    lines = []
    for rule in inputs.policy:
        when = f" when {in_words(rule.condition)}" if rule.condition else ""
        when = re.sub(r"\A when the last action was (?=[\w+]+\Z)", " after ", when)
        name = ANY_ACTION if rule.like == ANY else f"any {rule.like}" if rule.like else rule.action
        lines.append(move(replace(rule.move, action=name)) + when)
    lines += [BOTS_TURN] * inputs.has_bot
    return lines[:1] + [f"else {line}" for line in lines[1:]]


def what(subject: Finding | Region) -> str:
    """Writes a finding's inputs, or a region's rules, in one line."""
    if isinstance(subject, Region):
        return "; ".join(rules(subject)) or values(subject.parameters)
    lead_in = f"{actions(subject.actions)}, then " if subject.actions else ""
    if subject.loop:
        return f"{lead_in}again and again: {actions(subject.loop)}"
    if not subject.inputs.plays_on:
        is_at_start = subject.kind == ERROR and not subject.actions
        return "at the start, with no action" if is_at_start else actions(subject.actions)
    return f"{lead_in}each turn: {'; '.join(policy(subject.inputs))}"


def rules(region: Region) -> list[str]:
    sentences = enumerate(map(sentence, region.rules))
    return [f"{'or ' if index else ''}where {each}" for index, each in sentences]


def rate(measured: Finding | Measure | Rate) -> str:
    low, high = measured.interval
    if isinstance(measured, Measure) and measured.mean is not None:
        text = f"a mean of {measured.mean:.4g} in {measured.trials:,} runs"
        text += f" (95% interval {low:.4g} to {high:.4g}){_counted_values(measured)}"
    elif isinstance(measured, Finding) and measured.mean is not None and measured.baseline:
        text = f"a mean of {figure(measured.mean)}, against {figure(measured.baseline.estimate)} "
        text += f"for normal play, on the same {count(measured.trials, 'seed')}"
    elif not measured.trials:
        text = "not measured on other seeds"
    else:
        text = f"{measured.successes:,} of {count(measured.trials, 'run')}"
        is_known = (low, high) != (0, 1)
        text += (
            f" (95% interval {percent(low)} to {percent(high)})"
            if is_known
            else " (counted during the search, so no rate)"
        )
    if isinstance(measured, Finding) and measured.same_on_every_seed and measured.successes:
        text += "; they all played the same"
    if isinstance(measured, Finding | Region) and measured.faults:
        text += f"; {measured.faults:,} of the runs crashed or hung"
    return text


def _counted_values(region: Measure) -> str:
    text = ", counting values from {:.10g} to {:.10g}".format(*region.range) if region.range else ""
    if region.plain_mean is not None:
        text += f"; some lay beyond, and in full they make it {region.plain_mean:.4g}"
    return text


def leeway(room: Leeway, moves: Sequence[Move]) -> list[str]:
    lines = []
    if room.reaction:
        late = f"{room.reaction_seconds:g} s" if room.reaction_seconds else "one step"
        lines.append(f"for a player who reacts {late} late: {rate(room.reaction)}")
    for each in room.rooms:
        owner = (
            ""
            if each.action is None
            else f" of action {each.action + 1}, {moves[each.action].action},"
        )
        options = map(value, each.bounds or each.choices or ())
        works = f"from {' to '.join(options)}" if each.bounds else f"with {', '.join(options)}"
        if each.choices is not None and len(each.choices) < 2:
            works = f"only with {value(each.value)}"
        lines.append(
            f"{each.name}{owner} works {works}" + f", of {each.tried} tried" * bool(each.tried)
        )
    for when, measured in (("early", room.early), ("late", room.late)):
        if measured:
            lines.append(f"with one input a step {when}: {rate(measured)}")
    return lines


def details(finding: Finding) -> list[str]:
    """Describes a finding, but for its actions and its log."""
    args = {name for each in finding.actions[:1] for name in each.args}
    varied = {name: each for name, each in finding.parameters.items() if name not in args}
    lines = [f"with {values(varied)}"] if varied else []
    lines += _what_happens(finding)
    lines += [f"at {finding.signature.code}"] if finding.signature.code else []
    lines += [f"and from that, in the same step: {each}" for each in finding.followed_by]
    if finding.evidence == "rate":
        lines.append(rate(finding))
    elif finding.advantage:
        lines += [rate(finding), advantage(finding.advantage)]
    elif taken := [name for name in finding.inputs.action_names if is_a_shortcut(name)]:
        names = listed([name.removeprefix(f"{SHORTCUT} ") for name in taken])
        lines.append(f"on seed {finding.seed}, and only after what no player can do: {names}")
    elif finding.search or finding.loop or finding.kind in _KINDS:
        lines.append(f"on seed {finding.seed}")
        lines += _on_other_seeds(finding)
    else:
        lines.append(f"on seed {finding.seed}, {_RECURRENCE[finding.recurs]}")
        lines += _on_other_seeds(finding)
    if finding.skipped:
        lines.append(f"{count(finding.skipped, 'action')} in those runs skipped as not legal")
    if finding.copies:
        lines.append(f"also met by {count(finding.copies, 'other way')} of playing")
    return lines + (leeway(finding.leeway, finding.actions) if finding.leeway else [])


def _on_other_seeds(finding: Finding) -> list[str]:
    """Says how often a bug came back, with no interval, since it claims no rate."""
    if not finding.trials:
        return []
    seeds = count(finding.trials, "other seed")
    if finding.successes == finding.trials:
        return [f"it happened every time on {seeds}"]
    return [f"it happened on {finding.successes or 'none'} of {seeds}"]


def advantage(gain: Measure) -> str:
    low, high = map(figure, gain.interval)
    return f"better by {figure(gain.estimate)} (95% interval {low} to {high})"


def title(finding: Finding) -> str:
    """Names a finding's kind, with the rule that it breaks or the state that it reaches."""
    kind = _KINDS.get(finding.kind, finding.kind)
    return f"{kind} {'to ' * (kind == 'route')}{finding.name}" if finding.name else kind


def heading(finding: Finding) -> str:
    return (text := title(finding))[0].upper() + text[1:]


def _what_happens(finding: Finding) -> list[str]:
    if finding.loop:
        gains = listed([f"{name} by {by:g}" for name, by in finding.gain.items()])
        return [f"each round raises {gains}, which held for {count(finding.rounds, 'round')}"]
    if search := finding.search:
        return _way_out(finding, search)
    said = finding.fault.message if finding.fault else finding.detail
    return [said] if said else list(finding.signature.causes[:1])


def _way_out(finding: Finding, search: WaySearch) -> list[str]:
    last = f"the last {move(finding.actions[-1])}" if finding.actions else "the start"
    what = "leave" if search.steps_before is None else "reach `finish`"
    states, steps = count(search.states, "state"), count(search.steps, "step")
    how_far = f"it tried every action in each of the {states} there, clocks and noise aside"
    if not search.is_exhaustive:
        how_far = f"it did not try everything in the {states} there"
        how_far += f", and saw the last new one at step {search.last_new_at:,}"
    lines = [
        f"after {last} the game goes on, but a search of {steps} could not {what}",
        how_far,
        f"its longest run, in case a way opens with time, took {count(search.longest_run, 'step')}",
    ]
    if search.unfinished:
        lines.append(f"still changing, so a way may yet open: {listed(search.unfinished)}")
    if search.steps_before is not None:
        lines.append(f"from one move earlier, it finished in {count(search.steps_before, 'step')}")
    if finding.signature.causes:
        lines.append(f"what never changes back: {listed(list(finding.signature.causes))}")
    return lines


ENDINGS = {
    Ending.GOAL: "The goal was met.",
    Ending.FAILED: "The run met its 'unless' condition, and so failed.",
    Ending.BROKEN: "The run was stopped there, since the game was broken.",
    Ending.TERMINATED: "The game ended, and the goal was not met.",
    Ending.TRUNCATED: "The actions ran out, and the goal was not met.",
    Ending.INVALID: "The game has no such start.",
    Ending.CRASH: "The game crashed.",
    Ending.HANG: "The game hung.",
    Ending.UNREADABLE: "An expression failed on the state.",
}


_ENDINGS_WITH_NO_GOAL = {
    Ending.FAILED: "The run met its 'unless' condition.",
    Ending.GOAL: "It reached `finish`.",
    Ending.TERMINATED: "The game ended.",
    Ending.TRUNCATED: "The actions ran out.",
}


def ending(why: Ending, scenario: Scenario) -> str:
    return (ENDINGS if scenario.goal.when else ENDINGS | _ENDINGS_WITH_NO_GOAL)[why]


def sentence(rule: Rule) -> str:
    """Writes a rule, such as `x is 2.5 to 9, dist is at most 14 and weapon is bow or sling`."""
    conditions = [_loadout(name, groups) for name, groups in rule.has.items()]
    conditions += [f"{name} is {_range_of(rule, name)}" for name in rule.bounds]
    for name, choices in rule.choices.items():
        if len(choices) == 1 and isinstance(choices[0], bool):
            conditions.append(f"{name} is {'on' if choices[0] else 'off'}")
        elif name in rule.any_but:
            conditions.append(f"{name} is any but {either(rule.any_but[name])}")
        else:
            conditions.append(f"{name} is {either(choices)}")
    if rule.has or any(len(rule.any_but.get(name, own)) > 2 for name, own in rule.choices.items()):
        # or the lists would run on
        return "; and ".join(conditions)
    return listed(conditions) if conditions else "anywhere"


def either(choices: Sequence[Any]) -> str:
    return listed(list(map(choice, choices)), "or")


def _loadout(name: str, groups: list[list[Any]]) -> str:
    """Writes `moves has surf, and ember or growl`."""
    are_single = all(len(group) == 1 for group in groups)
    parts = list(map(either, groups))
    return f"{name} has {listed(parts) if are_single else ', and '.join(parts)}"


def _range_of(rule: Rule, name: str) -> str:
    low, high = (f"{end + 0:.12g}" for end in rule.bounds[name])
    if low == high:
        return low
    one_sided = {"below": f"at most {high}", "above": f"at least {low}"}
    return one_sided.get(rule.unbounded.get(name, ""), f"{low} to {high}")


def choice(chosen: Any) -> str:
    return chosen if isinstance(chosen, str) and chosen else json.dumps(chosen, ensure_ascii=False)


def listed(parts: list[str], word: str = "and") -> str:
    return f"{', '.join(parts[:-1])} {word} {parts[-1]}" if len(parts) > 1 else "".join(parts)
