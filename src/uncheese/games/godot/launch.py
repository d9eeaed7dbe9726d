"""Starts a Godot 4 game, in a clean copy and with a home folder of its own."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO, Self

from uncheese.errors import GameUnusable, UsageError, did_you_mean, writing_to
from uncheese.games.godot.home import make_home
from uncheese.games.godot.inputs import are_opposites
from uncheese.games.godot.mirror import Mirror
from uncheese.games.godot.project import (
    ADAPTER_SCENE,
    ADDON,
    find_program,
    major_version,
    physics_rate,
)
from uncheese.games.godot.relaunching import Relaunching
from uncheese.games.godot.scripts import may_add_input
from uncheese.games.godot.shortcuts import shortcuts_in
from uncheese.games.godot.slots import clean_copy
from uncheese.games.godot.tracing import bits_tracer
from uncheese.games.interface import GameFault
from uncheese.games.transports import Socket
from uncheese.games.wire import Wire
from uncheese.processes import SCRATCH_VARIABLE
from uncheese.programs import which
from uncheese.runs import Values
from uncheese.scenario import Scenario
from uncheese.scenario.sections import CommandGame, GodotGame

WINDOW_OPTIONS = ("--windowed", "--disable-vsync", "--audio-driver", "Dummy")
SHOWN_LINES = 8


@dataclass(frozen=True)
class Launch:
    """How a scenario's Godot 4 game is started."""

    command: list[str]  # with no window
    folder: Path  # the user's
    mirror: Mirror | None  # if the game runs in a copy
    is_fenced: bool

    @classmethod
    def of(cls, scenario: Scenario) -> Self | None:
        """Returns None for any other kind of game."""
        game, folder = scenario.game, scenario.folder
        if isinstance(game, GodotGame):
            project = (folder / game.godot).resolve()
            mirror = Mirror(
                project, is_automatic=True, is_fenced=game.fence, is_traced=game.coverage
            )
            command = [find_program(), "--headless", "--fixed-fps", physics_rate(project)]
            if game.scene:  # or Godot would load the main scene first, with its errors
                command.append(game.scene if "://" in game.scene else f"res://{game.scene}")
            return cls(command, project, mirror, game.fence)
        if not isinstance(game, CommandGame) or game.transport != "tcp":
            return None
        program, *options = game.command
        named = options[options.index("--path") + 1 :] if "--path" in options else []
        if major_version(folder.joinpath(*named[:1])) != 4:
            return None
        if program == "godot" and not which(program):
            program = find_program()
        is_ready = (folder / ".godot").is_dir() and (folder / ADDON).is_dir()
        if is_ready or named or f"res://{ADAPTER_SCENE}" not in options:
            return cls([program, *options], folder, None, game.fence)
        mirror = Mirror(folder, is_automatic=False, is_fenced=game.fence, is_traced=game.coverage)
        return cls([program, *options], folder, mirror, game.fence)

    @contextmanager
    def place(self) -> Iterator[tuple[Path, dict[str, str]]]:
        """Yields the folder in which one process starts, and its variables."""
        if (mirror := self.mirror) is None:
            scratch = os.environ.get(SCRATCH_VARIABLE)
            with TemporaryDirectory(dir=scratch, ignore_cleanup_errors=True) as own:
                yield self.folder, make_home(Path(own), is_fenced=self.is_fenced)
            return
        with ExitStack() as stack:
            with writing_to(mirror.home):
                copy = stack.enter_context(clean_copy(mirror.home, mirror.listing))
                variables = make_home(copy, is_fenced=self.is_fenced)
            variables["UNCHEESE_ORIGINALS"] = mirror.home.as_posix()
            yield copy / mirror.folder.relative_to(mirror.home), variables


def has_display() -> bool:
    names = ("DISPLAY", "WAYLAND_DISPLAY")
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, names))


def require_display(asker: str) -> None:
    if not has_display():
        raise UsageError(f"{asker} opens a window, and there is no display here.")


def open_godot(
    scenario: Scenario,
    launch: Launch,
    invite: Callable[[str], None] | None = None,
    log: IO[str] | None = None,
) -> Wire:
    """Starts the game. With a `log`, its output goes there, and its timeouts are kept here."""
    if invite:
        greeting = greeting_of(scenario)
        wire = Wire(Socket.attach(invite), wants_nan=scenario.is_scan, greeting=greeting)
    else:
        wire = _started(scenario, launch, log)
        code = launch.mirror and launch.mirror.code()
        if code:
            wire.tracer = bits_tracer(code)
            shortcuts = shortcuts_in(launch.folder, code, is_fenced=launch.is_fenced)
            wire.info = replace(wire.info, shortcuts=shortcuts)
    for name in wire.hello.get("unknown_inputs", ()):
        if not may_add_input(launch.folder, name):
            wire.close()
            key = "taps" if name in getattr(scenario.game, "taps", ()) else "buttons"
            raise GameUnusable(
                f"game.{key}: {name!r} is neither in the project's input map nor a key such as "
                f"KEY_W. {_nearest_input(name, wire.hello['input_map'])}"
            )
    return wire


def _started(scenario: Scenario, launch: Launch, log: IO[str] | None) -> Wire:
    command = launch.command
    if scenario.window:
        command = [word for word in command if word != "--headless"]
        at = command.index("--") if "--" in command else len(command)
        command[at:at] = WINDOW_OPTIONS
    seconds = scenario.game.start_timeout if log else None
    place = ExitStack()
    folder, variables = place.enter_context(launch.place())

    def start(more: dict[str, str]) -> Socket:
        return Socket.launch(command, folder, variables | more, log, seconds)

    return Relaunching(start, place, wants_nan=scenario.is_scan, greeting=greeting_of(scenario))


def _nearest_input(name: str, input_map: list[str]) -> str:
    """Leaves out Godot's many built-in actions, unless the name looks like one."""
    own = [each for each in input_map if name.startswith("ui_") or not each.startswith("ui_")]
    return did_you_mean(name, own or input_map)


def greeting_of(scenario: Scenario) -> Values:
    """Returns what the add-on is told in `hello`."""
    game, greeting = scenario.game, {"window": scenario.window or ""}
    if not isinstance(game, GodotGame):
        return greeting
    settings = {
        "scene": game.scene or "",
        "start": game.start,
        "player": game.player,
        "inputs": [name for group in game.buttons for name in group],
        "taps": game.taps,
        "has_axes": any(are_opposites(*group[:2]) for group in game.buttons if group[1:]),
        "step": game.step or 0,
    }
    return greeting | {"godot": settings}


@contextmanager
def session(scenario: Scenario) -> Iterator[Wire]:
    """Opens a Godot 4 game in this process, for a short use outside a study."""
    launch = Launch.of(scenario)
    assert launch
    with TemporaryFile("a+", encoding="utf-8", errors="replace") as log:
        try:
            with closing(open_godot(scenario, launch, log=log)) as game:
                yield game
        except GameFault as fault:
            output = _quoted(_script_errors(log) or _lines(log)[-SHOWN_LINES:])
            raise GameUnusable(f"The game failed: {fault}\nIts output:{output}") from None
        except UsageError as error:
            if errors := _script_errors(log):
                error.args = (f"{error}\nThe game also logged errors:{_quoted(errors)}",)
            raise


def _lines(log: IO[str]) -> list[str]:
    log.seek(0)
    return [line.strip() for line in log if line.strip()]


def _script_errors(log: IO[str]) -> list[str]:
    """Returns the first that differ, each with the line that says where it is."""
    errors = (pair for pair in pairwise(_lines(log)) if pair[0].startswith("SCRIPT ERROR"))
    return [line for pair in dict.fromkeys(errors) for line in pair][:SHOWN_LINES]


def _quoted(lines: list[str]) -> str:
    return "".join(f"\n  | {line}" for line in lines)
