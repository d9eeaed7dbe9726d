"""The soccer scenarios and the referee's fields, played inside this process."""

import sys
from pathlib import Path

import numpy as np

from benchmarks.in_process import finish, run_player
from uncheese import Scenario, load_scenario, soccer
from uncheese.map.paper.accuracy import Truth
from uncheese.study.accuracy import PointScorer

sys.path.append(str(Path(__file__).parents[1] / "referee"))  # its modules are plain scripts
from fields import FAMILIES, THRESHOLD

TEST_POINTS = 20_000


def soccer_scenario(name):
    return load_scenario(Path(soccer.__file__).with_name("scenarios") / f"{name}.toml")


def changed(scenario, table, **paper):
    """With other settings in [hunt.paper] or [map.paper]."""
    tables = scenario.as_table()
    tables[table].setdefault("paper", {}).update(paper)
    return Scenario(**tables)


def point_player(scenario, seed):
    scorer, play = PointScorer(scenario, seed), run_player(scenario.asking("map"))
    return lambda table: finish(scorer(table), play)


def field_problem(family, seed):
    """A field in the unit cube: its scenario, a way to play it, and its exact truth."""
    field = FAMILIES[family](seed)
    setup = {f"x{axis}": {"min": 0, "max": 1} for axis in range(field.dim)}
    scenario = Scenario(
        game={"python": "fields:FieldGame"},
        setup=setup,
        goal={"when": "scored"},
        map={"script": ["SHOOT"], "threshold": THRESHOLD},
    )
    rng = np.random.default_rng([seed, 1])
    points = np.asfortranarray(rng.random((TEST_POINTS, field.dim)))
    truth = Truth(points, field.p(points) > THRESHOLD)
    return scenario, lambda table: field.run(table, rng).astype(float), truth
