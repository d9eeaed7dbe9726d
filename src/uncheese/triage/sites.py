"""Notes where a finding happened, so that a later check can show that it got back there."""

from bisect import bisect_right
from dataclasses import replace
from itertools import accumulate, islice
from math import isfinite

from uncheese.cells import TEXT
from uncheese.results import Coverage, Finding, Site
from uncheese.runs import Inputs, Outcome, Purpose, Run
from uncheese.scenario import Scenario
from uncheese.search.task import Task
from uncheese.signatures import NEAR

MOST_FIELDS = 24  # of each sort, which keeps a finding's file short
STRIDES = 2  # the least reach of a place: the fix may be a wall that now stands in it


def locate(
    scenario: Scenario, inputs: Inputs, seed: int, step: int, played: Outcome | None = None
) -> Task[Site | None]:
    """Returns the site at a step of some inputs. It plays them, unless `played` shows that step."""
    outcome = played and _up_to(step, played)
    if not outcome or outcome.steps != step or step < 1:
        run = Run(inputs, seed, Purpose.TRIAGE, observe=True, step_limit=step, follows_up=False)
        run = run if step > 0 else replace(run, inputs=inputs.first(0), step_limit=None)
        (outcome,) = yield [run]
    return _site_at_end(scenario, inputs, step, outcome)


def site_before(scenario: Scenario, inputs: Inputs, step: int, played: Outcome) -> Site | None:
    """Returns the last site that a run shows by a step, which is where a long hold began."""
    outcome = _up_to(step, played)
    return _site_at_end(scenario, inputs, outcome.steps, outcome) if outcome else None


def _site_at_end(scenario: Scenario, inputs: Inputs, step: int, outcome: Outcome) -> Site | None:
    if outcome.faulted or not outcome.readings or not (rows := outcome.readings.rows()):
        return None
    start = outcome.readings.firsts()
    here = {name: value for name, value in rows[-1].items() if isfinite(value)}
    axes, room = scenario.position_in(here)
    after = 0 if inputs.plays_on else inputs.steps - max(step, 0)
    site = Site(steps_after=after, position={axis: here[axis] for axis in axes if axis in here})
    site.reach = _reach(site.position, [start, *rows[1:]], outcome)
    for name, value in here.items():
        if name != room and (name in axes or value == start[name]):
            continue
        if name.endswith(TEXT):
            site.values[name.removesuffix(TEXT)] = outcome.readings.texts[value]
        elif name == room or name in outcome.readings.flags:
            site.values[name] = int(value) if name == room else bool(value)
        elif not any(row[name] % 1 > 0 for row in rows):
            site.counts[name] = int(value)
    first = sorted(site.values, key=lambda name: f"{name}{TEXT}" != room and name != room)
    site.values = {name: site.values[name] for name in first[:MOST_FIELDS]}
    site.counts = dict(islice(site.counts.items(), MOST_FIELDS))
    return site


def with_level(finding: Finding, coverage: Coverage | None) -> Finding:
    """Adds the level's extent to a finding's site, to show later whether the level has grown."""
    if not finding.site or not coverage or coverage.is_growing:  # then its extent is not known
        return finding
    level = {axis: span for axis, span in coverage.ranges.items() if axis in finding.site.position}
    return finding.model_copy(update={"site": finding.site.model_copy(update={"level": level})})


def _up_to(step: int, outcome: Outcome) -> Outcome | None:
    """Returns the beginning of a run, with the whole moves that it had made by a step."""
    if not (readings := outcome.readings) or outcome.faulted:
        return None
    ends = [0, *accumulate(move.hold for move in outcome.played)]
    count = bisect_right(ends, max(step, 0)) - 1
    readings = replace(readings, numbers=readings.numbers[: (count + 1) * len(readings.names)])
    return replace(outcome, steps=ends[count], played=outcome.played[:count], readings=readings)


def _reach(position: dict[str, float], rows: list[dict[str, float]], outcome: Outcome) -> float:
    """Returns how far off a player still counts as being there."""
    if not position:
        return 0

    def distance_from(row: dict[str, float]) -> float:
        return max((abs(at - row[a]) for a, at in position.items() if isfinite(row[a])), default=0)

    last_hold = outcome.steps - sum(move.hold for move in outcome.played[:-1])
    stride = distance_from(rows[-2:][0]) / max(last_hold, 1)
    tile = all(at % 1 == 0 for at in position.values())
    return round(max(NEAR * distance_from(rows[0]), STRIDES * stride, tile), 3)
