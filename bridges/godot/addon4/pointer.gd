extends RefCounted
# Moves the mouse and presses its buttons, with real events. A point is in the window's pixels.

const _Devices = preload("devices.gd")
# As a share of the window: off its rim, which may scroll the view, and off most menus.
const REST := Vector2(0.07, 0.43)

var at := Vector2.ZERO
# In a window, Godot asks the system where the pointer is.
var moves_the_real_one := false

var _mask := 0


static func window() -> Rect2:
	var root: Window = Engine.get_main_loop().root
	return root.get_final_transform() * root.get_visible_rect()


# Lets go of all, so that nothing of the last run's carries over.
func rest() -> void:
	for button in [MOUSE_BUTTON_LEFT, MOUSE_BUTTON_RIGHT]:
		if _mask & 1 << button - 1:
			press(button, false)
	Engine.get_main_loop().root.notification(Node.NOTIFICATION_WM_MOUSE_ENTER)
	at = window().position + REST * window().size
	_send_motion(Vector2.ZERO)


func move(to: Vector2) -> void:
	var way := to - at
	at = to
	if moves_the_real_one:
		Input.warp_mouse(at)
	_send_motion(way)


# Moves a captured mouse, which stays in the middle.
func turn(way: Vector2) -> void:
	_send_motion(way)


func press(button: MouseButton, is_pressed: bool, is_double := false) -> void:
	var event := InputEventMouseButton.new()
	event.button_index = button
	event.double_click = is_double
	press_with(event, is_pressed)


func press_with(event: InputEventMouseButton, is_pressed: bool) -> void:
	var bit := 1 << event.button_index - 1
	_mask = _mask | bit if is_pressed else _mask & ~bit
	event.pressed = is_pressed
	_send(event)


func _send_motion(way: Vector2) -> void:
	var event := InputEventMouseMotion.new()
	event.relative = way
	event.screen_relative = way
	_send(event)


# get_global_mouse_position() follows only an event's global_position.
func _send(event: InputEventMouse) -> void:
	event.position = window().get_center() if _Devices.is_captured() else at
	event.global_position = event.position
	event.button_mask = _mask
	_Devices.send(event)
