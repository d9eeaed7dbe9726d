"""Bare loops: random play of a scenario's game, with none of uncheese's work in a step."""

import json
import random
import time
from contextlib import closing, contextmanager

from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import session
from uncheese.games.godot.preparing import prepared
from uncheese.games.transports import Pipes, Socket
from uncheese.offers import blind_pick
from uncheese.scenario.references import load_reference
from uncheese.scenario.sections import AtariGame, CommandGame, GymnasiumGame, PythonGame
from uncheese.search.plans import INDEXES


def steps_a_second(scenario, seconds):
    """Plays as a player does, who begins again only when the game is over. Opening is not timed."""
    rng, steps, is_over = random.Random(0), 0, False
    with _opened(scenario) as (actions, reset, step):
        reset(0)
        began = time.perf_counter()
        while (spent := time.perf_counter() - began) < seconds:
            if is_over:
                reset(steps)
            steps, is_over = steps + 1, step(rng.choice(actions))
    return steps / spent


def _opened(scenario):
    """Opens the game, as its actions, `reset(seed)`, and a `step` that says if it is over."""
    kinds = {PythonGame: _python, CommandGame: _wire, GymnasiumGame: _gymnasium, AtariGame: _atari}
    return contextmanager(kinds.get(type(scenario.game), _godot))(scenario)


def _python(scenario):
    game = load_reference(str(scenario.game.python), scenario.folder, "game.python")()

    def step(action):
        game.step(action, {})
        return getattr(game, "done", False)

    yield game.actions, lambda seed: game.reset(seed, {}), step


def _wire(scenario):
    connect = Socket.launch if scenario.game.transport == "tcp" else Pipes
    with closing(connect(scenario.game.command, scenario.folder)) as transport:

        def ask(**request):
            transport.send(json.dumps(request).encode() + b"\n")
            return transport.read_line(10**7)

        yield (
            json.loads(ask(op="hello"))["actions"],
            lambda seed: ask(op="reset", seed=seed, setup={}),
            lambda action: not ask(op="step", action=action, args={}),
        )


def _gymnasium(scenario):
    import ale_py
    import gymnasium

    gymnasium.register_envs(ale_py)
    with gymnasium.make(scenario.game.gymnasium, **scenario.game.options) as env:
        actions = range(env.action_space.n)
        yield actions, lambda seed: env.reset(seed=seed), lambda action: any(env.step(action)[2:4])


def _atari(scenario):
    from uncheese.games.atari import power_on

    emulator = power_on(scenario.game.atari)
    start = emulator.cloneState()

    def step(action):
        for _ in range(scenario.game.frames):
            emulator.act(action)
        return emulator.game_over()

    yield emulator.getMinimalActionSet(), lambda seed: emulator.restoreState(start), step


def _godot(scenario):
    scenario = prepared(scenario.asking("scan"), print)
    with session(scenario) as wire:
        game = with_buttons(wire, scenario.game)
        taps, last = frozenset(f"press {name}" for name in scenario.game.taps), []

        def reset(seed):
            last[:] = [game.reset(seed, {})]

        def step(index):
            state, legal, _ = last[0]
            action = blind_pick(index, legal, game.info.actions, taps, is_in_menu=state["in_menu"])
            last[0] = game.step(action, {})
            return last[0].done

        yield range(INDEXES), reset, step
