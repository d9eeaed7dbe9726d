"""A map's answer in words: its question, its regions, its tables, and what each parameter does."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from uncheese.map.boxes import draw_inside, from_rule
from uncheese.map.space import Space
from uncheese.map.sums import terms_of
from uncheese.report import words
from uncheese.results import Interval, Measure, Pair, Ranked, Region, Rule
from uncheese.scenario import Scenario
from uncheese.stats.arrays import Floats
from uncheese.study.study import Study

MOST_EFFECTS = 6
MOST_LISTED = 12
FAINT = 0.05  # how often redrawing a parameter leaves the regions, under which it hardly matters
MOST_OF = 0.9  # of the regions
MUCH_MORE = 1.3  # than the proved share; less may be the estimate's own error
LEAST_COURSE = 0.3  # of a band's width


def figure(number: float, scenario: Scenario) -> str:
    """Writes a rate, or a metric's mean."""
    return f"{number:.4g}" if scenario.map.metric else words.percent(number)


def band(scenario: Scenario) -> str:
    return " to ".join(figure(end, scenario) for end in scenario.map.thresholds)


def question(scenario: Scenario) -> str:
    settings, goal = scenario.map, f"`{scenario.goal.when}`"
    if not scenario.space:
        return (
            f"What is the mean of `{settings.metric}`?"
            if settings.metric
            else f"How often is {goal} met?"
        )
    if settings.metric:
        side: str = "from" if settings.band else settings.direction
        return f"Where is the mean of `{settings.metric}` {side} {band(scenario)}?"
    side = {"above": "more than ", "below": "less than "}[settings.direction] * (not settings.band)
    return f"Where is {goal} met in {side}{band(scenario)} of runs?"


def found(study: Study) -> list[str]:
    """Lists what a map has found, for its headline."""
    results, parts = study.results, []
    if results.recommended:
        parts.append(words.count(len(results.recommended), "setting"))
    if results.regions:
        regions = words.count(len(results.regions), noun(study.scenario))
        share = f"{words.percent(results.share)} of the space"
        if study.scenario.map.band and (estimate := results.estimated_share or 0) > results.share:
            share += f", of an estimated {words.percent(estimate)}"
        parts.append(f"{regions} ({share})")
    return [f"{words.listed(parts)} in the band"] if parts and study.scenario.map.band else parts


def lede(study: Study) -> list[str]:
    """Gives a map's largest region and its first recommended setting, if it has them."""
    largest = "The largest: " * bool(study.regions[1:])
    regions = [
        f"{largest}{first_sentence(each)} In all of it: {words.rate(each)}."
        for each in study.regions[:1]
    ]
    settings = study.results.recommended[:1]
    return regions + [f"With {words.values(s.parameters)}: {words.rate(s)}." for s in settings]


def estimate(study: Study) -> list[str]:
    """Says how much of the space the model would claim, beside what is proved."""
    results, share = study.results, study.results.estimated_share or 0
    looks = f"About {words.percent(share)} of the space looks"
    if study.scenario.map.band and share and found(study):
        return [f"{looks} in the band, and proved rules hold {words.percent(results.share)}."]
    is_much_more = results.regions and share > MUCH_MORE * results.share
    return [f"{looks} too easy. The rest needs longer rules."] if is_much_more else []


def noun(scenario: Scenario) -> str:
    return "region" if scenario.map.band else "sweet spot"


def plain_rate(study: Study) -> str:
    """Answers a map with nothing to vary."""
    overall, scenario = study.results.overall, study.scenario
    if overall is None:
        return "No run gave a result"
    low, high = (_precise(end, scenario) for end in overall.interval)
    what = "The mean is" if scenario.map.metric else "The rate is"
    return f"{what} {_precise(overall.estimate, scenario)} (95% interval {low} to {high})"


def overall(study: Study) -> list[str]:
    """Gives the overall rate, or for a plain rate, says what it shows."""
    measure, scenario = study.results.overall, study.scenario
    settings = scenario.map
    if measure is None:
        return []
    if scenario.space:
        return [f"Over all setups, picked at random: {words.rate(measure)}."]
    ends = marks_of_a_plain_rate(scenario)
    (low, high), named = measure.interval, " to ".join(figure(end, scenario) for end in ends)
    verdict = f"That cannot be told from {named} yet."
    if low > ends[-1] or high < ends[0]:
        verdict = f"That is {'above' if low > ends[-1] else 'below'} {named}."
    elif ends[0] < low and high < ends[-1]:
        verdict = f"That is within {named}."
    elif settings.band:
        verdict = f"It is not yet clear whether that is within {named}."
    return [f"Measured: {words.rate(measure)}. {verdict}"]


def marks_of_a_plain_rate(scenario: Scenario) -> tuple[float, ...]:
    """Returns what a plain rate is set against: its threshold, or with none, an even chance."""
    return scenario.map.thresholds if "threshold" in scenario.map.model_fields_set else (0.5,)


def first_sentence(region: Region) -> str:
    """Writes a region's plainest rule, its worst doubt, and how much of the region it holds."""
    rule = region.summary or region.rules[0]
    text = words.sentence(rule)
    text = f"Where {text}" if text != "anywhere" else "Anywhere"
    if rule.doubts:
        text += f", but less surely where {words.sentence(rule.doubts[0])}"
    sentences = [f"{text}.", *trade_offs(rule)]
    if region.summary_covers is not None:
        sentences.append(f"This rule describes {words.percent(region.summary_covers)} of the spot.")
    return " ".join(sentences)


def trade_offs(rule: Rule) -> list[str]:
    """Says, for each sum in a rule, what makes up for a step of its first parameter."""
    lines = []
    for text, (low, high) in rule.bounds.items():
        if " " in text and len(terms := terms_of(text)) > 1:  # a name may hold a hyphen
            strips = rule.bounds.keys() - rule.unbounded.keys()
            if text in rule.unbounded and strips.intersection(dict(terms)):
                continue  # the sum only cuts off a corner
            (first, unit), *others = terms
            step = 10.0 ** math.floor(math.log10((high - low) / abs(unit) / 2 or 1))
            changes = [(name, float(f"{-step * unit / weight:.2g}")) for name, weight in others]
            parts = [f"{abs(by):g} {'more' if by > 0 else 'less'} {name}" for name, by in changes]
            either = words.listed(parts, "or")
            lines.append(f"The trade-off: for each {step:g} more {first}, {either}.")
    return lines


def whole_rate(region: Region) -> str:
    """Writes a region's rate so that it is not taken for that of its first sentence."""
    return f"{'In all of it: ' * bool(further_rules(region))}{words.rate(region)}"


def further_rules(region: Region) -> list[tuple[int, str]]:
    """Writes the rules that its first sentence is not, each with its place among the rules."""
    first = region.summary or region.rules[0]
    rest = [(place, rule) for place, rule in enumerate(region.rules) if rule != first]
    lines = [(place, f"or where {words.sentence(rule)}") for place, rule in rest]
    if first not in region.rules:
        lines[0] = 0, f"In full: where {words.sentence(region.rules[0])}"
    return lines


class Row(NamedTuple):
    """One line of a table."""

    label: str
    figure: str
    interval: str
    runs: str
    note: str = ""

    @classmethod
    def of(cls, label: str, measure: Measure, scenario: Scenario, note: str = "") -> "Row":
        if not measure.trials:
            return cls(label, "", "", "0", "not played yet")
        ends = " to ".join(figure(end, scenario) for end in measure.interval)
        return cls(label, figure(measure.estimate, scenario), ends, f"{measure.trials:,}", note)


def choice_row(ranked: Ranked, scenario: Scenario) -> Row:
    note = "never worth taking" * ranked.never_worth_taking
    return Row.of(words.choice(ranked.choice), ranked, scenario, note)


def pair_row(pair: Pair, scenario: Scenario) -> Row:
    is_one_loadout = pair.picks[0][0] == pair.picks[1][0]
    parts = (
        f"{'' if is_one_loadout else f'{name} '}{words.choice(own)}" for name, own in pair.picks
    )
    alone = " and ".join("not played" if at is None else figure(at, scenario) for at in pair.alone)
    return Row.of(" with ".join(parts), pair, scenario, f"alone {alone}")


def setting_row(setting: Region, scenario: Scenario) -> Row:
    return Row.of(words.values(setting.parameters), setting, scenario)


def longest_first(rankings: dict[str, list[Ranked]]) -> list[tuple[str, list[Ranked]]]:
    return sorted(rankings.items(), key=lambda pair: -len(pair[1]))


def along(scale: Interval) -> Callable[[float], float]:
    """Returns the function that places a number on a scale, in percent."""
    return lambda number: round(float(np.interp(number, scale, (0, 100))), 1)


def remarks(table: list[Ranked]) -> list[str]:
    """Names the choices that are never worth taking, or warns that a table's order may be luck."""
    lows, highs = zip(*(each.interval for each in table), strict=True)
    if max(lows) <= min(highs) and not any(each.never_worth_taking for each in table):
        return ["All the intervals overlap, so this order may be luck."]
    weak = [words.choice(each.choice) for each in reversed(table) if each.never_worth_taking]
    more = [f"{len(weak) - MOST_LISTED} more"] * (len(weak) > MOST_LISTED)
    return [f"Never worth taking: {words.listed(weak[:MOST_LISTED] + more)}."] if weak else []


def effects(study: Study) -> list[str]:
    """Says what each parameter does, the one that matters most first."""
    return _courses(study) if study.scenario.map.band else _effects_on_regions(study)


def _courses(study: Study) -> list[str]:
    scenario, lines, idle = study.scenario, [], []
    least = LEAST_COURSE * (scenario.map.thresholds[-1] - scenario.map.thresholds[0])
    what = "mean" if scenario.map.metric else "rate"
    for name, course in sorted(study.results.courses.items(), key=lambda pair: -np.ptp(pair[1])):
        low, middle, high = (figure(each, scenario) for each in course)
        if np.ptp(course) < least:
            idle.append(name)
        elif np.ptp(course) > abs(course[2] - course[0]) + least:
            lines.append(f"Along {name}, the {what} goes from about {low} to {middle} to {high}.")
        else:
            verb = "rises" if course[2] > course[0] else "falls"
            lines.append(f"As {name} goes up, the {what} {verb} from about {low} to {high}.")
    return lines[:MOST_EFFECTS] + _idle(idle, "little difference")


def _effects_on_regions(study: Study) -> list[str]:
    if not study.regions:
        return []
    space, importance = Space(study.scenario), study.results.importance
    boxes = [from_rule(space, rule) for region in study.regions for rule in region.rules]
    inside = draw_inside(space, boxes, 2000, np.random.default_rng(0))
    names = [name for name, weight in importance.items() if weight >= FAINT and len(inside)]
    lines = [_effect(space, name, inside) for name in names[:MOST_EFFECTS]]
    idle = [name for name in space.places if name not in names]
    return lines + _idle(idle, "little or no difference to the rules")


def _effect(space: Space, name: str, inside: Floats) -> str:
    places = space.places[name]
    column, own = space.columns[places.start], inside[:, places]
    if column.choices:
        shares = np.bincount(own.astype(np.intp).ravel(), minlength=len(column.choices)) / len(own)
        usual = len(places) / len(column.choices)
        favoured = [i for i in np.argsort(-shares, kind="stable") if shares[i] > 1.5 * usual]
        if favoured and len(favoured) <= len(shares) / 2:
            some = [column.choices[index] for index in favoured[:MOST_EFFECTS]]
            more = f", or {len(favoured) - len(some)} more" * (len(favoured) > len(some))
            verb = "has" if column.pick else "is"
            return f"It is easiest where {name} {verb} {words.either(some)}{more}."
        worst = [
            column.choices[i] for i in np.argsort(shares)[:MOST_EFFECTS] if shares[i] < usual / 1.5
        ]
        return (
            f"It is hardest where {name} is {words.either(worst)}."
            if worst
            else f"What {name} does depends on the rest."
        )
    fifths = np.histogram(own, 5, (column.low - 1e-9, column.high + 1e-9))[0] / len(own)
    first, middle, last = fifths[0], fifths[1:-1].max(), fifths[-1]

    def value_at(share: float) -> str:
        number = float(np.quantile(own, share, method="nearest"))
        digits = 1 - int(np.floor(np.log10(column.width)))
        return words.value(float(f"{number:.12g}") if column.step else round(number, digits))

    most = "in the sweet spots it is mostly"
    if first > max(1.5 * last, 0.8 * middle):
        return f"A lower {name} is easier: {most} at most {value_at(MOST_OF)}."
    if last > max(1.5 * first, 0.8 * middle):
        return f"A higher {name} is easier: {most} at least {value_at(1 - MOST_OF)}."
    if middle > 1.5 * max(first, last):
        ends = f"from {value_at((1 - MOST_OF) / 2)} to {value_at((1 + MOST_OF) / 2)}"
        return f"It is easiest with {name} away from its ends: {most} {ends}."
    if min(first, last) > 1.5 * fifths[2]:
        return f"It is easiest with {name} near either end."
    return f"What {name} does depends on the other parameters."


def _idle(names: list[str], what: str) -> list[str]:
    if len(names) > MOST_LISTED:
        return [f"The other {len(names)} parameters make {what}."]
    return [f"`{'`, `'.join(names)}` make{'s' * (len(names) == 1)} {what}."] if names else []


def _precise(number: float, scenario: Scenario) -> str:
    return f"{number:.4g}" if scenario.map.metric else f"{number:.1%}"
