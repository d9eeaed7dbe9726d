"""A player who leaves a level of tiles is told by the tile that is missing."""

import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from uncheese import run_scan
from uncheese.cli.app import app
from uncheese.report import scans

pytestmark = pytest.mark.slow

PROJECT = """config_version=5
[application]
run/main_scene="res://yard.tscn"
"""
SCENE = """[gd_scene format=3]
[ext_resource type="Script" path="res://yard.gd" id="1"]
[ext_resource type="Script" path="res://player.gd" id="2"]
[sub_resource type="RectangleShape2D" id="body"]
[node name="Yard" type="Node2D"]
script = ExtResource("1")
[node name="Walls" type="TileMapLayer" parent="."]
[node name="Player" type="CharacterBody2D" parent="."]
position = Vector2(240, 80)
script = ExtResource("2")
[node name="Shape" type="CollisionShape2D" parent="Player"]
shape = SubResource("body")
"""
# A floor, a tall wall on the left, and one on the right that lacks its lowest tile.
YARD = """extends Node2D
func _ready():
	var tiles := TileSet.new()
	tiles.tile_size = Vector2i(32, 32)
	tiles.add_physics_layer()
	var atlas := TileSetAtlasSource.new()
	atlas.texture = ImageTexture.create_from_image(Image.create(16, 16, false, Image.FORMAT_L8))
	tiles.add_source(atlas, 0)
	atlas.create_tile(Vector2i.ZERO)
	var data := atlas.get_tile_data(Vector2i.ZERO, 0)
	data.add_collision_polygon(0)
	var corners := [Vector2(-16, -16), Vector2(16, -16), Vector2(16, 16), Vector2(-16, 16)]
	data.set_collision_polygon_points(0, 0, corners)
	$Walls.tile_set = tiles
	for at in range(11):
		for tile in [Vector2i(at, 3), Vector2i(0, 2 - at), Vector2i(10, 1 - at)]:
			$Walls.set_cell(tile, 0, Vector2i.ZERO)
"""
# One that is outside can still flap, which must not count as being back in.
PLAYER = """extends CharacterBody2D
var flaps := 1
func _physics_process(delta):
	velocity = Vector2(200 * Input.get_axis("ui_left", "ui_right"), velocity.y + 900 * delta)
	if position.y > 250 and flaps:
		flaps -= 1
		velocity.y = -200
	move_and_slide()
"""


def test_an_escape_names_its_tile_and_the_summary_what_was_never_reached(godot4, tmp_path):
    (folder := tmp_path / "yard").mkdir()
    files = {"project.godot": PROJECT, "yard.tscn": SCENE, "yard.gd": YARD, "player.gd": PLAYER}
    for name, text in files.items():
        (folder / name).write_text(text)
    options = {"start_from": ["ui_right"] * 30, "max_findings": 1, "workers": 1}
    study = run_scan(folder, out=tmp_path / "study", steps=3000, **options)
    (escape,) = study.findings
    assert "through the empty tile (10, 2) of Walls" in escape.detail
    assert max(escape.signature.place["player.position.y"]) < 250
    assert study.results.coverage.ranges["player.position.y"][1] < 250  # and not the void
    gif = tmp_path / "escape.gif"
    CliRunner().invoke(app, ["replay", str(study.file_of(escape)), "--gif", str(gif)])
    with Image.open(gif) as film:  # the level's walls, and no list of values on white
        assert np.mean(np.asarray(film.convert("L")) < 250) > 0.2
    assert any(
        line.startswith("It never reached the top left") for line in scans.where_it_went(study)
    )
