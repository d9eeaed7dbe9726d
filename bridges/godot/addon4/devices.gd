@tool
extends RefCounted
# The keyboard, mouse and gamepad that the game gets. In the copy's scripts, this also stands in for
# what `Input` cannot say truly with no display or no gamepad.

# With no display, Godot forgets it. With one, it would take the mouse from whoever is watching.
static var mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE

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


# A window lets only these events through, and none of a person's.
static func _deliver() -> void:
	var root: Window = Engine.get_main_loop().root
	var was_shut := root.is_input_disabled()
	while _waiting:
		if was_shut:
			Input.flush_buffered_events()
			root.set_disable_input(false)
		Input.parse_input_event(_waiting.pop_front())
		Input.flush_buffered_events()
		if was_shut:
			root.set_disable_input(true)
