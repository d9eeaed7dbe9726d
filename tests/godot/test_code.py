"""A Godot project reports its code with no work by the user, and a scan looks ahead in it."""

from contextlib import closing

import pytest

from uncheese import load_scenario, run_scan
from uncheese.report.code import CodeReport
from uncheese.report.words import details
from uncheese.runner.pool import Pool
from uncheese.runs import Inputs, Run

pytestmark = pytest.mark.slow

SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://{0}.gd" id="1"]
[node name="{0}" type="Control"]
anchor_right = 1.0
script = ExtResource("1")
"""
LATE = """extends Control
var frames := 0
var boss: Node
func _physics_process(_delta):
	frames += 1
	if frames == 120:
		boss.queue_free()
""" + "".join(f"\tif frames == {at}:\n\t\tname = 'Wave {at}'\n" for at in range(30))
UNPREPARED = """extends Control
func _ready():
	get_node("/root/Game").free()
"""


def test_an_error_in_a_scene_that_no_run_reaches_is_a_lead_that_names_the_jump(copy_of, tmp_path):
    folder = copy_of("godot4-shop")
    for name, script in {"late": LATE, "unprepared": UNPREPARED}.items():
        (folder / f"{name}.tscn").write_text(SCENE.format(name))
        (folder / f"{name}.gd").write_text(script)
    studies = [
        run_scan(folder, out=tmp_path / str(seed), steps=6000, workers=1, seed=seed)
        for seed in range(3)
    ]
    found = [each for study in studies for each in study.findings]
    assert all(each.signature.code.startswith("shop.gd") for each in found)
    led = [(s, each) for s in studies for each in s.results.leads if each.kind == "error"]
    assert len({study.folder for study, _ in led}) == len(led) >= 2
    study, lead = led[0]
    assert lead.signature.code.startswith("late.gd:7 ")
    assert any("no player can do" in line and "go to late.tscn" in line for line in details(lead))
    code = CodeReport.of(study)
    assert {each.file for each in code.by_shortcuts} == {"late.gd", "unprepared.gd"}
    assert {each.file for each in code.ran} == {each.file for each in code.code.scripts}


def test_a_scan_says_which_scenes_never_ran_and_probes_change_no_state(copy_of, tmp_path):
    folder = copy_of("godot4-shop")
    (folder / "late.tscn").write_text(SCENE.format("late"))
    (folder / "late.gd").write_text(LATE)
    options = {"steps": 1000, "workers": 1, "without": ["code", "shortcuts"]}
    study = run_scan(folder, out=tmp_path / "a", **options)
    assert "The largest scenes that never ran: late.tscn." in CodeReport.of(study).sentences()
    (folder / "plain.toml").write_text('[game]\ngodot = "."\ncoverage = false\n')
    way = study.results.ways[0]
    run = Run(Inputs(actions=way.actions), way.seed, observe=True)
    outcomes = []
    for scenario in (study.scenario, load_scenario(folder / "plain.toml")):
        with closing(Pool(scenario, 1)) as pool:
            outcomes.append(pool.submit(run).result())
    probed, plain = outcomes
    assert probed.ran and not plain.ran and probed.steps > 3
    assert probed.readings.numbers.tobytes() == plain.readings.numbers.tobytes()
