"""Tells a game's exceptions from our own, and words them."""

import traceback
from types import FrameType

from uncheese.errors import OwnFault
from uncheese.games.interface import GameFault
from uncheese.runs import Fault

MAX_MESSAGE_LENGTH = 700


def as_fault(error: BaseException) -> Fault:
    """Returns the game's fault. For an exception that came from no call to it, it raises."""
    if isinstance(error, GameFault):
        return fault_of(error, error.exit_status)
    frames = error.__traceback__
    if not any(_calls_the_game(frame) for frame, _ in traceback.walk_tb(frames)):
        raise OwnFault.of(error) from None
    while frames and frames.tb_next and _is_ours(frames.tb_frame):
        frames = frames.tb_next
    traceback.print_exception(type(error), error, frames)  # into the game's log, which is short
    where = traceback.extract_tb(frames)[-1]
    return fault_of(f"the game raised {type(error).__name__} in {where.name}: {error}")


def _calls_the_game(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__package__")).startswith("uncheese.games")


def _is_ours(frame: FrameType) -> bool:
    package = frame.f_globals.get("__package__")
    return package in ("uncheese.runner", "uncheese.players", "uncheese.games")


def fault_of(message: object, exit_status: int | None = None) -> Fault:
    """Makes a fault of the game's words, cut to a size and an alphabet that can be stored."""
    return Fault(str(message)[:MAX_MESSAGE_LENGTH].encode(errors="replace").decode(), exit_status)
