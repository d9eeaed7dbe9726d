"""What happens when a player meets the ball: first touches, blocks, saves and tackles."""

from uncheese.soccer import kicks, referee
from uncheese.soccer.ball import TICK, BallPosition
from uncheese.soccer.match import Footballer, Match, room
from uncheese.soccer.pitch import alignment, in_box, on_pitch, share_along, unit

REACH = 0.9  # metres
BLOCKING_REACH = 0.4  # for a ball that is too fast to stretch for
FLAT_FOOTED = 0.35  # the share of his reach that a keeper has before he reacts
TACKLING_REACH = 1.3
CHASING_RANGE = 2.2
CHEST_HEIGHT = 1.4
HEAD_HEIGHT = 2.2
HAND_HEIGHT = 2.7
TOO_FAST = 20.0  # m/s
REFLEX = 0.25  # seconds
HEADING_RANGE = 14.0


def move_loose_ball(match: Match) -> None:
    """Advance the ball by a tick, as far as the first player who gets to it."""
    start = match.ball
    end = match.path.popleft() if match.path else start
    match.trail.append(end)
    if min(start.height, end.height) > HAND_HEIGHT:
        return
    velocity = (end.spot - start.spot) / TICK
    nearby = abs(end.spot - start.spot) + max(REACH, match.settings.keeper_reach) + 1
    meetings = [
        (player, point)
        for player in match.players
        if abs(player.spot - end.spot) < nearby and (point := _meeting(match, player, start, end))
    ]
    if meetings:
        # Whoever is earlier on the ball's line usually wins it, but a close duel is open.
        player, match.trail[-1] = min(
            meetings, key=lambda meeting: abs(meeting[1].spot - start.spot) + match.rng.random()
        )
        for rival, _ in meetings:
            if rival.team is not player.team:
                rival.busy_until = match.time + REFLEX
        if _may_handle(player):
            _save(match, player, velocity)
        else:
            _first_touch(match, player, velocity)


def move_carried_ball(match: Match, carrier: Footballer) -> None:
    """Keep the ball ahead of its carrier's feet, and let his opponents try for it."""
    match.trail.append(BallPosition(carrier.spot + carrier.velocity * TICK))
    for opponent in carrier.team.opponents.players:
        distance = abs(opponent.spot - carrier.spot)
        ready = match.time >= opponent.busy_until
        if ready and _may_handle(opponent) and distance < match.settings.keeper_reach:
            _tackle(match, opponent, carrier, foul_risk=0.1)
        elif not ready or distance > CHASING_RANGE:
            opponent.chased_for = 0.0
        elif _is_behind(opponent, carrier):
            opponent.chased_for += TICK
            if opponent.chased_for > match.settings.defender_patience:
                _tackle(match, opponent, carrier, foul_risk=0.95)
        elif distance < TACKLING_REACH:
            _tackle(match, opponent, carrier, foul_risk=0.04)
        if match.ending or match.carrier is not carrier:
            return


def _may_handle(player: Footballer) -> bool:
    return player is player.team.keeper and in_box(player.spot, player.team.goal)


def _too_quick(match: Match, velocity: complex) -> bool:
    """Whether the ball comes so hard, or from so near, that it can only be blocked."""
    return abs(velocity) > TOO_FAST or match.time - match.touched_at < REFLEX


def _meeting(
    match: Match, player: Footballer, start: BallPosition, end: BallPosition
) -> BallPosition | None:
    """Where this player can play a ball that goes from `start` to `end` within a tick."""
    if match.time < player.busy_until:
        return None
    line, stride = end.spot - start.spot, player.velocity * TICK
    share = share_along(start.spot + stride, end.spot, player.spot)  # he moved in this tick too
    point = BallPosition(
        start.spot + line * share, start.height + (end.height - start.height) * share
    )
    if _may_handle(player):
        diving = match.time - TICK * (1 - share) >= player.team.keeper_reacts_at
        reach, top = match.settings.keeper_reach * (1 if diving else FLAT_FOOTED), HAND_HEIGHT
    else:
        reach, top = BLOCKING_REACH if _too_quick(match, line / TICK) else REACH, HEAD_HEIGHT
    within_reach = abs(point.spot - player.spot + stride * (1 - share)) <= reach
    return point if within_reach and point.height <= top and on_pitch(point.spot) else None


def _save(match: Match, keeper: Footballer, velocity: complex) -> None:
    """Stop a shot.

    The harder the ball comes, the likelier he is to push it wide instead of holding it.
    """
    if match.chance(1.6 - abs(velocity) / TOO_FAST):
        keeper.spot = match.ball.spot
        match.take(keeper)
        match.event, match.ending = "save", "caught"
    else:
        wide = 1 if match.ball.spot.real > 0 else -1
        match.deflect(keeper, "save", (wide + keeper.team.forward / 2) * 8 + match.scatter(2), 3.0)


def _first_touch(match: Match, player: Footballer, velocity: complex) -> None:
    team, speed = player.team, abs(velocity)
    near_goal = abs(player.spot - team.opponents.goal) < HEADING_RANGE
    slip = match.scatter(0.07 * speed)
    if match.ball.height > CHEST_HEIGHT and near_goal and room(player) < 2.5:
        kicks.head_at_goal(match, player, speed)
    elif _too_quick(match, velocity):
        match.deflect(player, "block", -velocity * 0.2 + match.scatter(4), 2.0)
    elif in_box(player.spot, team.goal):
        kicks.clear(match, player)
    elif abs(slip) > 3:
        match.deflect(player, "heavy touch", velocity * 0.2 + slip, 0.0)
    else:
        match.take(player)


def _is_behind(opponent: Footballer, carrier: Footballer) -> bool:
    running = abs(carrier.velocity) > 2.5
    return running and alignment(carrier.velocity, carrier.spot - opponent.spot) > 0.5


def _tackle(match: Match, tackler: Footballer, carrier: Footballer, foul_risk: float) -> None:
    """Go for the carrier. He fouls, wins the ball, or is left on the ground."""
    if match.chance(foul_risk):
        referee.call_foul(match, tackler, carrier)
    elif not match.chance(match.settings.tackle_skill):
        tackler.busy_until = match.time + 0.8
        tackler.head_for(tackler.spot, 0.0)
    elif _may_handle(tackler):
        _save(match, tackler, 0j)
    else:
        carrier.busy_until = match.time + 0.8
        poke = unit(tackler.spot - carrier.spot) + tackler.team.forward
        match.deflect(tackler, "tackle", poke * 3 + match.scatter(1.5), 0.0)
