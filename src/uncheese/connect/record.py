"""Lets a person play a Godot 4 game, and keeps what they pressed as actions."""

import json
import random
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from pathlib import Path

from uncheese.errors import UsageError, writing_to
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import Launch, require_display, session
from uncheese.games.godot.preparing import prepared
from uncheese.games.interface import GameQuit
from uncheese.runs import SEED_COUNT
from uncheese.scenario import Scenario
from uncheese.search.plans import ActionSpace


def record(scenario: Scenario, file: Path, seed: int, tell: Callable[[str], None]) -> int:
    """Plays until the window is closed or the game is over, and returns the number of steps.

    The file is written however it ends, since a crash may be just what was to be shown.
    """
    if not 0 <= seed < SEED_COUNT:
        raise UsageError(f"--seed must be a whole number from 0 to 2^31 - 1, not {seed}.")
    if file.exists():
        raise UsageError(f"{file} exists already. Choose another --out.")
    require_display("record")
    with writing_to(file):  # now, and not after someone has played for an hour
        file.touch()
        file.unlink()
    scenario = prepared(scenario, tell)
    if not Launch.of(scenario):
        raise UsageError("record is for Godot 4 games. For others, list the actions in a file.")
    played: list[str] = []
    with session(scenario.shown("watch")) as wire:
        if not wire.hello.get("levels"):
            raise UsageError("record needs today's add-on. Delete addons/uncheese, and run init.")
        game = with_buttons(wire, scenario.game)
        setup = ActionSpace(scenario, game.info).random_inputs(random.Random(seed)).setup
        inputs = {name for action in game.info.actions or () for name in action.split("+")}
        inputs.update(getattr(scenario.game, "taps", ()))
        wire.ask({"op": "listen", "inputs": sorted(inputs)}, "pressed")
        result = game.reset(seed, setup)
        tell("Play in the game's window. Close it, or press Ctrl-C here, to stop.")
        try:
            with suppress(GameQuit, KeyboardInterrupt):
                while not result.done and result.legal:
                    done = wire.ask({"op": "pressed"}, "pressed")
                    played.append(
                        done.get("taken") or nearest_action(done["pressed"], result.legal)
                    )
                    result = game.step(played[-1], {})
        finally:
            with writing_to(file):
                document = {"seed": seed, "setup": setup, "actions": played}
                file.write_text(json.dumps(document, indent=1) + "\n", encoding="utf-8")
    return len(played)


def nearest_action(pressed: Collection[str], legal: Sequence[str]) -> str:
    """Returns the action that holds the most of these inputs, and no others if it can."""

    def fit(action: str) -> tuple[int, int]:
        names = set(action.split("+")) - {"wait"}
        return -len(names.difference(pressed)), len(names.intersection(pressed))

    return max(legal, key=fit)
