"""Google Research Football, through its engine and without its gym wrapper.

Positions are the engine's: x runs from -1 to 1 at the goal under attack, and y from -0.42 to 0.42.
Every run is a real reset, since a restored snapshot would replay the same luck.
"""

import math
from typing import Any, NamedTuple

import gfootball_engine as engine  # type: ignore[import-not-found]

from uncheese.errors import InvalidSetup, UsageError, did_you_mean
from uncheese.games.interface import StepResult
from uncheese.runs import GameInfo, Values
from uncheese.scenario.sections import FootballGame

ACTIONS = (
    *("idle", "left", "top_left", "top", "top_right", "right", "bottom_right", "bottom"),
    *("bottom_left", "long_pass", "high_pass", "short_pass", "shot", "sprint", "dribble"),
    *("release_direction", "release_sprint", "release_dribble"),
)
HALF_WIDTH = 0.42
METRES_PER_X, METRES_PER_Y = 54.4, 83.6
ATTACKERS, DEFENDERS = 0, 1
BALL_AHEAD = 0.02


class _Placement(NamedTuple):
    role: str
    x: float
    y: float


class _Lineup(NamedTuple):
    ball: tuple[float, float]
    attackers: list[_Placement]
    defenders: list[_Placement]


def shooter(shooter_x: float, shooter_y: float, keeper_x: float, keeper_y: float) -> _Lineup:
    return _Lineup(
        (shooter_x + BALL_AHEAD, shooter_y),
        [_Placement("GK", -1, 0), _Placement("CF", shooter_x, shooter_y)],
        [_Placement("GK", keeper_x, keeper_y)],
    )


def corner(keeper_x: float, keeper_y: float) -> _Lineup:
    """Returns the line-up for a corner.

    It is eleven a side, in open play from the flag, since the engine cannot start with a set piece.
    """
    attackers = [
        *(("GK", -1, 0), ("RM", 1, 0.42), ("RB", 0.68, 0.3), ("LB", 0.45, -0.2), ("DM", 0.2, 0)),
        *(("CF", 0.89, 0.06), ("CB", 0.84, 0.01), ("CB", 0.85, -0.06), ("LM", 0.8, -0.12)),
        *(("AM", 0.78, 0.1), ("CM", 0.66, 0)),
    ]
    defenders = [
        *(("GK", keeper_x, keeper_y), ("LB", 0.98, 0.06), ("RB", 0.97, -0.05), ("CF", 0.35, 0)),
        *(("CB", 0.92, 0.05), ("CB", 0.9, -0.01), ("DM", 0.88, -0.07), ("RM", 0.83, -0.11)),
        *(("CM", 0.82, 0.09), ("CM", 0.72, 0.01), ("LM", 0.87, 0.28)),
    ]
    return _Lineup(
        (0.99, 0.41),
        [_Placement(*row) for row in attackers],
        [_Placement(*row) for row in defenders],
    )


KEEPER = {"keeper_x": 1.0, "keeper_y": 0.0}
STARTS: dict[str, tuple[Any, dict[str, float]]] = {
    "shooter": (shooter, {"shooter_x": 0.8, "shooter_y": 0.0, **KEEPER}),
    "corner": (corner, KEEPER),
}


class Football:
    """A football scenario as a game.

    The actions steer the attacker nearest the ball. The game's own AI plays all others.
    """

    info = GameInfo(ACTIONS, step_seconds=0.1, ignores_wall_clock=True)

    def __init__(self, spec: FootballGame) -> None:
        self._place, self._defaults = STARTS[spec.football]
        self._match = engine.GameEnv()
        self._match.game_config.render = False
        self._match.game_config.physics_steps_per_frame = 10
        self._match.start_game()
        self._match.state = engine.GameState.game_running

    def reset(self, seed: int, setup: Values) -> StepResult:
        for name in sorted(setup.keys() - self._defaults.keys()):
            remedy = did_you_mean(name, self._defaults)
            raise UsageError(f"setup.{name}: this football start has no such value. {remedy}")
        self._match.reset(_configure(self._place(**self._defaults | setup), seed), False)
        while not self._match.get_info().is_in_play:
            self._match.step()
        return self._result()

    def step(self, action: str, args: Values) -> StepResult:
        self._match.perform_action(getattr(engine.e_BackendAction, action), True, 0)
        self._match.step()
        return self._result()

    def save(self) -> None:
        raise NotImplementedError

    def load(self, snapshot: None) -> None:
        raise NotImplementedError

    def render(self) -> None:
        return None

    def close(self) -> None:
        pass

    def _result(self) -> StepResult:
        seen = self._match.get_info()
        x, y, z = (seen.ball_position[axis] for axis in range(3))
        scored = seen.left_goals > 0
        # The engine also leaves play for the very first step.
        stopped = seen.step >= 0 and not seen.is_in_play
        state = {
            "ball": {"x": x, "y": y, "z": z},
            "attackers": [_position(player) for player in seen.left_team],
            "defenders": [_position(player) for player in seen.right_team],
            "dist": math.hypot((1 - x) * METRES_PER_X, y * METRES_PER_Y),
            "has_ball": seen.ball_owned_team == ATTACKERS,
            "lost_ball": seen.ball_owned_team == DEFENDERS,
            "scored": scored,
        }
        return StepResult(state, ACTIONS, scored or stopped)


def _position(player: Any) -> Values:
    return {"x": player.position[0], "y": player.position[1]}


def _configure(start: _Lineup, seed: int) -> Any:
    config = engine.ScenarioConfig.make()
    config.left_agents, config.right_agents = 1, 0
    config.real_time = config.offsides = False
    config.game_engine_random_seed = seed
    config.ball_position[0], config.ball_position[1] = start.ball
    # The engine takes each team's positions as that team sees the pitch.
    for team, players, facing in (
        (config.left_team, start.attackers, 1),
        (config.right_team, start.defenders, -1),
    ):
        for name, x, y in players:
            if abs(x) > 1 or abs(y) > HALF_WIDTH:
                raise InvalidSetup(f"({x:g}, {y:g}) is off the pitch")
            role = getattr(engine.e_PlayerRole, f"e_PlayerRole_{name}")
            team.append(engine.FormationEntry(facing * x, facing * y, role, False, True))
    return config
