@tool
extends RefCounted
# The keyboard, mouse and gamepad that the game gets. In the copy's scripts, this also stands in for
# what `Input` cannot say truly with no display or no gamepad.

# With no display, Godot forgets it. With one, it would take the mouse from whoever is watching.
static var mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE

static var is_sending := false

static var _waiting: Array[InputEvent] = []
static var _is_patient := false


static func set_mouse_mode(mode: int) -> void:
	mouse_mode = mode as Input.MouseMode


static func get_mouse_mode() -> Input.MouseMode:
	return mouse_mode


static func get_connected_joypads() -> Array[int]:
	return [0]


static func is_captured() -> bool:
	return mouse_mode == Input.MOUSE_MODE_CAPTURED


static func send(event: InputEvent) -> void:
	_waiting.append(event)
	if not _is_patient:
		_deliver()


# From now on, events wait until the physics frame is over, as a player's do. Within one,
# Input.is_action_just_pressed() would be false for the very event that a script is handling.
static func deliver_between_frames(tree: SceneTree) -> void:
	_is_patient = true
	tree.process_frame.connect(_deliver)


static func _deliver() -> void:
	while _waiting:
		Input.flush_buffered_events()  # which are a person's
		is_sending = true
		Input.parse_input_event(_waiting.pop_front())
		Input.flush_buffered_events()
		is_sending = false
