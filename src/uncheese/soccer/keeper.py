"""How the computer keeps goal. All that he does, he does one reaction time late."""

from uncheese.soccer.ball import TICK
from uncheese.soccer.contact import HAND_HEIGHT
from uncheese.soccer.match import Footballer, Match
from uncheese.soccer.pitch import GOAL_HALF_WIDTH, on_pitch, share_along, towards

OFF_LINE = 2.0  # metres


def keep_goal(match: Match, keeper: Footballer) -> None:
    team, settings = keeper.team, match.settings
    if match.time < max(team.keeper_reacts_at, keeper.busy_until):
        return
    target = None if match.carrier else _dive(match, keeper) or _claim(match, keeper)
    if target is None:
        seen = match.trail[max(0, match.ticks - round(settings.keeper_reaction / TICK))].spot
        target = _stance(team.goal, seen)
    keeper.head_for(target, settings.keeper_speed)


def _stance(goal: complex, ball: complex) -> complex:
    """Returns his place: a little off his line, halving the angle of the posts at the ball."""
    left, right = abs(ball - goal + GOAL_HALF_WIDTH), abs(ball - goal - GOAL_HALF_WIDTH)
    on_line = goal + GOAL_HALF_WIDTH * (left - right) / (left + right)
    return towards(on_line, ball, OFF_LINE)


def _dive(match: Match, keeper: Footballer) -> complex | None:
    """Where to throw himself, if the ball is flying at his goal."""
    start, end = match.ball.spot, match.resting_place
    if on_pitch(end) or end.imag == start.imag or abs(end - keeper.team.goal) > GOAL_HALF_WIDTH + 2:
        return None
    # At a tight angle the nearest point of the ball's line is already inside the goal.
    last_chance = (keeper.team.goal + keeper.team.forward / 2 - start).imag / (end - start).imag
    return start + (end - start) * min(share_along(start, end, keeper.spot), last_chance)


def _claim(match: Match, keeper: Footballer) -> complex | None:
    """The first spot within his range at which he can get his hands to the loose ball."""
    settings = match.settings
    for ticks, (spot, height) in enumerate(match.path, start=1):
        if height <= HAND_HEIGHT and abs(spot - keeper.team.goal) < settings.keeper_range:
            covered = settings.keeper_reach + settings.keeper_speed * (ticks - 1) * TICK
            if abs(spot - keeper.spot) < covered:
                return spot
    rest = match.resting_place
    return rest if abs(rest - keeper.team.goal) < settings.keeper_range else None
