"""The ways to play the ball on purpose. Each is aimed well and struck imperfectly."""

import cmath
import math

from uncheese.soccer.ball import climb_to, lob_speed
from uncheese.soccer.match import Footballer, Match, room
from uncheese.soccer.pitch import GOAL_HALF_WIDTH, alignment, share_along, unit

SHOT_SPEED = 25.0  # m/s
HEADER_SPEED = 17.0
SHOT_ERROR = 0.03  # radians, for a calm and balanced player
HEADER_ERROR = 0.01  # for each m/s of the cross
PASS_ERROR = 0.03
CORNER_ERROR = 0.012
SETTLING_TIME = 0.4  # seconds from first touch until the ball sits right for a shot
INSIDE_POST = 0.9  # metres


def corner(match: Match, taker: Footballer, target: complex, angle: float) -> None:
    """Kick at `angle` degrees above the grass, just hard enough to land on `target`."""
    line, elevation = target - match.ball.spot, math.radians(angle)
    speed = lob_speed(abs(line), elevation)
    velocity = unit(line) * speed * math.cos(elevation) * (1 + match.scatter(CORNER_ERROR))
    match.kick(taker, "corner", velocity, speed * math.sin(elevation))


def shoot(match: Match, player: Footballer) -> None:
    """Shoot at the goal.

    A shot is wilder under pressure, straight after the first touch, or against the run.
    """
    pressure = max(0.0, 1 - room(player) / 2.5)
    hurry = max(0.0, 1 - (match.time - match.touched_at) / SETTLING_TIME)
    backwards = max(0.0, -alignment(player.velocity, player.team.opponents.goal - player.spot))
    twist = backwards * min(1.0, abs(player.velocity) / 4)
    error = SHOT_ERROR * (1 + 0.5 * pressure + 4 * hurry + 1.5 * twist)
    _strike(match, player, "shot", SHOT_SPEED, error)


def head_at_goal(match: Match, player: Footballer, cross_speed: float) -> None:
    _strike(match, player, "header", HEADER_SPEED, HEADER_ERROR * cross_speed)


def pass_ball(match: Match, player: Footballer) -> None:
    """Roll the ball to a near, free teammate in the direction that the passer is running."""
    facing = player.velocity if abs(player.velocity) > 1 else player.team.forward

    def appeal(mate: Footballer) -> float:
        line = mate.spot - player.spot
        return 20 * alignment(line, facing) - abs(line) + 2 * min(room(mate), 5)

    mates = [mate for mate in player.team.outfield if mate is not player]
    if mates:
        mate = max(mates, key=appeal)
        line = mate.spot + mate.velocity * 0.5 - match.ball.spot
        speed = min(22.0, 9 + 0.5 * abs(line))
        match.kick(player, "pass", unit(line) * speed * (1 + match.scatter(PASS_ERROR)), 0.0)


def clear(match: Match, player: Footballer) -> None:
    away_from_goal = unit(unit(player.spot - player.team.goal) + player.team.forward)
    match.kick(player, "clearance", away_from_goal * 15 + match.scatter(3), 7.0)


def _strike(match: Match, player: Footballer, event: str, speed: float, error: float) -> None:
    """Aim low, inside the post that is less well covered."""
    start, height = match.ball
    defenders = player.team.opponents

    def gap(aim: complex) -> float:
        keeper = defenders.keeper.spot if defenders.keeper else defenders.goal
        return abs(start + (aim - start) * share_along(start, aim, keeper) - keeper)

    offset = GOAL_HALF_WIDTH - INSIDE_POST
    line = max(defenders.goal - offset, defenders.goal + offset, key=gap) - start
    velocity = unit(line) * cmath.rect(speed, match.rng.gauss(0, error))
    climb = climb_to(0.7 - height, abs(line), speed) + speed * match.rng.gauss(0, error)
    match.kick(player, event, velocity, climb)
