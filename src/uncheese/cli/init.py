import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, echo

from uncheese.errors import UncheeseError, UsageError

if TYPE_CHECKING:
    from uncheese.runs import Values


def init(
    engine: Annotated[
        str | None,
        Argument(
            metavar="[ENGINE]",
            help="godot4, godot3, unity, csharp, c, cpp or python. Default: what the folder holds.",
        ),
    ] = None,
    command: Annotated[
        str | None, Option(metavar="LINE", help="A program that speaks the wire protocol already.")
    ] = None,
    tcp: Annotated[bool, Option("--tcp", help="That program connects over TCP.")] = False,
    python: Annotated[str | None, Option(metavar="FILE:CLASS", help="A Python game.")] = None,
    gymnasium: Annotated[str | None, Option(metavar="ID", help="An environment.")] = None,
    atari: Annotated[str | None, Option(metavar="NAME", help="An Atari game.")] = None,
    folder: Annotated[Path, Option(metavar="PATH", help="Where to write.")] = Path(),
) -> None:
    """Write a first scenario for a game, and the bridge for its engine.

    No file is ever replaced.
    """
    named = {"python": python, "gymnasium": gymnasium, "atari": atari}
    game: Values = {kind: name for kind, name in named.items() if name is not None}
    if len(game) + (command is not None) + (engine is not None) > 1:
        raise UsageError("Give only one of ENGINE, --command, --python, --gymnasium and --atari.")
    if tcp and command is None:
        raise UsageError("--tcp goes with --command. Every bundled bridge uses TCP anyway.")
    if command is not None:
        game = {"command": _split(command), "transport": "tcp" if tcp else "stdio"}
    if game:
        _write_scenario(game, folder, must_answer=True)
    else:
        _write_bridge(engine, folder)


def _write_bridge(engine: str | None, folder: Path) -> None:
    from uncheese.connecting.engines import detect_engine, kit_for
    from uncheese.connecting.starter import copy_kit

    if engine is None:
        engine = detect_engine(folder)
        echo(f"Engine: {engine}, going by this folder. For another, run: uncheese init ENGINE")
    kit = kit_for(engine, folder)
    for name, is_new in copy_kit(kit, folder):
        echo(f"{'Wrote' if is_new else 'Kept your'} {folder / name}")
    _write_scenario(kit.game, folder, must_answer=False, advice=kit.advice)


def _write_scenario(game: "Values", folder: Path, *, must_answer: bool, advice: str = "") -> None:
    from uncheese.connecting.starter import SCENARIO_FILE, glimpse, scenario_text, write_new
    from uncheese.report.words import command, printable

    file = folder / SCENARIO_FILE
    if file.exists() and must_answer:
        raise UsageError(f"{file} exists already. Rename it, or choose another --folder.")
    if file.exists():
        echo(f"Kept your {file}")
        return
    try:
        seen = glimpse(game, folder)
    except UncheeseError:
        if must_answer:
            raise
        seen = None  # it has yet to be built
    write_new(file, scenario_text(game, seen))
    lines = [f"Wrote {file}", *(seen.lines() if seen else ()), advice]
    lines.append(f"Set the goal in {file}, and run: {command('doctor', file)}")
    echo(printable("\n".join(filter(None, lines))))


def _split(line: str) -> list[str]:
    """A backslash parts a path on Windows, so it is no escape there."""
    try:
        return shlex.split(line.replace("\\", "\\\\") if os.name == "nt" else line)
    except ValueError as error:
        raise UsageError(f"--command: {error}. Check its quotes.") from None
