"""A Python game's state is copied into JSON's types, the same whatever its size."""

import dataclasses
import datetime
import enum
import math
import uuid
from collections import OrderedDict, namedtuple

import numpy as np
import pytest

from uncheese.games.interface import MANY, GameFault, plain

Point = namedtuple("Point", "x y")
Suit, Rank = enum.Enum("Suit", {"CLUBS": "clubs"}), enum.IntEnum("Rank", {"ACE": 1})


def crowds(value):
    return [{"it": value}] * MANY, {f"key {number}": [value] for number in range(MANY)}


@pytest.mark.parametrize(
    ("value", "copy"),
    [
        *((each, each) for each in (1.0, -0.0, 0.1, True, None, "null", "é", 2**63, 2**70)),
        *((each, each) for each in (math.nan, -math.inf, [None, math.nan])),
        ((1, None), [1, None]),
        ((1, 2), [1, 2]),
        (Point(1, 2), [1, 2]),
        (OrderedDict(a=1), {"a": 1}),
        ({1: 2, None: 3, False: 4}, {"1": 2, "None": 3, "False": 4}),
        (Suit.CLUBS, "clubs"),
        (Rank.ACE, 1),
        (uuid.UUID(int=0), "00000000-0000-0000-0000-000000000000"),
        ("a\udcff", "a?"),
        (np.float32(0.1), float(np.float32(0.1))),
        (np.arange(2), [0, 1]),
    ],
)
def test_a_value_is_copied_alike_alone_and_in_a_crowd(value, copy):
    assert repr(plain(value)) == repr(copy)
    assert repr([*map(plain, crowds(value))]) == repr([*crowds(copy)])


@pytest.mark.parametrize(
    "value", [{1}, b"a", datetime.date(2000, 1, 1), dataclasses.make_dataclass("Bat", [])()]
)
def test_any_other_value_is_refused_in_a_crowd_too(value):
    for state in (value, *crowds(value)):
        with pytest.raises(GameFault, match=f"the state holds a {type(value).__name__}"):
            plain(state)


def test_a_copy_shares_nothing_with_the_game():
    bats = [{"at": [0, 0]} for _ in range(MANY)]
    copy = plain(bats)
    bats[0]["at"][0] = 9
    assert copy[0] == {"at": [0, 0]}
