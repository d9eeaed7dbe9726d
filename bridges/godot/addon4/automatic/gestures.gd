extends RefCounted
# What a player's hands do for one offered action.

const _Devices = preload("../devices.gd")
const _Keys = preload("../keys.gd")
const _Pointer = preload("../pointer.gd")
const BEAT := 2  # frames, since Godot picks things in the world only in its next physics frame
const DRAG_STOPS := [0.1, 0.5, 0.9, 1.0]
const NOTCHES := 5  # of the wheel

var _keys: _Keys
var _pointer: _Pointer
var _pass_frames: Callable


func _init(keys: _Keys, pointer: _Pointer, pass_frames: Callable) -> void:
	_keys = keys
	_pointer = pointer
	_pass_frames = pass_frames


# It lets go within its step, which so takes no longer than waiting does.
func tap(input: String) -> void:
	_keys.tap(input)


func hover(point: Vector2) -> void:
	_pointer.move(point)
	await _pass_frames.call(BEAT)


func click(point: Vector2, button: MouseButton) -> void:
	await hover(point)
	_pointer.press(button, true)
	await _pass_frames.call(BEAT)
	_pointer.press(button, false)


func double_click(point: Vector2) -> void:
	await click(point, MOUSE_BUTTON_LEFT)
	await _pass_frames.call(BEAT)
	_pointer.press(MOUSE_BUTTON_LEFT, true, true)
	await _pass_frames.call(BEAT)
	_pointer.press(MOUSE_BUTTON_LEFT, false)


func drag(from: Vector2, to: Vector2) -> void:
	await hover(from)
	_pointer.press(MOUSE_BUTTON_LEFT, true)
	await _pass_frames.call(BEAT)
	for share: float in DRAG_STOPS:
		await hover(from.lerp(to, share))
	await hover(to)  # many games look where the pointer is only when it moves
	_pointer.press(MOUSE_BUTTON_LEFT, false)


func scroll(point: Variant, wheel: MouseButton) -> void:
	if point != null:
		await hover(point)
	for _notch in NOTCHES:
		_pointer.press(wheel, true)
		_pointer.press(wheel, false)


func type(point: Vector2, word: String) -> void:
	await click(point, MOUSE_BUTTON_LEFT)
	for letter in word:
		_strike(OS.find_keycode_from_string(letter), letter.unicode_at(0))
	_strike(KEY_ENTER)


# A popup menu does not say where its items are, so this goes by the keyboard.
func choose(menu: PopupMenu, item: int) -> void:
	menu.set_focused_item(item)
	tap("ui_accept")


func close() -> void:
	var root: Window = Engine.get_main_loop().root
	_ask_to_close(root)
	root.close_requested.emit()


# As in the engine, a dialog does not hear of it.
static func _ask_to_close(node: Node) -> void:
	node.notification(Node.NOTIFICATION_WM_CLOSE_REQUEST)
	for child in node.get_children(true):
		if is_instance_valid(child) and not child is Window:
			_ask_to_close(child)


static func _strike(key: Key, unicode := 0) -> void:
	for is_pressed in [true, false]:
		var event := InputEventKey.new()
		event.keycode = key
		event.physical_keycode = key
		event.unicode = unicode
		event.pressed = is_pressed
		_Devices.send(event)
