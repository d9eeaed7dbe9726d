extends Node2D
# Fetch the key to open the gate, then roll into the vault.

const GATE = Rect2(478, 0, 4, 360)
const KEY = Vector2(40, 320)
const BORDERS = [
	Rect2(-100, -100, 840, 110),
	Rect2(-100, 350, 840, 110),
	Rect2(-100, 0, 110, 360),
	Rect2(630, 0, 110, 360),
]

var has_key := false
var gate: StaticBody2D


func _ready():
	for border in BORDERS:
		_add_wall(border)
	gate = _add_wall(GATE)


func _physics_process(_delta):
	if not has_key and $Marble.position.distance_to(KEY) < 16:
		has_key = true
		gate.queue_free()
		update()


func in_vault() -> bool:
	return $Marble.position.x > GATE.end.x + $Marble.RADIUS


func _add_wall(area: Rect2) -> StaticBody2D:
	var outline := CollisionShape2D.new()
	outline.shape = RectangleShape2D.new()
	outline.shape.extents = area.size / 2
	var wall := StaticBody2D.new()
	wall.position = area.position + area.size / 2
	wall.add_child(outline)
	add_child(wall)
	return wall


func _draw():
	draw_rect(Rect2(GATE.end.x, 0, 160, 360), Color.darkgoldenrod)
	for border in BORDERS:
		draw_rect(border, Color.black)
	if not has_key:
		draw_rect(GATE, Color.firebrick)
		draw_circle(KEY, 6, Color.gold)
