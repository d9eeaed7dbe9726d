extends Node
# A level that is a child of the scene, with a player who looks by mouse and walks by gamepad.

var yaw := 0.0

var _level: Node
var _body := CharacterBody2D.new()


func _ready() -> void:
	Input.mouse_mode = Input.MOUSE_MODE_CAPTURED
	_body.name = "Player"
	add_child(_body)
	_enter("res://cellar.tscn")


func _physics_process(_delta: float) -> void:
	for pad in Input.get_connected_joypads():
		_body.position.x += Input.get_joy_axis(pad, JOY_AXIS_LEFT_X)
		if Input.is_joy_button_pressed(pad, JOY_BUTTON_A) and _level.name != "Roof":
			_enter("res://roof.tscn")


func _input(event: InputEvent) -> void:
	if event is InputEventMouseMotion and Input.get_mouse_mode() == Input.MOUSE_MODE_CAPTURED:
		yaw += event.relative.x


func _enter(path: String) -> void:
	if _level:
		_level.queue_free()
	_level = load(path).instantiate()
	add_child(_level)
