extends RefCounted
# Holds inputs down. An input is an action of the input map, or a key or a button that a script
# reads directly, named as in "KEY_W", "JOY_BUTTON_A" or "LEFT_STICK_UP".

const _Devices = preload("devices.gd")
const _Pointer = preload("pointer.gd")
const TAP_FRAMES := 3
# In the order of Godot's own numbers.
const JOY_BUTTONS := [
	"A",
	"B",
	"X",
	"Y",
	"BACK",
	"GUIDE",
	"START",
	"LEFT_STICK",
	"RIGHT_STICK",
	"LEFT_SHOULDER",
	"RIGHT_SHOULDER",
	"DPAD_UP",
	"DPAD_DOWN",
	"DPAD_LEFT",
	"DPAD_RIGHT",
]
const JOY_AXES := {
	"LEFT_STICK_LEFT": [JOY_AXIS_LEFT_X, -1.0],
	"LEFT_STICK_RIGHT": [JOY_AXIS_LEFT_X, 1.0],
	"LEFT_STICK_UP": [JOY_AXIS_LEFT_Y, -1.0],
	"LEFT_STICK_DOWN": [JOY_AXIS_LEFT_Y, 1.0],
	"RIGHT_STICK_LEFT": [JOY_AXIS_RIGHT_X, -1.0],
	"RIGHT_STICK_RIGHT": [JOY_AXIS_RIGHT_X, 1.0],
	"RIGHT_STICK_UP": [JOY_AXIS_RIGHT_Y, -1.0],
	"RIGHT_STICK_DOWN": [JOY_AXIS_RIGHT_Y, 1.0],
	"LEFT_TRIGGER": [JOY_AXIS_TRIGGER_LEFT, 1.0],
	"RIGHT_TRIGGER": [JOY_AXIS_TRIGGER_RIGHT, 1.0],
}
const MOUSE_BUTTONS := {
	"MOUSE_BUTTON_LEFT": MOUSE_BUTTON_LEFT, "MOUSE_BUTTON_RIGHT": MOUSE_BUTTON_RIGHT
}
# Pixels that a captured mouse moves in each frame.
const LOOKS := {
	"LOOK_LEFT": Vector2(-16, 0),
	"LOOK_RIGHT": Vector2(16, 0),
	"LOOK_UP": Vector2(0, -6),
	"LOOK_DOWN": Vector2(0, 6),
}

var held := {}  # the strength of each input
# Whether an action is played by its key, so that all else that is bound to the key happens too.
var uses_bindings := false

var _pointer: _Pointer
var _frames_to_hold := -1  # of a tap
var _events := {}  # that pressed each input, since the game may bind it anew before its release


func _init(pointer: _Pointer) -> void:
	_pointer = pointer


static func is_input(name: String) -> bool:
	return InputMap.has_action(name) or name in LOOKS or direct_event(name) != null


# Returns the inputs in an action such as "left+jump", as hold() takes them.
static func named_by(action: String) -> Dictionary:
	var inputs := {}
	for input in action.split("+"):
		inputs[input] = true
	return inputs


# Returns the event for an input that is no action of the input map, or null.
static func direct_event(name: String) -> InputEvent:
	var event: InputEvent
	var code := OS.find_keycode_from_string(name.trim_prefix("KEY_").replace("_", " "))
	if name.begins_with("KEY_") and code != KEY_NONE:
		event = InputEventKey.new()
		event.keycode = code
	elif name.begins_with("JOY_BUTTON_") and name.trim_prefix("JOY_BUTTON_") in JOY_BUTTONS:
		event = InputEventJoypadButton.new()
		event.button_index = JOY_BUTTONS.find(name.trim_prefix("JOY_BUTTON_"))
	elif name in JOY_AXES:
		event = InputEventJoypadMotion.new()
		event.axis = JOY_AXES[name][0]
		event.axis_value = JOY_AXES[name][1]
	elif name in MOUSE_BUTTONS:
		event = InputEventMouseButton.new()
		event.button_index = MOUSE_BUTTONS[name]
	return event


# Returns the first key that is bound to an action, or else its first button, or null.
static func binding_of(action: String) -> InputEvent:
	var events := InputMap.action_get_events(action)
	for type in ["Key", "MouseButton", "JoypadButton", "JoypadMotion"]:
		for event in events:
			if event.is_class("InputEvent" + type):
				return event
	return null


# Presses these inputs and releases all others. One that is pressed already stays pressed.
func hold(inputs: Dictionary) -> void:
	var strengths := {}
	_frames_to_hold = -1
	for input in inputs:
		if float(inputs[input]) > 0.0 and (input in held or is_input(input)):
			strengths[input] = float(inputs[input])
	for input in held:
		if strengths.get(input) != held[input] and input in _events:
			_send(_events[input], false)
			_events.erase(input)
	for input in strengths:
		if input not in _events and input not in LOOKS:
			_events[input] = _event_for(input, strengths[input])
			_send(_events[input], true)
	held = strengths


func tap(input: String) -> void:
	hold({input: true})
	_frames_to_hold = TAP_FRAMES


# Call it before each frame.
func advance() -> void:
	_frames_to_hold -= 1
	if _frames_to_hold == -1:
		hold({})
	for input in held:
		if input in LOOKS and _Devices.is_captured():
			_pointer.turn(LOOKS[input])


func _event_for(input: String, strength: float) -> InputEvent:
	if not InputMap.has_action(input):
		return direct_event(input)
	var event := binding_of(input) if uses_bindings and strength == 1.0 else null
	if event == null:
		event = InputEventAction.new()
		event.action = input
		event.strength = strength
	return event


func _send(like: InputEvent, is_pressed: bool) -> void:
	var event: InputEvent = like.duplicate()
	event.device = maxi(event.device, 0)
	if event is InputEventMouseButton:
		_pointer.press_with(event, is_pressed)
		return
	if event is InputEventJoypadMotion:
		event.axis_value = signf(event.axis_value) * float(is_pressed)
	else:
		event.pressed = is_pressed
	if event is InputEventKey:
		event.keycode = event.keycode if event.keycode else event.physical_keycode
		event.physical_keycode = event.physical_keycode if event.physical_keycode else event.keycode
	_Devices.send(event)
