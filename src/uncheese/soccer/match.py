"""Who is where, and who has the ball. The other modules act on this."""

from collections import deque
from dataclasses import dataclass, field
from random import Random

from uncheese.soccer.ball import TICK, BallPosition, flight
from uncheese.soccer.pitch import AWAY_GOAL, HOME_GOAL, unit
from uncheese.soccer.settings import Settings

SPRINT = 7.0  # m/s
DRIBBLE = 5.8
JOG = 4.0
AGILITY = 0.35  # the share of a wanted change of velocity that one tick brings
BRAKING = 0.25  # a player slows down when he is this many seconds from his target


@dataclass(slots=True, eq=False)
class Footballer:
    """One of the twenty-two."""

    team: "Team" = field(repr=False)
    spot: complex
    target: complex
    pace: float = JOG
    velocity: complex = 0j
    busy_until: float = 0.0  # after a kick or a tackle he cannot play the ball for a moment
    chased_for: float = 0.0  # seconds spent at the heels of the man with the ball

    def head_for(self, target: complex, pace: float) -> None:
        self.target, self.pace = target, pace

    def run(self) -> None:
        wanted = (self.target - self.spot) / BRAKING
        speed = abs(wanted)
        if speed > self.pace:
            wanted *= self.pace / speed
        self.velocity += (wanted - self.velocity) * AGILITY
        self.spot += self.velocity * TICK


class Team:
    """One side's players. The first player is the keeper. Only a practice drill leaves one out."""

    opponents: "Team"

    def __init__(self, goal: complex, keeper: complex | None, outfield: list[complex]) -> None:
        self.goal = goal
        self.forward = unit(HOME_GOAL + AWAY_GOAL - 2 * goal)
        self.keeper = None if keeper is None else Footballer(self, keeper, keeper)
        self.outfield = [Footballer(self, spot, spot) for spot in outfield]
        self.players = [self.keeper, *self.outfield] if self.keeper else self.outfield
        self.set_piece: list[complex] = []  # posts that replace the formation while it lasts
        self.thinks_at = 0.0
        self.keeper_reacts_at = 0.0


class Match:
    """One passage of play, from a restart until the ball is dead."""

    def __init__(
        self, settings: Settings, rng: Random, home: Team, away: Team, starter: Footballer
    ) -> None:
        self.settings, self.rng = settings, rng
        self.home, self.away = home, away
        home.opponents, away.opponents = away, home
        self.players = home.players + away.players
        self.wind = self.scatter(settings.wind)
        self.ticks = 0
        self.time = 0.0
        self.trail = [BallPosition(starter.spot)]  # the ball at every tick so far
        self.path: deque[BallPosition] = deque()  # and at the ticks to come, while it is loose
        self.carrier: Footballer | None = starter
        self.last_touch = starter
        self.touched_at = -10.0
        self.aimed = False  # whether the loose ball was played on purpose
        self.touches = 0
        self.event = ""
        self.ending = ""

    @property
    def ball(self) -> BallPosition:
        return self.trail[-1]

    @property
    def resting_place(self) -> complex:
        """Where the ball will stop or leave the pitch, if nobody touches it."""
        return (self.path[-1] if self.path else self.ball).spot

    def scatter(self, spread: float) -> complex:
        return complex(self.rng.gauss(0, spread), self.rng.gauss(0, spread))

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def take(self, player: Footballer) -> None:
        """Put the ball at this player's feet."""
        self._touch(player, "control")
        self.carrier, self.aimed = player, False
        self.path.clear()
        player.head_for(player.spot, DRIBBLE)

    def kick(self, player: Footballer, event: str, velocity: complex, climb: float) -> None:
        """Play the ball on purpose. The other team needs a moment to react."""
        self.deflect(player, event, velocity, climb)
        self.aimed = True

    def deflect(self, player: Footballer, event: str, velocity: complex, climb: float) -> None:
        """Send the ball off a player."""
        self._touch(player, event)
        self.carrier, self.aimed = None, False
        self.path = flight(self.ball, velocity, climb, self.wind)
        player.busy_until = self.time + 0.4
        opponents = player.team.opponents
        opponents.thinks_at = self.time + self._about(self.settings.defender_reaction)
        opponents.keeper_reacts_at = self.time + self._about(self.settings.keeper_reaction)

    def _touch(self, player: Footballer, event: str) -> None:
        if player is not self.last_touch and player.team is self.home:
            self.touches += 1
        self.last_touch, self.touched_at, self.event = player, self.time, event
        player.team.thinks_at = self.time

    def _about(self, seconds: float) -> float:
        return seconds * self.rng.uniform(0.7, 1.3)


def nearest(players: list[Footballer], spot: complex) -> Footballer:
    distances = [abs(player.spot - spot) for player in players]
    return players[distances.index(min(distances))]


def room(player: Footballer) -> float:
    """The distance to his nearest opponent."""
    return abs(nearest(player.team.opponents.players, player.spot).spot - player.spot)
