"""What testers do on purpose, since so many bugs lie there.

A habit is a generator. It yields the name of each action that it wants, or None to let a wanderer
choose, and it ends when it has done its thing once.
"""

import re
from collections.abc import Callable, Generator, Iterator
from functools import lru_cache
from itertools import repeat

from uncheese.buttons import pad_of
from uncheese.cells import TEXT
from uncheese.offers import PRESS, is_offer, sounds_final
from uncheese.players.outing import ROOMS, Outing
from uncheese.runs import ALIVE, IN_MENU, SCREEN

Wishes = Iterator[str | None]
Habit = Callable[[Outing], Wishes]

FADE = 20  # moves, by which a fade or a death has mostly run its course
LOOKOUT = 5 * FADE  # moves, for which a habit waits for its moment

_LEAVES = re.compile(r"click .*(?:save|menu|title|leave|home)", re.IGNORECASE)
_GOES_ON = re.compile(r"click .*(?:continue|load)", re.IGNORECASE)
_LIVES = re.compile(r"(?:^|[._])(?:lives|life|health|hp)$", re.IGNORECASE)


def press_again(outing: Outing) -> Wishes:
    """Presses again at once what has just set something off, and watches what comes of that."""
    if (yield from until(lambda: outing.is_an_event)):
        action = _played(outing)[-1]
        if action in outing.choices and outing.brief.lore:  # a key is let go first
            yield outing.choices[0]
        before = outing.game.row
        yield action
        if is_offer(action) and outing.game.row != before:
            yield from _wait(outing, while_=lambda: action in outing.game.legal)


def second_time(outing: Outing) -> Wishes:
    """Does it all again, once the game is back where it has been."""
    seen = {_screen(outing): (0, len(outing.game.played))}
    for visit in range(1, LOOKOUT):
        yield None
        last_visit, since = seen.get(_screen(outing), (visit, 0))
        if last_visit < visit - 1:
            yield from _played(outing)[since:]
            return
        seen[_screen(outing)] = visit, len(outing.game.played)


def interrupt(outing: Outing) -> Wishes:
    """Pauses, and may leave, while something that has just begun is under way."""
    if (yield from until(lambda: outing.is_an_event or outing.is_dead)):
        yield from repeat(None, int(FADE * outing.rng.random() ** 2))
        yield (key := _one_of(outing, lambda name: name.startswith(f"{PRESS} ")))
        yield outing.rng.choice([key, None, _one_of(outing, _LEAVES.match)])


def save_and_continue(outing: Outing) -> Wishes:
    """Plays for a while, leaves by way of any menu, and takes the game up again."""
    yield from repeat(None, outing.rng.randrange(LOOKOUT))
    keys = [name for name in outing.game.legal if name.startswith(f"{PRESS} ")]
    outing.rng.shuffle(keys)
    for _ in range(FADE):
        if (leave := _one_of(outing, _LEAVES.match)) and leave not in _played(outing)[-FADE:]:
            yield leave
        elif button := _one_of(outing, _GOES_ON.match):
            yield button
            return
        else:
            yield keys.pop() if keys else next(iter(outing.choices), None)


def go_back(outing: Outing) -> Wishes:
    """Turns round on coming into a room, by playing the way there backwards."""
    room = _room(outing)
    if (yield from until(lambda: _room(outing) != room)):
        pad, way = pad_of(outing.brief.actions), _played(outing)[-FADE:]
        room = _room(outing)
        yield from _wait(outing, while_=lambda: outing.rng.randrange(FADE // 2) > 0)
        for action in reversed(way):
            if _room(outing) == room:
                yield pad.opposite_of(action)


def lose_every_life(outing: Outing) -> Wishes:
    """Plays the way to what has hurt again, and stands there, for as long as that hurts."""
    lives = _lives(outing)

    def is_hurt() -> bool:
        nonlocal lives
        before, lives = lives, _lives(outing)
        return any(now < before.get(name, now) for name, now in lives.items())

    has_hurt = False
    while not has_hurt:  # it is so seldom that it is worth waiting for
        began = outing.entered_at
        yield None
        has_hurt = is_hurt()
    way = _played(outing)[began:]
    while has_hurt and outing.choices:
        if outing.is_dead:
            yield from until(lambda: not outing.is_dead)
        is_hurt()
        for action in (*way, *repeat(outing.choices[0], LOOKOUT)):
            yield action
            if has_hurt := is_hurt():
                break


def first_and_last_frame(outing: Outing) -> Wishes:
    """Presses something else on every move, from when a change begins until after it has come."""
    if (yield from until(lambda: outing.is_an_event)):
        room, left = _room(outing), FADE
        while left := left - 1:
            room, left = _room(outing), left if _room(outing) == room else min(left, 3)
            yield _one_of(outing, lambda name: not name.startswith(f"{PRESS} "))


HABITS: dict[str, Habit] = {
    each.__name__.replace("_", "-"): each
    for each in (
        *(press_again, second_time, interrupt, save_and_continue),
        *(go_back, lose_every_life, first_and_last_frame),
    )
}


def until(has_come: Callable[[], bool]) -> Generator[None, None, bool]:
    """Lets the wanderer play until a moment comes, and says whether it did."""
    for _ in range(LOOKOUT):
        yield None
        if has_come():
            return True
    return False


def _wait(outing: Outing, while_: Callable[[], bool]) -> Wishes:
    for _ in range(FADE):
        if outing.choices and while_():
            yield outing.choices[0]
        else:
            return


def _one_of(outing: Outing, is_fit: Callable[[str], object]) -> str | None:
    names = (name for name in outing.game.legal if is_fit(name) and outing.may_choose(name))
    safe = [name for name in names if not sounds_final(name) or _LEAVES.match(name)]
    return outing.rng.choice(safe) if safe else None


def _played(outing: Outing) -> list[str]:
    return [move.action or "" for move in outing.game.played]


def _room(outing: Outing) -> tuple[float | None, ...]:
    return tuple(map(outing.game.row.get, ROOMS))


def _screen(outing: Outing) -> tuple[float | None, ...]:
    return *_room(outing), *map(outing.game.row.get, (IN_MENU, ALIVE, SCREEN + TEXT))


def _lives(outing: Outing) -> dict[str, float]:
    row = outing.game.row
    return {name: row[name] for name in _names_of_lives(tuple(row))}


@lru_cache(maxsize=64)
def _names_of_lives(names: tuple[str, ...]) -> list[str]:
    """Returns the fields that count the player's health and lives, and not an enemy's."""
    own = (name for name in names if not name.startswith("nested.") or "player" in name.lower())
    return [name for name in own if name == ALIVE or _LIVES.search(name)]
