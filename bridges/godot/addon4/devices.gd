@tool
extends RefCounted
# The keyboard, mouse and gamepad that the game gets. In the copy's scripts, this also stands in for
# what `Input` cannot say truly with no display or no gamepad.

# With no display, Godot forgets it. With one, it would take the mouse from whoever is watching.
static var mouse_mode: Input.MouseMode = Input.MOUSE_MODE_VISIBLE


static func set_mouse_mode(mode: int) -> void:
	mouse_mode = mode as Input.MouseMode


static func get_mouse_mode() -> Input.MouseMode:
	return mouse_mode


static func get_connected_joypads() -> Array[int]:
	return [0]


static func is_captured() -> bool:
	return mouse_mode == Input.MOUSE_MODE_CAPTURED


# Gives the game an event at once. A window lets only these through, and none of a person's.
static func send(event: InputEvent) -> void:
	var root: Window = Engine.get_main_loop().root
	var was_shut := root.is_input_disabled()
	Input.flush_buffered_events()
	if was_shut:
		root.set_disable_input(false)
	Input.parse_input_event(event)
	Input.flush_buffered_events()
	if was_shut:
		root.set_disable_input(true)
