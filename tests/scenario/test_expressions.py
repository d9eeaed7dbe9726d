import pickle

import pytest

from uncheese.scenario.expressions import MAX_EXPRESSION_LENGTH, ExpressionError, expression

NAMES = {
    "hp": 3,
    "max": 10,
    "ram": [255, 0, 255, 7],
    "enemy": {"hp": 0, "items": 2},
    "foes": [{"hp": 1}, {"hp": 4}],
    "mode": "menu",
}


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("hp * 2 + 7 // 2 - 5 % 3", 7),
        ("2 ** hp / 4", 2),
        ("0 < hp <= 3 and not enemy.hp", True),
        ("1 if mode == 'menu' else 2", 1),
        ("count(ram[0:3], 255)", 2),
        ("count(foe.hp > 2 for foe in foes)", 1),
        ("sum(ram[2:]) + len(foes) + ram[-1]", 271),
        ("any(foe.hp < hp for foe in foes) and all(ram[:1])", True),
        ("round(degrees(atan2(1, 1)) + hypot(3, 4) + sqrt(abs(-4)))", 52),
        ("ram[3] & 4 | 1 << 3", 12),
        ("max(hp, max)", 10),  # a field may share a function's name
        ("enemy.items", 2),  # a key, though a dict has such an attribute
        ("[hp for hp in ram[2:]][1] + hp", 10),
        ("hp > 1\n  and hp < 4  # two lines", True),
        ("'key' in enemy and enemy.key", False),
    ],
)
def test_gives_the_value(text, value):
    assert expression(text)(NAMES) == value
    assert pickle.loads(pickle.dumps(expression(text)))(NAMES) == value


@pytest.mark.parametrize("name", ["dir", "type", "id", "input", "range", "exit", "__name__"])
def test_a_field_may_be_named_like_a_builtin(name):
    assert expression(f"{name} + enemy.{name}")({name: 1, "enemy": {name: 2}}) == 3


@pytest.mark.parametrize(
    "text",
    [
        "__import__('os')",
        "open('scenario.toml')",
        "eval('1')",
        "mode.upper()",
        "(lambda: 1)()",
        "f'{hp.__class__}'",
        "(x := 1)",
        "max(ram, key=hp)",
        "[1 for enemy.hp in ram]",
        "hp = 1",
        "  ",
        "-" * 5000 + "1",
        "1+" * MAX_EXPRESSION_LENGTH + "1",
    ],
    ids=lambda text: text[:20],
)
def test_is_refused_before_it_runs(text):
    with pytest.raises(ExpressionError):
        expression(text)


@pytest.mark.parametrize(
    "text",
    ["hp.__class__", "enemy.__class__", "__builtins__", "names", "9 ** 9 ** 9", "ram * 10 ** 9"],
)
def test_reaches_no_attribute_and_cannot_fill_memory(text):
    with pytest.raises(ExpressionError, match="failed"):
        expression(text)(NAMES)


def test_a_wrong_name_gets_the_nearest_even_where_it_is_never_reached():
    problem = expression("hp or enemy.hpp").missing_from([NAMES])
    assert problem == "there is no 'enemy.hpp'. Did you mean 'hp'?"


def test_c_style_logic_gets_pythons_words():
    with pytest.raises(ExpressionError, match="write `and`"):
        expression("hp && mode")
