"""The one interface that a run needs of a game, and each way to reach one."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from importlib.util import find_spec
from pathlib import Path

from uncheese.errors import UsageError, needs_extra
from uncheese.games.buttons import with_buttons
from uncheese.games.godot.launch import Launch, open_godot
from uncheese.games.interface import Game
from uncheese.games.python_class import PythonClass
from uncheese.games.tracers import Tracer
from uncheese.games.tracers.native import native_tracer
from uncheese.games.tracers.python import PythonTracer
from uncheese.games.tracers.wire import listed_tracer
from uncheese.games.transports import Pipes, Socket
from uncheese.games.wire import Wire
from uncheese.programs import which
from uncheese.scenario import Scenario
from uncheese.scenario.references import is_reference
from uncheese.scenario.sections import (
    AtariGame,
    CommandGame,
    FootballGame,
    GymnasiumGame,
    PythonGame,
)


def open_game(scenario: Scenario, invite: Callable[[str], None] | None = None) -> Game:
    """Starts the scenario's game.

    With `invite`, the user starts the game, and is told through it how to connect.
    """
    return _as_asked(_adapted(scenario, invite), scenario)


def open_traced(
    scenario: Scenario, invite: Callable[[str], None] | None, *, lists_code: bool
) -> tuple[Game, Tracer | None]:
    """Starts the game with a tracer of its code, if it can have one. This is for a worker."""
    spec, tracer = scenario.game, None
    if spec.coverage and isinstance(spec, PythonGame | GymnasiumGame):
        tracer = PythonTracer(scenario.folder, _package_of(spec))
    game = _adapted(scenario, invite)
    with ExitStack() as on_error:
        on_error.callback(game.close)
        found = _tracer_of(game, scenario) if spec.coverage and isinstance(game, Wire) else tracer
        on_error.pop_all()
    if found and lists_code:
        game.info = replace(game.info, code=found.code if found.code.scripts else None)
    return _as_asked(game, scenario), found if game.info.code or not lists_code else None


def _as_asked(game: Game, scenario: Scenario) -> Game:
    spec = scenario.game
    # A formula that is a function sees every state of a run, which no snapshot holds.
    if not spec.snapshots or any(map(is_reference, scenario.state_formulas().values())):
        game.info = replace(game.info, snapshots=None, loads_anywhere=False)
    return with_buttons(game, spec)


def _package_of(spec: PythonGame | GymnasiumGame) -> str:
    """Returns the package that a game's class is named by. Each sample game has one of its own."""
    source = str(spec.python).rpartition(":")[0] if isinstance(spec, PythonGame) else ""
    names = [] if source.endswith(".py") else source.split(".")
    return ".".join(names[: 1 + (names[:1] == ["uncheese"])])


def _tracer_of(wire: Wire, scenario: Scenario) -> Tracer | None:
    code, spec = wire.hello.get("code"), scenario.game
    if code == "probes" and isinstance(spec, CommandGame):
        program = which(scenario.folder / spec.command[0]) or which(spec.command[0])
        wire.tracer = native_tracer(Path(program or spec.command[0]), scenario.folder)
    elif code:
        wire.tracer = listed_tracer(code, scenario.folder)
    return wire.tracer


def _adapted(scenario: Scenario, invite: Callable[[str], None] | None) -> Game:
    if launch := Launch.of(scenario):
        return open_godot(scenario, launch, invite)
    match scenario.game:
        case CommandGame() if invite:
            return Wire(Socket.attach(invite), wants_nan=scenario.is_scan)
        case CommandGame(command=command, transport="tcp"):
            return Wire(Socket.launch(command, scenario.folder), wants_nan=scenario.is_scan)
        case CommandGame(command=command):
            return Wire(Pipes(command, scenario.folder), wants_nan=scenario.is_scan)
        case PythonGame(python=reference):
            return PythonClass(str(reference), scenario.folder)
        case GymnasiumGame() as spec:
            with needs_extra("gymnasium", "game.gymnasium"):
                from uncheese.games.gymnasium_env import GymnasiumEnv
            return GymnasiumEnv(spec)
        case AtariGame() as spec:
            with needs_extra("atari", "game.atari"):
                from uncheese.games.atari import Atari
            return Atari(spec)
        case FootballGame() as spec:
            if find_spec("gfootball_engine") is None:
                raise UsageError(
                    "game.football needs Google Research Football, which is built from source. "
                    "In a clone of uncheese, run: examples/football/build.sh FOLDER"
                )
            from uncheese.games.football import Football

            return Football(spec)
    raise AssertionError("a Godot project always has a launch")
