"""A Gymnasium environment with discrete or box actions, as a game."""

from contextlib import suppress
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box, Discrete

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.copies import Copier
from uncheese.games.interface import GameFault, StepResult, plain
from uncheese.runs import GameInfo, Values
from uncheese.scenario.sections import GymnasiumGame

BOX_ACTION = "ACT"


class GymnasiumEnv:
    """A Gymnasium environment as a game.

    Discrete actions are named by their numbers. A box is ACT, with arguments a0, a1, ...
    """

    def __init__(self, spec: GymnasiumGame) -> None:
        self._copier = Copier()
        self._original = self._env = _make(spec)
        self._score = 0.0
        space, fps = self._env.action_space, self._env.metadata.get("render_fps")
        if isinstance(space, Discrete):
            actions = tuple(str(space.start + offset) for offset in range(space.n))
            arguments = {}
        elif isinstance(space, Box):
            actions, arguments = (BOX_ACTION,), {BOX_ACTION: _arguments(space)}
        else:
            raise UsageError(
                f"game.gymnasium: {spec.gymnasium} has {type(space).__name__} actions. "
                "Only Discrete and Box work as they are: wrap it in a Python class."
            )
        self.info = GameInfo(actions, 1 / fps if fps else None, arguments, snapshots="automatic")

    def reset(self, seed: int, setup: Values) -> StepResult:
        self._env, self._score = self._original, 0.0
        observation, info = self._env.reset(seed=seed, options=plain(setup) or None)
        return self._result(observation, 0.0, False, False, info)

    def step(self, action: str, args: Values) -> StepResult:
        space = self._env.action_space
        if not isinstance(space, Box):
            return self._result(*self._env.step(int(action)))
        names = self.info.arguments[BOX_ACTION]
        for name in args.keys() - names.keys():
            raise GameFault(f"ACT has no argument {name!r}. {did_you_mean(name, names)}")
        numbers = np.reshape([args.get(name, 0) for name in names], space.shape)
        clipped = np.clip(numbers, space.low, space.high).astype(space.dtype)
        return self._result(*self._env.step(clipped))

    def save(self) -> tuple[bytes, float]:
        return self._copier.save(self._env), self._score

    def load(self, snapshot: tuple[bytes, float]) -> None:
        self._env, self._score = self._copier.load(snapshot[0]), snapshot[1]

    def render(self) -> Any:
        if self._env.render_mode == "rgb_array":
            with suppress(gymnasium.error.DependencyNotInstalled):
                return self._env.render()
        return None

    def close(self) -> None:
        self._original.close()

    def _result(
        self, obs: Any, reward: Any, terminated: bool, truncated: bool, info: Values
    ) -> StepResult:
        self._score += float(reward)
        state = plain({"obs": obs, "terminated": terminated, "truncated": truncated})
        state |= {"reward": float(reward), "score": self._score, "info": {}}
        for key, value in info.items():
            with suppress(GameFault):  # `info` may hold any object
                state["info"][str(key)] = plain(value)
        legal = self.info.actions or ()
        if "action_mask" in info and isinstance(self._env.action_space, Discrete):
            legal = tuple(name for name, ok in zip(legal, info["action_mask"], strict=True) if ok)
        return StepResult(state, legal, bool(terminated or truncated))


def _make(spec: GymnasiumGame) -> gymnasium.Env[Any, Any]:
    options: Values = dict(spec.options)
    try:
        env = gymnasium.make(spec.gymnasium, **options)
    except (gymnasium.error.Error, ModuleNotFoundError, TypeError) as error:
        raise UsageError(f"game.gymnasium: {error}") from None
    if "render_mode" in options or "rgb_array" not in env.metadata.get("render_modes", ()):
        return env
    env.close()
    return gymnasium.make(spec.gymnasium, render_mode="rgb_array", **options)


def _arguments(space: Box) -> Values:
    """Returns a range for each dimension of a box.

    An end that the box leaves open is put near the other; [actions.ACT] can say better.
    """
    whole = {"step": 1} if np.issubdtype(space.dtype, np.integer) else {}
    arguments = {}
    ends = zip(space.low.ravel().tolist(), space.high.ravel().tolist(), strict=True)
    for index, (low, high) in enumerate(ends):
        low = low if np.isfinite(low) else min(-1.0, high - 2)
        high = high if np.isfinite(high) else max(1.0, low + 2)
        arguments[f"a{index}"] = {"min": low, "max": high, **whole} if low < high else low
    return arguments
