import random

import numpy as np
import pytest

from uncheese import run_hunt
from uncheese.explore.fields import FieldTable
from uncheese.runner.numbers import MOST_FIELDS
from uncheese.runner.readings import Observer

GAME = """
import random

class Game:
    actions = list("ABCD")

    def reset(self, seed, setup):
        self.rng, self.room, self.done = random.Random(seed), 0, False
        return self.state()

    def step(self, action, args):
        self.done = action != "BDACCABD"[self.room]
        self.room += not self.done
        return self.state()

    def state(self):
        return {}
"""


def readings_of(states):
    observer = Observer(states[0])
    for state in states:
        observer.see(state, {})
    return observer.readings()


def column(table, fields, name):
    return fields.widened(table)[:, fields.names.index(name)].tolist()


def test_a_small_state_gives_every_number():
    readings = readings_of([{"a": 1, "b": {"c": [2, True]}, "d": None}])
    assert dict(zip(readings.names, readings.numbers, strict=True)) == {
        "a": 1,
        "b.c[0]": 2,
        "b.c[1]": 1,
    }


def test_strings_and_the_number_of_entities_are_numbers_too():
    states = [{"holds": "", "bats": [{"x": 1}, {"x": 2}]}, {"holds": "key", "bats": [{"x": 2}]}]
    fields = FieldTable()
    table = fields.table(readings_of(states))
    assert column(table, fields, "bats.length") == [2, 1]
    assert len(set(column(table, fields, "holds:text"))) == 2


def bat(rng):
    body = {"kind": rng.choice("ab"), "pos": [rng.randrange(3), rng.random()], "prey": None}
    return body | {"mind": {"awake": rng.random() < 0.5}}


@pytest.mark.parametrize("sizes", [(20, 9, 30, 0), (150, 170, 120, 150), (0, 200, 40, 190)])
@pytest.mark.parametrize("odd_one", [{}, {"pos": [1]}, {"prey": 4}, {"wings": 2}])
def test_like_entities_are_read_at_once_as_they_would_be_one_by_one(monkeypatch, sizes, odd_one):
    rng = random.Random(0)
    states = [{"hp": 3, "bats": [bat(rng) for _ in range(size)]} for size in sizes]
    states[2]["bats"][5] |= odd_one

    def rows():
        observer = Observer(states[0])
        return [observer.see(state, {}) for state in states]

    at_once = rows()
    for module in ("numbers", "changes"):
        monkeypatch.setattr(f"uncheese.runner.{module}.read_alike", lambda items: None)
    assert at_once == rows()
    assert "bats[7].pos[1]" in at_once[1]


def test_the_player_comes_before_a_crowd_that_moves():
    states = [
        {"birds": [{"x": x + step} for x in range(900)], "player": {"x": step, "hp": 9}}
        for step in range(3)
    ]
    names = readings_of(states).names
    assert names[:2] == ("player.x", "player.hp") and len(names) <= MOST_FIELDS


def test_a_field_that_did_not_change_in_a_run_keeps_its_value():
    def flags(*raised):
        return {"flags": [5 + (index in raised) for index in range(3000)], "hp": 1}

    fields = FieldTable()
    runs = [[flags(), flags()], [flags(), flags(2777)], [flags(), flags(11)]]
    tables = [fields.table(readings_of(states)) for states in runs]
    assert [column(table, fields, "flags[2777]") for table in tables] == [[5, 5], [5, 6], [5, 5]]
    assert all(table.dtype == np.float64 for table in tables)


@pytest.mark.slow
@pytest.mark.parametrize(
    "state",
    [
        '{"props": [{"x": i, "hp": 9} for i in range(400)], "me": {"room": self.room}}',
        '{**{f"flag{i}": 0 for i in range(700)}, "me": {"room": self.room}}',
        '{"ram": [0] * 1777 + [self.room] + [0] * 270, "me": {"room": self.room // 8 * 8}}',
    ],
)
def test_a_hunt_uses_the_field_that_matters_wherever_it_stands(tmp_path, state):
    (tmp_path / "game.py").write_text(GAME.format(state))
    (tmp_path / "s.toml").write_text(
        "[game]\npython = 'game.py:Game'\n[goal]\nwhen = 'me.room == 8'"
    )
    study = run_hunt(tmp_path / "s.toml", steps=3000, max_findings=1, out=tmp_path / "s", workers=1)
    assert "".join(move.action for move in study.findings[0].actions) == "BDACCABD"
