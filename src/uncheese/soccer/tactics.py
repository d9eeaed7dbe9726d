"""How the computer plays the outfield, for both teams: shape, marking, pressing and the ball."""

from uncheese.soccer import kicks
from uncheese.soccer.ball import TICK
from uncheese.soccer.contact import HEAD_HEIGHT, REACH
from uncheese.soccer.match import DRIBBLE, JOG, SPRINT, Footballer, Match, Team, nearest, room
from uncheese.soccer.pitch import LENGTH, towards

# A 4-4-2: metres across the pitch, and ahead of the back line.
FORMATION = [-21, -7, 7, 21, -22 + 14j, -7 + 12j, 7 + 12j, 22 + 14j, -6 + 27j, 6 + 27j]
SET_PIECE_SECONDS = 6.0
MARKING_RADIUS = 7.0  # a defender picks up anyone this near to his post
SHOOTING_RANGE = 20.0
MOMENTUM = 0.2  # seconds for which a runner is carried on before he can go elsewhere


def think(match: Match, team: Team, controlled: Footballer) -> None:
    """Give new targets to a team that is ready for them. Until then it follows its old ones."""
    if match.time < team.thinks_at or not team.outfield:
        return
    team.thinks_at = match.time + match.settings.defender_reaction - TICK / 2
    attacking = match.last_touch.team is team
    free = [
        (player, post)
        for player, post in zip(team.outfield, _posts(match, team, attacking), strict=False)
        if match.time >= player.busy_until and player is not match.carrier
    ]
    for player, post in free:
        player.head_for(post, JOG)
    if not attacking:
        _mark(match, team, free)

    carrier, runners = match.carrier, [player for player, _ in free]
    if carrier and carrier.team is team:
        if carrier is not controlled:
            _play_on(match, carrier)
    elif carrier and runners:
        _press(carrier, runners)
    elif runners:
        _chase(match, runners)


def _posts(match: Match, team: Team, attacking: bool) -> list[complex]:
    """Where each player belongs. The formation follows the ball, and narrows near its goal."""
    if team.set_piece and match.time < SET_PIECE_SECONDS:
        return team.set_piece
    ball = match.ball.spot
    depth = abs(ball.imag - team.goal.imag)
    back_line = min(LENGTH * 0.6, max(5.0, depth * 0.8 - (5 if attacking else 10)))
    scale = 1.15 if attacking else min(0.9, 0.5 + depth / 120)
    anchor = team.goal + team.forward * back_line + ball.real * 0.25
    return [anchor + place * scale * team.forward.imag for place in FORMATION]


def _mark(match: Match, team: Team, free: list[tuple[Footballer, complex]]) -> None:
    """Each defender stands between his goal and the nearest unmarked man in his area."""
    unmarked = [man for man in team.opponents.outfield if man is not match.carrier]
    for player, post in free:
        if not unmarked:
            return
        man = nearest(unmarked, post)
        if abs(man.spot - post) < MARKING_RADIUS:
            unmarked.remove(man)
            goal_side = towards(man.spot, team.goal, match.settings.marking_distance)
            player.head_for(goal_side, SPRINT)


def _press(carrier: Footballer, runners: list[Footballer]) -> None:
    """The nearest man cuts across the carrier's run, on the side of the goal."""
    ahead = towards(carrier.spot + carrier.velocity * 0.5, carrier.team.opponents.goal, 0.7)
    nearest(runners, carrier.spot).head_for(ahead, SPRINT)


def _chase(match: Match, runners: list[Footballer]) -> None:
    """Go for the loose ball. A defender who would lose the race guards the winner instead."""
    runner, spot = _first_to_ball(match, runners)
    team = runner.team
    if match.aimed and match.last_touch.team is not team:
        rivals = [rival for rival in team.opponents.outfield if rival is not match.last_touch]
        winner, meeting = _first_to_ball(match, [runner, *rivals])
        if winner is not runner:
            spot = towards(meeting, team.goal, match.settings.marking_distance)
            runner = nearest(runners, spot)
    runner.head_for(spot, SPRINT)


def _first_to_ball(match: Match, players: list[Footballer]) -> tuple[Footballer, complex]:
    """Who can meet the loose ball first, and where."""
    starts = [player.spot + player.velocity * MOMENTUM for player in players]
    for ticks, (spot, height) in enumerate(match.path, start=1):
        if height <= HEAD_HEIGHT:
            distances = [abs(start - spot) for start in starts]
            shortest = min(distances)
            if shortest <= REACH / 2 + SPRINT * max(0.0, ticks * TICK - MOMENTUM):
                return players[distances.index(shortest)], spot
    return nearest(players, match.resting_place), match.resting_place


def _play_on(match: Match, carrier: Footballer) -> None:
    """Shoot when in range, pass when closed down, and otherwise run at the goal."""
    goal = carrier.team.opponents.goal
    carrier.head_for(goal, DRIBBLE)
    if match.time - match.touched_at < kicks.SETTLING_TIME:
        return
    if abs(goal - carrier.spot) < SHOOTING_RANGE:
        kicks.shoot(match, carrier)
    elif room(carrier) < 3:
        kicks.pass_ball(match, carrier)
