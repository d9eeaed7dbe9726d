"""Writes a first scenario, and the bridge that goes with it."""

import json
import math
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from uncheese.connecting.engines import BRIDGES, Kit
from uncheese.errors import UsageError
from uncheese.runner.pool import Pool
from uncheese.runs import Inputs, Run, State, Values
from uncheese.scenario.fields import field_names, fields_of, listed
from uncheese.scenario.file import scenario_from

SCENARIO_FILE = "scenario.toml"
GLIMPSE_SECONDS = 20

TEMPLATE = """\
# A question for uncheese. Check the connection with `uncheese doctor`, then ask it:
#   uncheese hunt {file}    which inputs reach the goal?
#   uncheese map {file}     from which starts is the goal too easy?
{names}
[game]
{game}
# timeout = 10                 # seconds to wait for one reply

[setup]                        # sent to the game at each reset
# level = "first"                             # a constant
# start_x = {{ min = -5, max = 5 }}             # left open for the search
# weapon = {{ choices = ["sword", "bow"] }}

[goal]                         # Python's syntax over the state; `start.` and `prev.` look back
when = {when}
# unless = "hp <= 0"           # ends a run as a failure
# near = "distance"            # a hint that speeds up a hunt: lower is nearer
# kind = "bug"                 # once is enough; by default it must happen reliably

[hunt]
length = 20                    # the most actions in a run

# [actions.{action}]
# hold = {{ min = 1, max = 10 }}     # a hunt may hold this action for several steps

# [map]                        # a map also needs a range under [setup]
# script = [{action}]           # played in each run
"""


class Glimpse(NamedTuple):
    """What a game says at its first reset. One that needs a setup shows no state."""

    actions: tuple[str, ...] | None
    state: State

    def lines(self) -> list[str]:
        actions = "named by the game at each step" if self.actions is None else listed(self.actions)
        names = listed(field_names(self.state)) or "none with an empty [setup]; fill that in"
        return [f"Actions: {actions}", f"State: {names}"]


def copy_kit(kit: Kit, folder: Path) -> Iterator[tuple[str, bool]]:
    """Each file, and whether it was written."""
    for name, source in kit.files.items():
        yield name, write_new(folder / name, (BRIDGES / source).read_text(encoding="utf-8"))


def write_new(file: Path, text: str) -> bool:
    """Never replaces a file: the user may have edited it."""
    if file.exists():
        return False
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    except OSError as error:
        raise UsageError(f"Cannot write {file}: {error.strerror}. Choose another folder.") from None
    return True


def glimpse(game: Values, folder: Path) -> Glimpse:
    if not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Name the one in which the game starts.")
    table = {"game": {**game, "start_timeout": GLIMPSE_SECONDS}, "goal": {"when": "False"}}
    with closing(Pool(scenario_from(table, "init").located(folder.resolve()), 1)) as pool:
        info = pool.start().result()
        outcome = pool.submit(Run(Inputs(), seed=0, record=True)).result()
    moments = outcome.recording.moments if outcome.recording else ()
    return Glimpse(info.actions, moments[0].state if moments else {})


def scenario_text(game: Values, seen: Glimpse | None) -> str:
    """Without a glimpse, it fits the stand-in game of the adapters that we write."""
    action = _toml(seen.actions[0] if seen and seen.actions else "RIGHT")
    return TEMPLATE.format(
        file=SCENARIO_FILE,
        names="".join(f"# {_one_line(line)}\n" for line in seen.lines()) if seen else "",
        game="\n".join(f"{key} = {_toml(value)}" for key, value in game.items()),
        when=_toml(_first_goal(seen.state if seen else {"x": 0})) + "   # replace with your own",
        action=action,
    )


def _first_goal(state: State) -> str:
    """Any goal that is false at the start, so that the scenario runs as it stands."""
    fields = fields_of(state)
    for name, value in fields.items():
        if value is False:
            return name
    for name, value in fields.items():
        if type(value) in (int, float) and math.isfinite(value):
            lookup = name.removeprefix("state") if name.startswith(("state.", "state[")) else None
            return f"{name} >= start{lookup or '.' + name} + 5"
    return "False"


def _toml(value: object) -> str:
    """JSON's strings and lists are TOML's too, but for one character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def _one_line(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text)
