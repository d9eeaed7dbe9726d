from pathlib import Path

import pytest

import uncheese.soccer
from uncheese.scenario import load_scenario

SCENARIOS = Path(uncheese.soccer.__file__).parent / "scenarios"


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("kickoff", []),
        ("corner-hunt", ["x", "z", "angle"]),
        ("corner-paper", ["x", "z", "angle"]),
        ("corner-map", ["x", "z"]),
        ("shooter-goalie", ["shooter_x", "shooter_z", "goalie_x", "goalie_z"]),
    ],
)
def test_a_scenario_loads_with_its_parameters(name, parameters):
    assert list(load_scenario(SCENARIOS / f"{name}.toml").space) == parameters
