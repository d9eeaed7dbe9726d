"""An Atari 2600 game, through the Arcade Learning Environment.

The emulator's own chance cannot be seeded cheaply, and leaks across a restore. So it is switched
off, each reset restores the power-on state, and the noise is made here from the seed.
"""

import random
from typing import Any

from ale_py import Action, ALEInterface, ALEState, LoggerMode, roms

from uncheese.errors import UsageError, did_you_mean
from uncheese.games.interface import StepResult
from uncheese.runs import GameInfo, Values
from uncheese.scenario.sections import AtariGame

FRAMES_A_SECOND = 60


class Atari:
    """Adapts the emulator. The state holds its RAM and the score."""

    def __init__(self, spec: AtariGame) -> None:
        self._spec = spec
        self._emulator = emulator = power_on(spec.atari)
        self._actions = {action.name: action for action in emulator.getMinimalActionSet()}
        self._power_on = emulator.cloneState()
        # A restore leaves the emulator's copies of these as the last run had them.
        self._first_ram, self._first_screen = emulator.getRAM().tolist(), emulator.getScreenRGB()
        self._rng = random.Random()
        self._draws: list[float] = []  # by frame, so that a snapshot need not hold the generator
        self._held = Action.NOOP
        self._score = self._frame = 0
        self.info = GameInfo(
            actions=tuple(self._actions),
            step_seconds=spec.frames / FRAMES_A_SECOND,
            noise=_describe_noise(spec),
            ignores_wall_clock=True,
            snapshots="own",
        )

    def reset(self, seed: int, setup: Values) -> StepResult:
        if setup:
            raise UsageError("setup: an Atari game takes none. Move its entries to [parameters].")
        self._restore(self._power_on)
        self._rng.seed(seed)
        self._draws = []
        self._held = Action.NOOP
        self._score = self._frame = 0
        return self._play(Action.NOOP, self._rng.randint(0, self._spec.start_delay))

    def step(self, action: str, args: Values) -> StepResult:
        return self._play(self._actions[action], self._spec.frames)

    def save(self) -> tuple[Any, ...]:
        return self._emulator.cloneState(), self._held.value, self._score, self._frame

    def load(self, snapshot: tuple[Any, ...]) -> None:
        machine, held, self._score, self._frame = snapshot
        self._restore(machine)
        self._held = Action(held)

    def render(self) -> Any:
        return self._emulator.getScreenRGB() if self._frame else self._first_screen

    def close(self) -> None:
        pass

    def _restore(self, machine: ALEState) -> None:
        """Restores a state, whatever was played before.

        A state leaves out whether a frame is half drawn, and in some games the lives. Playing the
        same frame first gives those the same values each time.
        """
        self._emulator.restoreState(self._power_on)
        self._emulator.act(Action.NOOP)
        self._emulator.restoreState(machine)

    def _play(self, action: Action, frames: int) -> StepResult:
        emulator, reward = self._emulator, 0
        while len(self._draws) < self._frame + frames:
            self._draws.append(self._rng.random())
        for draw in self._draws[self._frame : self._frame + frames]:
            if draw >= self._spec.sticky:
                self._held = action
            reward += emulator.act(self._held)
        self._score += reward
        self._frame += frames
        state = {
            "ram": emulator.getRAM().tolist() if self._frame else list(self._first_ram),
            "score": self._score,
            "reward": reward,
            "lives": emulator.lives(),
        }
        return StepResult(state, self.info.actions or (), emulator.game_over(with_truncation=False))


def power_on(name: str) -> ALEInterface:
    rom = roms.get_rom_path(name) if name in roms.get_all_rom_ids() else None
    if rom is None:
        remedy = did_you_mean(name, roms.get_all_rom_ids())
        raise UsageError(f"game.atari: there is no game {name!r}. {remedy}")
    if ALEInterface.isSupportedROM(str(rom)) is None:
        raise UsageError(f"game.atari: the emulator cannot play {name!r} alone. Choose another.")
    ALEInterface.setLoggerMode(LoggerMode.Error)
    emulator = ALEInterface()
    emulator.setInt("random_seed", 0)
    emulator.setFloat("repeat_action_probability", 0)
    emulator.loadROM(str(rom))
    return emulator


def _describe_noise(spec: AtariGame) -> str:
    parts = [f"sticky actions of {spec.sticky:g}"] if spec.sticky else []
    parts += [f"a start delay of 0 to {spec.start_delay} frames"] if spec.start_delay else []
    return " and ".join(parts) or "no added noise"
