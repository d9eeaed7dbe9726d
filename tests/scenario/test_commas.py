import pytest

from uncheese import Scenario, UsageError, load_scenario, run_hunt
from uncheese.scenario.expressions import expression


def load(tmp_path, tables):
    (tmp_path / "s.toml").write_text(f"[game]\npython = 'no:Game'\n{tables}")
    return load_scenario(tmp_path / "s.toml")


@pytest.mark.parametrize(
    "text",
    [
        *("hp < 0,5", "gold >= 1,000", "gold >= 1,050", "gold >= 1,000,000", "won, alive"),
        *("(hp < 0,5) and won", "not (hp < 0, 5)", "any([won, hp < 0,5])", "max(gold, 1,500) > 9"),
        *("gold >= (1,000)", "0,5 > hp", "won,"),
    ],
)
def test_a_stray_comma_is_refused_with_the_remedy(tmp_path, text):
    with pytest.raises(UsageError, match=r"goal.when.*decimals with a point"):
        load(tmp_path, f"[goal]\nwhen = '{text}'")


@pytest.mark.parametrize(
    "text",
    ["(x,y) == (1,2)", "room in (1,2,300)", "dist([x,y], [1,500]) < max(1,2)", "min(x1,5) > 0"],
)
def test_a_comma_that_is_meant_stays(tmp_path, text):
    assert load(tmp_path, f"[goal]\nwhen = '{text}'\n[hunt]\ncells = 'x, y'").goal.when == text


@pytest.mark.parametrize("table", ["exclude = 'x < 0,5'", "features.d = 'x * 0,5'"])
def test_every_expression_is_looked_at(tmp_path, table):
    with pytest.raises(UsageError, match=r"map\..*0,5"):
        load(tmp_path, f"[setup]\nx = {{min = 0, max = 1}}\n[goal]\nwhen = 'won'\n[map]\n{table}")


def test_a_scenario_from_python_is_refused_before_it_runs():
    with pytest.raises(UsageError, match="decimals with a point"):
        run_hunt(Scenario(game={"python": "no:Game"}, goal={"when": "hp < 0,5"}))


def test_rounding_to_more_digits_than_any_number_has():
    assert expression("round(1, -10**12) + round(1234, -2) + round(0.26, 1)")({}) == 1200.3
