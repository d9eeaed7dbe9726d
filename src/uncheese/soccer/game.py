"""The game as uncheese sees it: a reset, a step, and a state."""

from random import Random
from typing import Any

from uncheese.soccer import contact, kicks, referee, tactics
from uncheese.soccer.ball import TICK, BallPosition
from uncheese.soccer.keeper import keep_goal
from uncheese.soccer.match import DRIBBLE, SPRINT, Footballer, nearest
from uncheese.soccer.pitch import AWAY_GOAL, towards, zone
from uncheese.soccer.settings import read_settings
from uncheese.soccer.starts import line_up

TICKS_PER_STEP = 5
LONGEST_STEP = 60  # ticks
# The opponent's goal is at the top of the screen, so up is towards z = 0.
DIRECTIONS = {
    "UP": -1j,
    "DOWN": 1j,
    "RIGHT": 1,
    "LEFT": -1,
    "MOVEUPLEFT": -1 - 1j,
    "MOVEUPRIGHT": 1 - 1j,
    "MOVEDOWNLEFT": -1 + 1j,
    "MOVEDOWNRIGHT": 1 + 1j,
}
OPEN_PLAY = ["NOOP", "PASS", "SHOOT", "SWITCH", *DIRECTIONS]


class Soccer:
    """A soccer match.

    The player steers one man of the home team, and the computer plays everyone else.
    """

    actions = [*OPEN_PLAY, "CORNER"]
    step_seconds = TICKS_PER_STEP * TICK
    done = False

    def reset(self, seed: int, setup: dict[str, Any]) -> dict[str, Any]:
        self._match = line_up(read_settings(setup), Random(seed))
        self._controlled = self._nearest = self._holder = self._match.last_touch
        self.done = False
        return self._state(since=0)

    def legal(self) -> list[str]:
        return ["CORNER"] if self._corner_is_due() else list(OPEN_PLAY)

    def step(self, action: str, args: dict[str, Any]) -> dict[str, Any]:
        """Play half a second, and on until a ball that the home team has kicked arrives."""
        if action not in self.legal():
            raise ValueError(f"{action} cannot be played now; choose from {self.legal()}")
        match, since = self._match, self._match.ticks
        if not match.ending:
            self._press_button(action, args)
        for tick in range(LONGEST_STEP):
            on_its_way = match.aimed and match.path and match.last_touch.team is match.home
            if match.ending or (tick >= TICKS_PER_STEP and not on_its_way):
                break
            self._tick(DIRECTIONS.get(action, 0))
        self.done = bool(match.ending)
        return self._state(since)

    def _corner_is_due(self) -> bool:
        return self._match.settings.start == "corner" and self._match.ticks == 0

    def _press_button(self, action: str, args: dict[str, Any]) -> None:
        match, player = self._match, self._controlled
        if action == "CORNER":
            kicks.corner(match, player, *_corner_arguments(args))
        elif action == "SWITCH":
            team = match.home.outfield
            self._controlled = team[(team.index(player) + 1) % len(team)]
        elif action == "SHOOT" and player is match.carrier:
            kicks.shoot(match, player)
        elif action == "PASS" and player is match.carrier:
            kicks.pass_ball(match, player)

    def _tick(self, direction: complex) -> None:
        match = self._match
        for team in (match.home, match.away):
            tactics.think(match, team, self._controlled)
            if team.keeper:
                keep_goal(match, team.keeper)
        self._steer(direction)
        for player in match.players:
            player.run()
        match.ticks += 1
        match.time = match.ticks * TICK
        if match.carrier:
            contact.move_carried_ball(match, match.carrier)
        else:
            contact.move_loose_ball(match)
        referee.watch_lines(match)
        self._follow_ball()

    def _steer(self, direction: complex) -> None:
        """Moves the player's man.

        With no direction held, he stands on the ball, or without it plays by himself.
        """
        player = self._controlled
        target = towards(player.spot, player.spot + direction, 4)
        if player is self._match.carrier:
            player.head_for(target, DRIBBLE)
        elif direction:
            player.head_for(target, SPRINT)

    def _follow_ball(self) -> None:
        """Passes control to whoever becomes the nearest to the ball."""
        match = self._match
        outfield = match.home.outfield
        closest = match.carrier if match.carrier in outfield else nearest(outfield, match.ball.spot)
        if closest is not self._nearest:
            self._controlled = self._nearest = closest
        if match.last_touch in outfield:
            self._holder = match.last_touch

    def _state(self, since: int) -> dict[str, Any]:
        match = self._match
        ours = match.carrier is not None and match.carrier.team is match.home
        return {
            "scored": match.ending == "goal",
            "penalty": match.ending == "penalty",
            "has_ball": ours and not match.ending and not self._corner_is_due(),
            "lost_ball": match.ending not in ("", "goal", "penalty")
            or (match.carrier is not None and not ours),
            "dist": round(abs(self._holder.spot - AWAY_GOAL), 1),
            "zone": zone(self._holder.spot),
            "touches": match.touches,
            "event": match.event,
            "ending": match.ending,
            "time": round(match.time, 1),
            "controlled": match.home.players.index(self._controlled),
            "ball": _coordinates(match.ball),
            "ball_path": [_coordinates(point) for point in match.trail[since:]],
            "home": _positions(match.home.players),
            "away": _positions(match.away.players),
        }


def _corner_arguments(args: dict[str, Any]) -> tuple[complex, float]:
    if args.keys() != {"x", "z", "angle"} or not 0 <= args["angle"] <= 90:
        raise ValueError(f"CORNER takes x, z and an angle from 0 to 90 degrees, not {args}")
    return complex(args["x"], args["z"]), args["angle"]


def _coordinates(point: BallPosition) -> list[float]:
    return [round(point.spot.real, 1), round(point.spot.imag, 1), round(point.height, 1)]


def _positions(players: list[Footballer]) -> list[list[float]]:
    return [[round(player.spot.real, 1), round(player.spot.imag, 1)] for player in players]
