"""A Gymnasium environment as a game."""

import math
import pickle
from contextlib import suppress
from importlib import import_module
from typing import Any

import gymnasium
import numpy as np

from uncheese.errors import UsageError
from uncheese.games.copies import Copier
from uncheese.games.gymnasium_actions import actions_of
from uncheese.games.interface import GameFault, StepResult, plain
from uncheese.runs import GameInfo, Values
from uncheese.scenario.sections import GymnasiumGame

ATARI_FPS = 60
OWN_FIELDS = frozenset({"reward", "score", "terminated", "truncated", "info"})


class GymnasiumEnv:
    """A Gymnasium environment as a game."""

    def __init__(self, spec: GymnasiumGame) -> None:
        copier = Copier()  # before the environment can draw from a shared generator
        self._original = self._env = _make(spec)
        is_atari = self._env.has_wrapper_attr("ale")
        self._copier = _AtariCopier(self._env) if is_atari else copier
        self._score = 0.0
        self._actions = actions = actions_of(self._env.action_space, spec.actions)
        self._fields = _checked_fields(spec.fields, self._env.observation_space)
        self._has_masks = self._env.has_wrapper_attr("action_masks")
        seconds = _step_seconds(self._env)
        self.info = GameInfo(
            actions.names,
            seconds,
            actions.arguments,
            snapshots="automatic",
            loads_anywhere=is_atari,
        )

    def reset(self, seed: int, setup: Values) -> StepResult:
        self._env, self._score = self._original, 0.0
        self._note_held(None)
        observation, info = self._env.reset(seed=seed, options=plain(setup) or None)
        return self._result(observation, 0.0, False, False, info)

    def step(self, action: str, args: Values) -> StepResult:
        value = self._actions.value(action, args)
        self._note_held(value)
        return self._result(*self._env.step(value))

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

    def _note_held(self, value: Any) -> None:
        if isinstance(self._copier, _AtariCopier):
            self._copier.last_action = value

    def _result(
        self, obs: Any, reward: Any, terminated: bool, truncated: bool, info: Values
    ) -> StepResult:
        self._score += float(reward)
        seen = dict(zip(self._fields, np.ravel(obs), strict=True)) if self._fields else {"obs": obs}
        state = plain(seen | {"terminated": terminated, "truncated": truncated})
        state |= {"reward": float(reward), "score": self._score, "info": {}}
        for key, value in info.items():
            with suppress(GameFault):  # `info` may hold any object
                state["info"][str(key)] = plain(value)
        is_over, mask = bool(terminated or truncated), info.get("action_mask")
        if self._has_masks and not is_over:
            mask = self._env.get_wrapper_attr("action_masks")()
        legal = self._actions.names if mask is None else self._actions.legal(mask)
        return StepResult(state, legal, is_over)


class _AtariCopier:
    """Saves an Atari environment's emulator, since a copy of the environment is a fresh game."""

    def __init__(self, env: gymnasium.Env[Any, Any]) -> None:
        self._env, self._ale = env, env.get_wrapper_attr("ale")
        self.last_action: Any = None  # since the reset

    def save(self, env: object) -> bytes:
        steps = self._has_a_limit and self._env.get_wrapper_attr("_elapsed_steps")
        emulator = self._ale.cloneState(include_rng=True)
        return pickle.dumps((emulator, self._env.np_random, steps, self.last_action))

    def load(self, snapshot: bytes) -> Any:
        emulator, dice, steps, self.last_action = pickle.loads(snapshot)
        # The state lacks the action that may stick, and whether a frame is half drawn. So what was
        # done last is done once more beforehand.
        self._ale.restoreState(emulator)
        if self.last_action is None:
            self._ale.reset_game()
        else:
            self._env.unwrapped.step(self.last_action)
        self._ale.restoreState(emulator)
        self._env.np_random = dice
        if self._has_a_limit:
            self._env.set_wrapper_attr("_elapsed_steps", steps)
        return self._env

    @property
    def _has_a_limit(self) -> bool:
        return self._env.has_wrapper_attr("_elapsed_steps")


def _checked_fields(names: list[str], space: gymnasium.Space[Any]) -> list[str]:
    """Refuses names that do not fit an observation, or that the state already has."""
    if names and (space.shape is None or len(names) != math.prod(space.shape)):
        raise UsageError(
            f"game.fields: its {len(names)} names do not fit the observation, {space}."
        )
    for name in OWN_FIELDS.intersection(names):
        raise UsageError(f"game.fields: the state already has {name!r}. Choose another name.")
    return names


def _make(spec: GymnasiumGame) -> gymnasium.Env[Any, Any]:
    options: Values = dict(spec.options)
    if spec.gymnasium not in gymnasium.registry:
        with suppress(ModuleNotFoundError):
            import_module("ale_py")  # which registers the Atari games
    try:
        env = gymnasium.make(spec.gymnasium, **options)
    except gymnasium.error.NameNotFound as error:
        remedy = f'If a package registers it, name that too: "package:{spec.gymnasium}".'
        raise UsageError(f"game.gymnasium: {error} {remedy}") from None
    except (gymnasium.error.Error, ModuleNotFoundError, TypeError) as error:
        raise UsageError(f"game.gymnasium: {error}") from None
    if "render_mode" in options or "rgb_array" not in env.metadata.get("render_modes", ()):
        return env
    env.close()
    return gymnasium.make(spec.gymnasium, render_mode="rgb_array", **options)


def _step_seconds(env: gymnasium.Env[Any, Any]) -> float | None:
    """Returns how long a step lasts. Atari's `render_fps` knows nothing of skipped frames."""
    if env.spec and env.has_wrapper_attr("ale"):
        return float(np.mean(env.spec.kwargs.get("frameskip", 4))) / ATARI_FPS
    fps = env.metadata.get("render_fps")
    return 1 / fps if fps else None
