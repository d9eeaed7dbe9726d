"""Errors that are shown to the user as one message, with no traceback."""

import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from typing import Self


class UncheeseError(Exception):
    """The base of all errors for the user. Its text gives the place, the cause and the remedy."""

    exit_status = 2


class UsageError(UncheeseError):
    """A wrong command, scenario, finding file or study."""


class FileInUse(UsageError):
    """A write that was denied, as it is on Windows while another program has the file open."""


class GameUnusable(UncheeseError):
    """The game could not be tested."""

    exit_status = 3


class OwnFault(UncheeseError):
    """An exception in uncheese itself, which says nothing about the game."""

    exit_status = 3

    @classmethod
    def of(cls, error: BaseException) -> Self:
        trace = "".join(traceback.format_exception(error))
        return cls(
            f"uncheese itself failed, and your game is not at fault. Please report:\n{trace}"
        )


class InvalidSetup(Exception):
    """Raised by a game's `reset`: there is no such start. The run counts in no rate."""


def nearest_name(name: str, known: Iterable[str], closeness: float = 0.6) -> str | None:
    by_case = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold(), by_case, n=1, cutoff=closeness)
    return by_case[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns a sentence with the nearest name, or else the names to choose from."""
    names = sorted(known)
    if match := nearest_name(name, names):
        return f"Did you mean {match!r}?"
    if not names:
        return "There are none to choose from."
    more = f" and {len(names) - 20} more" if len(names) > 20 else ""
    return f"Choose from: {', '.join(names[:20])}{more}."


@contextmanager
def needs_extra(extra: str, place: str) -> Iterator[None]:
    """Turns a failed import of an optional dependency into advice on installing it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise UsageError(
            f"{place} needs the {extra!r} extra, as {error.name} is not installed. "
            f'In a clone of uncheese, run: pip install ".[{extra}]"'
        ) from None


@contextmanager
def writing_to(place: object, *also: type[Exception]) -> Iterator[None]:
    """Turns a failed write into an error for the user."""
    caught: tuple[type[Exception], ...] = (OSError, *also)
    try:
        yield
    except PermissionError as error:
        raise FileInUse(
            f"Cannot write to {place}: {error.strerror}. What was saved before is whole. "
            "Close any program that has it open, and check the permissions there."
        ) from None
    except caught as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(
            f"Cannot write to {place}: {reason}. What was saved before is whole. "
            "Check the free space and the permissions there."
        ) from None
