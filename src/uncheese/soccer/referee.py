"""The calls that end a passage of play."""

from uncheese.soccer.match import Footballer, Match
from uncheese.soccer.pitch import GOAL_HALF_WIDTH, GOAL_HEIGHT, HALF_WIDTH, in_box, on_pitch


def call_foul(match: Match, offender: Footballer, victim: Footballer) -> None:
    match.event = "foul"
    if not in_box(victim.spot, offender.team.goal):
        match.ending = "free kick"
    else:
        match.ending = "penalty" if victim.team is match.home else "penalty conceded"


def watch_lines(match: Match) -> None:
    """End the play if the ball has just left the pitch."""
    inside, outside = match.trail[-2:]
    if match.ending or on_pitch(outside.spot):
        return
    if abs(outside.spot.real) > HALF_WIDTH:
        match.ending = "throw-in"
        return
    defenders = match.away if outside.spot.imag < 0 else match.home
    line = outside.spot - inside.spot
    share = (defenders.goal - inside.spot).imag / line.imag
    x = (inside.spot + line * share).real
    height = inside.height + (outside.height - inside.height) * share
    if abs(x) < GOAL_HALF_WIDTH and height < GOAL_HEIGHT:
        match.ending = "goal" if defenders is match.away else "goal conceded"
    else:
        match.ending = "corner" if match.last_touch.team is defenders else "goal kick"
