"""Tells a long finding by its last part, in game time and the game's own names."""

from itertools import accumulate

from uncheese.folds import terms
from uncheese.offers import is_offer
from uncheese.report import words
from uncheese.results import Coverage, Finding, Site
from uncheese.runs import ROOM, SCENE, Move, merged
from uncheese.scenario.sections import GodotGame
from uncheese.study.study import Study

MOST_TERMS = 12  # that a reader takes in on one line
LAST_MOVES = 3  # that are told
WAIT = "wait"


def is_long(finding: Finding) -> bool:
    return terms(finding.actions) > MOST_TERMS and not (finding.inputs.plays_on or finding.loop)


def in_a_line(finding: Finding, study: Study) -> str:
    """Returns a finding's inputs, or of a long one, where its last part begins and what it is."""
    if not is_long(finding):
        return words.what(finding)
    inputs, site, seconds = finding.inputs, finding.site, study.info.step_seconds
    moves = merged(inputs.actions)
    last = moves[-LAST_MOVES:]
    if site and site.position and (own := merged(inputs.last_steps(site.steps_after))):
        last = own
    before = inputs.steps - sum(move.hold for move in last)
    earlier = sum(start < before for start in accumulate((m.hold for m in moves[:-1]), initial=0))
    lasted = words.duration(before * seconds) if seconds else words.count(before, "step")
    after = f"{words.count(earlier, 'input')} in {lasted}"
    told = ", then ".join(_told(move, seconds) for move in last[:LAST_MOVES])
    more = f", and {words.count(len(last) - LAST_MOVES, 'input')} more" * (len(last) > LAST_MOVES)
    return f"after {after}{_place(site, study) if site else ''}: {told}{more}"


def _told(move: Move, seconds: float | None) -> str:
    if not seconds or move.args or not move.action or is_offer(move.action):
        return words.move(move)
    lasts = f"for {move.hold * seconds:.2g} s"
    return f"wait {lasts}" if move.action == WAIT else f"hold {move.action} {lasts}"


def _place(site: Site, study: Study) -> str:
    """Returns `, at the top right of cave.tscn, at (1390, -12)`, or as much of that as is known."""
    room = site.values.get(ROOM, site.values.get(SCENE))
    point = ", ".join(words.value(words.rough(each)) for each in site.position.values())
    point = (
        f"({point})" if len(site.position) > 1 else "".join(f"{a} = {point}" for a in site.position)
    )
    side = _side(site, study.results.coverage) if is_y_down(study) else ""
    where = f"near the {side} of {room or 'the level'}" if side else room and f"in {room}"
    return "".join(f", {each}" for each in (where, point and f"at {point}") if each)


def _side(site: Site, coverage: Coverage | None) -> str:
    """Says in which ninth of the visited level a site lies, if that is one room."""
    if not coverage or len(coverage.rooms) != 1 or len(site.position) != 2:
        return ""
    thirds: list[int] = []
    for axis, at in site.position.items():
        low, high = coverage.ranges.get(axis, (at, at))
        thirds.insert(0, min(max(int(3 * (at - low) / (high - low)), 0), 2) if low < high else 1)
    return words.ninth(*thirds)


def is_y_down(study: Study) -> bool:
    """Whether the game is known to count y downwards, as Godot does in two dimensions."""
    return isinstance(study.scenario.game, GodotGame) and not study.info.is_y_up
